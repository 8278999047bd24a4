#include "poolwise/backtest.h"

#include <array>
#include <cmath>

#include "base/fail.h"
#include "ensemble/folds.h"
#include "model/parts.h"
#include "model/score_keeper.h"
#include "model/target.h"
#include "predict/predictor.h"
#include "predict/stored_fit.h"
#include "predict/trial_batches.h"
#include "table/domains.h"
#include "table/labels.h"
#include "table/suspects.h"

namespace poolwise {
namespace {

constexpr double kTrainingShare = 0.7;
constexpr std::size_t kUsualBatchRows = 100;
constexpr std::array kStrategies = {"blend",      "best",      "uniform",   "newest",
                                    "everything", "hindsight", "unadapted", "majority"};
using Answers = std::array<Predictions, kStrategies.size()>;

struct Domain {
  std::string name;
  Indices train;
  Indices test;
  NewMember member;
};

// `order` is that of dates or the user's, if there is one.
std::vector<Domain> SplitDomains(const Dataset& data, const Factor& factor,
                                 std::optional<Indices> order, Scheme scheme,
                                 const BacktestOptions& options) {
  const std::vector<Indices> rows = factor.RowsByValue();
  const Indices groups = GroupRows(data);
  const bool numbered = std::ranges::all_of(
      factor.values, [](const std::string& name) { return name.find_first_of("0123456789") == 0; });
  if (!order)
    order = OrderBy(rows.size(), [&](std::size_t i) { return numbered ? i : rows[i].front(); });
  return Map(*order, [&](std::size_t d) {
    Random random = Random(options.train.seed).Fork(d);
    Domain domain{factor.values[d], rows[d], rows[d]};
    Indices& test = domain.test;
    if (scheme != Scheme::kPast) {
      test = Gather(test, OrderBy(test.size(), [&](std::size_t i) {
                      return random.Fork(groups[test[i]]).Bits();
                    }));
    }
    if (scheme == Scheme::kWithin) {
      auto cut =
          test.begin() + std::max<std::ptrdiff_t>(
                             std::lround(kTrainingShare * static_cast<double>(test.size())), 1);
      while (cut != test.end() && groups[*cut] == groups[*std::prev(cut)]) ++cut;
      domain.train.assign(test.begin(), cut);
      test.erase(test.begin(), cut);
    }
    Indices& train = domain.train;
    train = Gather(train, random.Sample(train.size(), options.max_rows.value_or(train.size())));
    std::ranges::sort(train);  // `pool add` would meet the rows in this order.
    return domain;
  });
}

Indices TrainingRows(std::span<const Domain> domains, const Indices& chosen) {
  Indices rows;
  for (const std::size_t d : chosen) std::ranges::copy(domains[d].train, std::back_inserter(rows));
  std::ranges::sort(rows);
  return rows;
}

// Trains each domain's member as `pool add` does.
PoolSpec TrainMembers(const Dataset& data, std::span<Domain> domains,
                      const BacktestOptions& options, const Context& context) {
  Catalog all("", options.pool);
  all.AddByDomain(data.Take(TrainingRows(domains, Iota(domains.size()))),
                  {.train = options.train,
                   .overall = false,
                   .known_classes = ClassesOf(data),
                   .keep_rows = options.keep_rows},
                  context);
  auto [members, spec] = all.Copy([](const std::string&) { return true; }, context);
  for (Domain& domain : domains) {
    const auto name = [](const NewMember& member) -> const std::string& {
      return member.info.name;
    };
    const auto found = std::ranges::lower_bound(members, domain.name, {}, name);
    if (found == members.end() || found->info.name != domain.name)
      Fail<DataError>("the classes of {} all have a weight of zero.", Quoted(domain.name));
    domain.member = *found;
  }
  spec.settings = {
      .order = options.order, .metric = options.train.metric, .positive = options.train.positive};
  return spec;
}

std::vector<double> ClassSizes(const Dataset& data) {
  if (data.task() == Task::kRegress) return {};
  return Map(Factor(*data.labels).RowsByValue(),
             [](const Indices& rows) { return static_cast<double>(rows.size()); });
}

// Returns one row, of the class shares or of the mean target.
Predictions ConstantOf(const Dataset& data) {
  Predictions row{
      .classes = ClassesOf(data), .probabilities = ClassSizes(data), .label_type = data.label_type};
  if (row.regresses()) {
    row.values = {TargetScale(*data.labels, data.weights).mean};
  } else {
    Normalize(row.probabilities);
    row.labels = {ArgMax(row.probabilities)};
  }
  return row;
}

// Holds some of the domains as a fitted pool, beside one model of all their rows.
class PoolOnTest {
 public:
  PoolOnTest(const Dataset& data, std::span<const Domain> domains, const Indices& chosen,
             const PoolSpec& spec, const BacktestOptions& options, const Context& context)
      : adapt_(options.adapt) {
    std::vector<NewMember> members = Map(chosen, [&](std::size_t d) { return domains[d].member; });
    const Dataset all = data.Take(TrainingRows(domains, chosen));
    constant_ = ConstantOf(all);

    // If the samples have every row, the pool's overall model is the model of everything.
    const bool complete = std::ranges::all_of(members, [](const NewMember& one) {
      return one.sample && one.sample->data.features.rows() == one.fingerprint.training_rows;
    });
    std::optional<Model> everything;
    if (chosen.size() > 1 && !complete) {
      everything = Training(all, options.train, context).Fit(options.train, context);
      const auto bytes = std::make_shared<std::string>(everything->Serialize());
      for (NewMember& member : members) {
        if (!member.sample && spec.options.combine == Combine::kBlend) member.overall = bytes;
      }
    }
    Catalog pool("", spec.options);
    pool.Insert(members, spec, /*replace=*/false, context);
    snapshot_ = pool.Current(context);
    if (const FitPtr fit = FitOf(*snapshot_, context); !everything) everything = fit->overall;
    members_ = Map(chosen, [&](std::size_t d) {
      return LoadMemberModel(*snapshot_, *snapshot_->Find(domains[d].name), false, context);
    });
    everything_ = everything ? AsMemberModel(*everything) : members_.front();
  }

