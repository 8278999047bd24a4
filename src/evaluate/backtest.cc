#include "poolwise/backtest.h"

#include <array>
#include <cmath>
#include <random>

#include "base/fail.h"
#include "ensemble/folds.h"
#include "model/parts.h"
#include "model/target.h"
#include "pool/blend.h"
#include "pool/state.h"
#include "table/labels.h"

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
  std::optional<Model> model;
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
    train = Gather(train,
                   random.Sample(train.size(), options.most_training_rows.value_or(train.size())));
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

// Some of the domains as a pool, and one model of all their rows.
class Contest {
 public:
  Contest(const Dataset& data, std::span<const Domain> domains, const Indices& chosen,
          const BacktestOptions& options, const Context& context)
      : pool_(options.pool),
        models_(Map(chosen, [&](std::size_t d) { return *domains[d].model; })) {
    Indices rows;
    for (const std::size_t d : chosen)
      std::ranges::copy(domains[d].train, std::back_inserter(rows));
    models_.push_back(
        chosen.size() == 1
            ? models_.front()
            : Training(data.Take(rows), options.train, context).Fit(options.train, context));
    const auto overall = std::make_shared<std::string>(models_.back().Serialize());
    std::vector<NewMember> members = Map(chosen, [&](std::size_t d) { return domains[d].member; });
    for (NewMember& member : members) member.overall = overall;
    pool_.state().Insert(members, {data.schema, options.pool, data.label_type}, false, context);
  }

  Hits Play(const Dataset& batch, const Context& context) const {
    const auto hits = [&](const Predictions& predictions) {
      const auto right = [&](std::size_t row) {
        return predictions.label(row) == batch.labels->text(row);
      };
      return static_cast<double>(std::ranges::count_if(Iota(predictions.rows()), right));
    };
    const auto combined = [&](Combine combine) {
      const Blend blend =
          ChooseBlend(pool_.state().Current(context), batch.features, {combine}, context);
      return hits(blend.state().Predict(batch.features, {}, context));
    };
    const auto singles = Map(models_, [&](const Model& model) {
      EncodingTally ignored;
      return hits(Predict(model.parts(), batch.features, ignored, context));
    });
    const auto members = std::span(singles).first(singles.size() - 1);
    return {combined(Combine::kBlend),
            combined(Combine::kBest),
            combined(Combine::kUniform),
            members.back(),
            singles.back(),
            std::ranges::max(members)};
  }

 private:
  Pool pool_;
  std::vector<Model> models_;  // the oldest first, then the one of everything
};

void Check(const Dataset& data, const BacktestOptions& options) {
  options.train.Validate();
  options.pool.Validate();
  if (!data.labels || !data.domains)
    Fail<OptionError>("a backtest needs labels and domains; give --target and --by");
  if (options.batch_rows == 0 || options.most_training_rows == 0U)
    Fail<OptionError>("a batch and a training set need at least 1 row");
  if (!(options.class_skew.value_or(1) > 0))
    Fail<OptionError>("the class skew is {}; give a positive number", *options.class_skew);
  CheckDataset(data);
  CheckTarget(data, options.train);
}

BacktestResult Run(const Dataset& data, const BacktestOptions& options, const Runtime& runtime) {
  Runtime quiet = runtime;  // each model would repeat the same notices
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

  Context(context, options.scheme == Scheme::kWithin ? 0.5 : 0.2)
      .ForSteps(domains.size(), [&](std::size_t d, const Context& step) {
        Domain& domain = domains[d];
        const Dataset own = data.Take(domain.train);
        domain.model = Training(own, options.train, step).Fit(options.train, step);
        domain.member = {{domain.name},
                         Fingerprint(own, Overlay(options.pool, DefaultPoolOptions()),
                                     Random(options.train.seed), Context(step, 0))};
        domain.member.SetModel(*domain.model);
      });

  BacktestResult result{options.scheme};
  result.strategies =
      Map(kStrategies, [](const char* name) { return BacktestResult::Strategy{name}; });
  std::optional<Contest> contest;
  for (const std::size_t d : tested) {
    if (!contest || options.scheme != Scheme::kWithin) {
      const Indices chosen =
          Where(options.scheme == Scheme::kPast ? d : domains.size(),
                [&](std::size_t other) { return other != d || options.scheme == Scheme::kWithin; });
      const double share =
          options.scheme == Scheme::kWithin ? 0.5 : 0.8 / static_cast<double>(tested.size());
      contest.emplace(data, domains, chosen, options, Context(context, share));
    }
    const Indices& test = domains[d].test;
    const std::size_t batches = DivideUp(test.size(), options.batch_rows);
    Hits hits{};
    for (std::size_t b = 0; b < batches; ++b) {
      Indices rows(&test[test.size() * b / batches], test.data() + test.size() * (b + 1) / batches);
      if (options.class_skew)
        rows = SkewedBatch(data, test, rows.size(), *options.class_skew,
                           Random(options.train.seed).Fork(d).Fork(b));
      std::ranges::transform(hits, contest->Play(data.Take(rows), Context(context, 0)),
                             hits.begin(), std::plus<>());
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
  return Run(data.Take(UsableRows(data, Context(runtime))), options, runtime);
}

}  // namespace poolwise
