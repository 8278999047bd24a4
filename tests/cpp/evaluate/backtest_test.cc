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

TEST(Backtest, MeasuresWhatPredictDoesOnTheNextDomain) {
  Dataset data = Drifting(Iota(5), 90, 1);
  // The file has the newest month first.
  const std::vector<std::string> months = {"03/2024", "02/2024", "01/2024", "12/2023", "11/2023"};
  data.domains = Labels(Map(Iota(450), [&](std::size_t row) { return months[row / 90]; }));
  const TrainOptions train{.learners = {"lda", "extra_trees"}, .trees = 8};
  for (const PoolOptions& options : {PoolOptions(), PoolOptions::Paper()}) {
    Pool pool(options);
    pool.AddByDomain(data.Take(Where(450, [](std::size_t row) { return row >= 90; })),
                     {.train = train});
    const Dataset test = Part(data, 0, 90);
    const BacktestResult result = Backtest(data, {.pool = options, .train = train});
    EXPECT_EQ(result.scheme, Scheme::kPast);
    EXPECT_THAT(result.order, testing::ElementsAreArray(months.rbegin(), months.rend()));
    const auto last = [&](std::string_view name) {
      return std::ranges::find(result.strategies, name, &BacktestResult::Strategy::name)
          ->by_domain.back();
    };
    for (const Combine combine : {Combine::kBlend, Combine::kBest, Combine::kUniform})
      EXPECT_EQ(last(NameOf(combine)), Accuracy(pool.Predict(test.features, {combine}), test));
    EXPECT_EQ(
        last("unadapted"),
        Accuracy(pool.Predict(test.features, {.combine = Combine::kBlend, .adapt = Adapt::kOff}),
                 test));
    EXPECT_DOUBLE_EQ(last("majority"), 1.0 / 3);
  }
}

TEST(Backtest, LeavesDomainsOutUnlessTheyHaveAnOrder) {
  const Dataset data = Drifting(Iota(3), 30, 1);
  EXPECT_EQ(Backtest(data, {.train = Quickly().train}).scheme, Scheme::kLeaveOut);
  EXPECT_THAT(Backtest(data, {.train = Quickly().train, .order = {"d2", "d0", "d1"}}).domains,
              testing::ElementsAre("d0", "d1"));
  EXPECT_THAT([&] { Backtest(data, {.order = {"d7"}}); }, FailsWith<OptionError>("\"d7\""));
}

// These intervals are SciPy's, from stats.t.interval.
TEST(Backtest, GivesStudentsIntervalOverTheDomains) {
  for (const auto& [count, reach] : {std::pair<std::size_t, double>(4, 0.183739), {10, 0.075405}}) {
    const auto ours = Map(Iota(count), [](std::size_t d) { return d % 2 == 0 ? 0.5 : 0.7; });
    const BacktestResult result{
        .domains = std::vector<std::string>(count),
        .strategies = {{"blend", 0.6, ours}, {"everything", 0.5, std::vector(count, 0.5)}}};
    EXPECT_NEAR(result.LeadOver("everything").low, 0.1 - reach, 2e-4);
    EXPECT_NEAR(result.LeadOver("everything").high, 0.1 + reach, 2e-4);
  }
}

}  // namespace
}  // namespace poolwise::test