  // Returns what each strategy predicts for `batch`. A copy of `blank` scores each member.
  Answers Test(const Dataset& batch, const ScoreKeeper& blank, const Context& context) const {
    const auto pooled = [&](Combine combine, Adapt adapt = Adapt::kOff) {
      const Predictor predictor(
          snapshot_,
          PlanBatch(snapshot_, batch.features, {.combine = combine, .adapt = adapt}, context),
          context);
      return predictor.Predict(batch.features, {}, context,
                               snapshot_->regresses() ? Outputs::kLabels : Outputs::kProbabilities);
    };
    const auto alone = [&](const MemberModelPtr& model) {
      Predictions predictions = PredictQuietly(*model, batch.features, context);
      if (!predictions.regresses()) model->rule().Apply(predictions);
      return predictions;
    };
    const std::size_t rows = batch.features.rows();
    const auto gains = Map(members_, [&](const MemberModelPtr& member) {
      ScoreKeeper keeper = blank;
      keeper.Add(alone(member), *batch.labels);
      return GainOf(keeper.Finish());
    });
    Predictions constant = constant_;
    for (std::size_t row = 1; row < rows; ++row) {
      constant.labels.append_range(constant_.labels);
      constant.probabilities.append_range(constant_.probabilities);
      constant.values.append_range(constant_.values);
    }
    return {pooled(Combine::kBlend, adapt_),
            pooled(Combine::kBest),
            pooled(Combine::kUniform),
            alone(members_.back()),
            alone(everything_),
            alone(members_[ArgMax(gains)]),
            pooled(Combine::kBlend),
            constant};
  }

