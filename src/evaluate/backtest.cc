#include "poolwise/backtest.h"

#include <array>
#include <cmath>
#include <random>

#include "base/fail.h"
#include "ensemble/folds.h"
#include "model/target.h"
#include "pool/add.h"
#include "predict/predictor.h"
#include "table/labels.h"
#include "table/suspects.h"

namespace poolwise {
namespace {

constexpr double kTrainingShare = 0.7;
constexpr std::array kStrategies = {"blend",  "best",       "uniform",
                                    "newest", "everything", "hindsight"};
using Hits = std::array<double, kStrategies.size()>;

struct Domain {
  std::string name;
  Indices train;
  Indices test;
  NewMember member;
};

std::vector<Domain> SplitDomains(const Dataset& data, const BacktestOptions& options) {
  const Factor factor(*data.domains);
  const std::vector<Indices> rows = factor.RowsByValue();
  const Indices groups = GroupRows(data);
  const bool dated = std::ranges::all_of(
      factor.values, [](const std::string& name) { return name.find_first_of("0123456789") == 0; });
  std::vector<Domain> domains;
  for (const std::size_t d :
       OrderBy(rows.size(), [&](std::size_t i) { return dated ? i : rows[i].front(); })) {
    Random random = Random(options.train.seed).Fork(d);
    Indices order = rows[d];
    if (options.scheme != Scheme::kPast) {
      order = Gather(order, OrderBy(order.size(), [&](std::size_t i) {
                       return random.Fork(groups[order[i]]).Bits();
                     }));
    }
    auto cut =
        order.begin() + std::max<std::ptrdiff_t>(
                            std::lround(kTrainingShare * static_cast<double>(order.size())), 1);
    while (cut != order.end() && groups[*cut] == groups[*std::prev(cut)]) ++cut;
    Indices train(order.begin(), cut);
    train = Gather(train, random.Sample(train.size(), options.max_rows.value_or(train.size())));
    std::ranges::sort(train);  // `pool add` would meet the rows in this order.
    domains.push_back({factor.values[d], std::move(train), {cut, order.end()}});
  }
  return domains;
}

// Draws `count` of the rows, with replacement, in random class shares.
Indices SkewedBatch(const Dataset& data, const Indices& rows, std::size_t count,
                    double concentration, Random random) {
  const std::vector<Indices> by_class = Factor(data.labels->Take(rows)).RowsByValue();
  std::mt19937_64 bits(random.Bits());
  const auto shares = Map(by_class, [&](const Indices&) {
    return std::gamma_distribution(concentration)(bits) + 1e-300;
  });
  std::discrete_distribution<std::size_t> classes(shares.begin(), shares.end());
  return Map(Iota(count), [&](std::size_t) {
    const Indices& own = by_class[classes(bits)];
    return rows[own[random.Below(own.size())]];
  });
}

// Trains each domain's member as `pool add` does.
PoolSpec TrainMembers(const Dataset& data, std::span<Domain> domains,
                      const BacktestOptions& options, const Context& context) {
  Indices rows;
  for (const Domain& domain : domains) std::ranges::copy(domain.train, std::back_inserter(rows));
  std::ranges::sort(rows);
  Catalog all("", options.pool);
  all.AddByDomain(
      data.Take(rows),
      {.train = options.train, .overall = false, .known_classes = Factor(*data.labels).values},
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
  return spec;
}

// Holds some of the domains as a pool, beside one model of all their rows.
class PoolOnTest {
 public:
  PoolOnTest(const Dataset& data, std::span<const Domain> domains, const Indices& chosen,
             const PoolSpec& spec, const TrainOptions& options, const Context& context) {
    std::vector<NewMember> members = Map(chosen, [&](std::size_t d) { return domains[d].member; });
    if (chosen.size() > 1) {
      Indices rows;
      for (const std::size_t d : chosen)
        std::ranges::copy(domains[d].train, std::back_inserter(rows));
      const std::size_t joined =
          UsesOverallModel(spec.options, members.size()) ? members.size() : 0;
      everything_ = AsMemberModel(AttachOverallModel(data, std::move(rows), options,
                                                     std::span(members).first(joined), context));
    }
    Catalog pool("", spec.options);
    pool.Insert(members, spec, /*replace=*/false, context);
    snapshot_ = pool.Current(context);
    members_ = Map(chosen, [&](std::size_t d) {
      return LoadMemberModel(*snapshot_, *snapshot_->Find(domains[d].name), false, context);
    });
    if (!everything_) everything_ = members_.front();
  }

  // Counts the rows of `batch` that each strategy gets right.
  Hits Test(const Dataset& batch, const Context& context) const {
    const auto hits = [&](const Predictions& predictions) {
      const auto right = [&](std::size_t row) {
        return predictions.label(row) == batch.labels->text(row);
      };
      return static_cast<double>(std::ranges::count_if(Iota(predictions.rows()), right));
    };
    const auto pooled = [&](Combine combine) {
      const Predictor predictor(snapshot_, PlanBatch(snapshot_, batch.features, {combine}, context),
                                context);
      return hits(predictor.Predict(batch.features, {}, context, Outputs::kLabels));
    };
    const auto alone = [&](const MemberModelPtr& model) {
      return hits(PredictQuietly(*model, batch.features, context));
    };
    const std::vector<double> members = Map(members_, alone);
    return {pooled(Combine::kBlend), pooled(Combine::kBest), pooled(Combine::kUniform),
            members.back(),          alone(everything_),     std::ranges::max(members)};
  }

 private:
  SnapshotPtr snapshot_;
  std::vector<MemberModelPtr> members_;  // The oldest comes first.
  MemberModelPtr everything_;
};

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
  std::vector<Domain> domains = SplitDomains(data, options);
  const Indices tested = Where(domains.size(), [&](std::size_t d) {
    return !domains[d].test.empty() && (d > 0 || options.scheme != Scheme::kPast);
  });
  if (domains.size() < 2 || tested.empty()) {
    Fail<DataError>("a backtest needs two or more values of {}, with a few rows each.",
                    Quoted(data.domains->name()));
  }

  // The members take this share of the progress bar, and the splits' overall models the rest.
  const double members_share = options.scheme == Scheme::kWithin ? 0.5 : 0.2;
  const PoolSpec spec = TrainMembers(data, domains, options, Context(context, members_share));

  BacktestResult result{.scheme = options.scheme, .combine = *spec.options.combine};
  result.strategies =
      Map(kStrategies, [](const char* name) { return BacktestResult::Strategy{name}; });
  std::optional<PoolOnTest> split;
  for (const std::size_t d : tested) {
    if (!split || options.scheme != Scheme::kWithin) {
      const Indices chosen =
          Where(options.scheme == Scheme::kPast ? d : domains.size(),
                [&](std::size_t other) { return other != d || options.scheme == Scheme::kWithin; });
      const std::size_t splits = options.scheme == Scheme::kWithin ? 1 : tested.size();
      split.emplace(data, domains, chosen, spec, options.train,
                    Context(context, (1 - members_share) / static_cast<double>(splits)));
    }
    const Indices& test = domains[d].test;
    const std::size_t batches = DivideUp(test.size(), options.batch_rows);
    Hits hits{};
    for (std::size_t b = 0; b < batches; ++b) {
      Indices rows(&test[test.size() * b / batches], test.data() + test.size() * (b + 1) / batches);
      if (options.class_skew)
        rows = SkewedBatch(data, test, rows.size(), *options.class_skew,
                           Random(options.train.seed).Fork(d).Fork(b));
      std::ranges::transform(hits, split->Test(data.Take(rows), Context(context, 0)), hits.begin(),
                             std::plus<>());
    }
    for (std::size_t s = 0; s < hits.size(); ++s)
      result.strategies[s].by_domain.push_back(hits[s] / static_cast<double>(test.size()));
    result.domains.push_back(domains[d].name);
    result.batches += batches;
  }
  for (auto& strategy : result.strategies)
    strategy.accuracy = Sum(strategy.by_domain) / static_cast<double>(tested.size());
  return result;
}

}  // namespace

BacktestResult Backtest(const Dataset& data, const BacktestOptions& options,
                        const Runtime& runtime) {
  Check(data, options);
  WarnOfSuspectColumns(data, Context(runtime));
  return Run(data.Take(UsableRows(data, Context(runtime))), options, runtime);
}

}  // namespace poolwise
