#include "poolwise/backtest.h"

#include "scenarios.h"

namespace poolwise::test {
namespace {

TEST(Backtest, ShowsAPoolHelpingOnKnownDomainsOnly) {
  const Dataset data = Sites(Iota(4), 200, 1);
  const auto accuracies = [&](Scheme scheme) {
    std::map<std::string, double> by_name;
    for (const auto& one : Backtest(data, {.scheme = scheme, .train = Quickly().train}).strategies)
      by_name[one.name] = one.accuracy;
    return by_name;
  };
  auto within = accuracies(Scheme::kWithin);
  EXPECT_GT(within["blend"], 0.97);
  EXPECT_NEAR(within["newest"], 0.5, 0.03);
  EXPECT_LT(within["everything"], 0.8);
  // A site's neighbours have the opposite rule, so any leak of its own model would show.
  EXPECT_LT(accuracies(Scheme::kLeaveOut)["best"], 0.05);
  auto past = accuracies(Scheme::kPast);
  EXPECT_LT(past["newest"], 0.05);
  EXPECT_NEAR(past["hindsight"], 2.0 / 3, 0.03);
}

// Under the scheme past, a domain's first 70% trains and the rest is tested, so the split is known.
TEST(Backtest, MeasuresWhatPredictDoes) {
  Dataset data = Blobs(1200, 3, 3, 1, 1);
  data.domains = Labels(Map(Iota(1200), [](std::size_t row) { return std::to_string(row % 4); }));
  const TrainOptions train{.learners = {"lda", "extra_trees"}, .trees = 8};
  for (const PoolOptions& options : {PoolOptions(), PoolOptions::Paper()}) {
    Pool pool(options);
    pool.AddByDomain(data.Take(Where(840, [](std::size_t row) { return row % 4 < 3; })),
                     {.train = train});
    const Dataset test =
        data.Take(Where(1200, [](std::size_t row) { return row >= 840 && row % 4 == 3; }));
    const BacktestResult result =
        Backtest(data, {.scheme = Scheme::kPast, .pool = options, .train = train});
    for (const Combine combine : {Combine::kBlend, Combine::kBest, Combine::kUniform}) {
      const auto strategy =
          std::ranges::find(result.strategies, NameOf(combine), &BacktestResult::Strategy::name);
      EXPECT_EQ(strategy->by_domain.back(), Accuracy(pool.Predict(test.features, {combine}), test));
    }
  }
}

}  // namespace
}  // namespace poolwise::test