 private:
  Adapt adapt_;
  Predictions constant_;
  SnapshotPtr snapshot_;
  std::vector<MemberModelPtr> members_;  // The oldest comes first.
  MemberModelPtr everything_;
};

std::vector<Indices> BatchesOf(const Dataset& data, const Indices& test, Scheme scheme,
                               const BacktestOptions& options, Random random) {
  const bool cut = scheme == Scheme::kWithin || options.class_skew;
  const std::size_t count =
      DivideUp(test.size(), options.batch_rows.value_or(cut ? kUsualBatchRows : test.size()));
  const std::vector<Indices> by_class =
      options.class_skew ? ClassesOrThirds(data.Take(test)).RowsByValue() : std::vector<Indices>();
  return Map(Iota(count), [&](std::size_t b) {
    const Indices rows(&test[test.size() * b / count], test.data() + test.size() * (b + 1) / count);
    return options.class_skew ? Gather(test, DrawSkewed(by_class, rows.size(), *options.class_skew,
                                                        random.Fork(b)))
                              : rows;
  });
}

void Check(const Dataset& data, const BacktestOptions& options) {
  options.train.Validate();
  options.pool.Validate();
  if (!data.labels || !data.domains)
    Fail<OptionError>("a backtest needs a label and a domain for each row");
  CheckLimits(options);
  CheckDataset(data);
  CheckTarget(data, options.train);
}

BacktestResult Run(const Dataset& data, const BacktestOptions& options, const Runtime& runtime) {
  Runtime quiet = runtime;  // Each model would repeat the same notices.
  quiet.notice = nullptr;
  const Context context(quiet);
  const Factor factor(*data.domains);
  CheckOrder(options.order, factor.values);
  const std::optional<Indices> order = OrderOfDomains(factor.values, options.order);
  const Scheme scheme = options.scheme.value_or(order ? Scheme::kPast : Scheme::kLeaveOut);
  std::vector<Domain> domains = SplitDomains(data, factor, order, scheme, options);
  const Indices tested = Where(domains.size(), [&](std::size_t d) {
    return !domains[d].test.empty() && (d > 0 || scheme != Scheme::kPast);
  });
  if (domains.size() < 2 || tested.empty()) {
    Fail<DataError>("a backtest needs two or more values of {}, with a few rows each.",
                    Quoted(data.domains->name()));
  }

  // The members take this share of the progress bar, and the splits' fits the rest.
  const double members_share = scheme == Scheme::kWithin ? 0.5 : 0.2;
  const PoolSpec spec = TrainMembers(data, domains, options, Context(context, members_share));

  BacktestResult result{.scheme = scheme,
                        .combine = *spec.options.combine,
                        .order = Map(domains, [](const Domain& one) { return one.name; })};
  result.strategies =
      Map(kStrategies, [](const char* name) { return BacktestResult::Strategy{name}; });
  const std::vector<std::string> classes = ClassesOf(data);
  const std::vector<double> sizes = ClassSizes(data);
  result.metric =
      options.train.metric.value_or(sizes.empty() ? Metric::kRmse : SuitableMetric(sizes));
  result.strategies.back().name = result.baseline();
  // Every domain is scored for the same positive class, whichever is the rarer in it.
  std::string positive = sizes.size() == 2 ? classes[sizes[1] <= sizes[0] ? 1 : 0] : "";
  if (!options.train.positive.empty()) positive = PositiveClass(options.train.positive, classes);
  const ScoreKeeper blank(classes, result.metric, positive);
  ScoreKeeper overall = blank;
  std::optional<PoolOnTest> split;
  for (const std::size_t d : tested) {
    if (!split || scheme != Scheme::kWithin) {
      const Indices chosen =
          Where(scheme == Scheme::kPast ? d : domains.size(),
                [&](std::size_t other) { return other != d || scheme == Scheme::kWithin; });
      const std::size_t splits = scheme == Scheme::kWithin ? 1 : tested.size();
      split.emplace(data, domains, chosen, spec, options,
                    Context(context, (1 - members_share) / static_cast<double>(splits)));
    }
    const Indices& test = domains[d].test;
    std::vector keepers(kStrategies.size(), blank);
    for (const Indices& rows :
         BatchesOf(data, test, scheme, options, Random(options.train.seed).Fork(d))) {
      const Dataset batch = data.Take(rows);
      const Answers answers = split->Test(batch, blank, Context(context, 0));
      for (std::size_t s = 0; s < answers.size(); ++s) keepers[s].Add(answers.at(s), *batch.labels);
      overall.Add(answers[result.combine == Combine::kBest ? 1 : 0], *batch.labels);
      ++result.batches;
    }
    for (std::size_t s = 0; s < keepers.size(); ++s) {
      const ScoreCard card = keepers[s].Finish();
      result.strategies[s].by_domain.push_back(card[Metric::kAccuracy]);
      result.strategies[s].scores.push_back(card[result.metric]);
    }
    result.domains.push_back(domains[d].name);
  }
  for (auto& strategy : result.strategies) {
    strategy.accuracy = MeanOfDefined(strategy.by_domain);
    strategy.score = MeanOfDefined(strategy.scores);
  }
  result.card = overall.Finish();
  return result;
}

// Returns the 97.5% point of Student's t. Past the table it is within 0.5% (Fisher's expansion).
double StudentQuantile(std::size_t freedom) {
  constexpr std::array kFirst = {12.706, 4.303, 3.182, 2.776};
  if (freedom <= kFirst.size()) return kFirst.at(freedom - 1);
  const auto count = static_cast<double>(freedom);
  return 1.96 + 2.372 / count + 2.823 / (count * count) + 2.556 / (count * count * count);
}

}  // namespace

BacktestResult::Lead BacktestResult::LeadOver(std::string_view strategy) const {
  const auto find = [&](std::string_view name) {
    const auto found = std::ranges::find(strategies, name, &Strategy::name);
    if (found == strategies.end()) Fail<OptionError>("there is no strategy {}", Quoted(name));
    return *found;
  };
  const Strategy ours = find(combine == Combine::kBest ? "best" : "blend");
  const Strategy theirs = find(strategy);
  auto gaps = Map(Iota(domains.size()),
                  [&](std::size_t d) { return AsGain(metric, ours.scores[d] - theirs.scores[d]); });
  std::erase_if(gaps, [](double gap) { return std::isnan(gap); });
  if (gaps.size() < 2) return {Sum(gaps)};
  const double mean = MeanOfDefined(gaps);
  const double reach = StudentQuantile(gaps.size() - 1) * StandardError(gaps);
  if (metric == Metric::kLogLoss || TaskOf(metric) == Task::kRegress)
    return {mean, mean - reach, mean + reach};
  return {mean, std::max(mean - reach, -1.0), std::min(mean + reach, 1.0)};
}

BacktestResult Backtest(const Dataset& data, const BacktestOptions& options,
                        const Runtime& runtime) {
  Check(data, options);
  WarnOfSuspectColumns(data, Context(runtime));
  return Run(data.Take(UsableRows(data, Context(runtime))), options, runtime);
}

}  // namespace poolwise
