#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/sequence.h"
#include "pool/simplex.h"
#include "poolwise/report.h"
#include "support.h"

namespace poolwise::test {
namespace {

using testing::ElementsAre;

// Site s lies 8 s along the last column, and odd sites have their two labels swapped.
Dataset Sites(const Indices& sites, std::size_t rows_each, std::uint64_t seed) {
  Rows rows = Noise(sites.size() * rows_each, 3, seed);
  std::vector<std::string> labels;
  std::vector<std::string> domains;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::size_t site = sites[row / rows_each];
    rows[row][row % 2] += 5;
    rows[row][2] += 8 * static_cast<double>(site);
    labels.push_back(std::to_string((row + site) % 2));
    domains.push_back(std::to_string(site));
  }
  Dataset data(ToTable(rows), Labels(labels));
  data.domains = Labels(domains);
  return data;
}

Pool PoolOfSites(std::size_t count, std::size_t rows_each = 100) {
  AddOptions options = Quickly();
  options.overall = false;
  Pool pool;
  pool.AddByDomain(Sites(Iota(count), rows_each, 1), options);
  return pool;
}

std::map<std::string, double> Weights(const Blend& blend) {
  std::map<std::string, double> weights;
  for (const Blend::Share& share : blend.shares()) weights[share.name] = share.weight;
  return weights;
}

TEST(Blend, FindsAMixtureAndGivesEachRowToItsOwnModel) {
  const Pool pool = PoolOfSites(4);
  const Dataset batch = Sites({0, 3, 3, 3}, 100, 2);
  auto weights = Weights(pool.Choose(batch.features));
  EXPECT_NEAR(weights["0"], 0.25, 0.06);
  EXPECT_NEAR(weights["3"], 0.75, 0.08);
  EXPECT_GT(Accuracy(pool.Predict(batch.features), batch), 0.97);
  EXPECT_NEAR(Accuracy(pool.Predict(batch.features, {Combine::kBest}), batch), 0.75, 0.03);
  const Blend blend = pool.Choose(batch.features);
  EXPECT_THAT(blend.Predict(batch.features.Slice(7, 8)).probabilities,
              testing::ElementsAreArray(blend.Predict(batch.features).probabilities_of(7)));
}

TEST(Blend, FindsTheFarPartsOfAMixtureInALargePool) {
  const Pool pool = PoolOfSites(80, 40);
  const Blend blend = pool.Choose(Sites({2, 2, 77}, 100, 2).features);
  double far = 0;
  for (const auto& [name, weight] : Weights(blend)) far += std::stoi(name) > 70 ? weight : 0;
  EXPECT_NEAR(far, 1.0 / 3, 0.1);
  EXPECT_FALSE(blend.novelty().alarm());
}

TEST(Blend, OtherRulesWeighByTheRanking) {
  const Pool pool = PoolOfSites(3);
  const Table batch = Sites({0}, 100, 2).features;
  const auto weights = [&](Combine combine) {
    return Map(Weights(pool.Choose(batch, {combine})), [](const auto& one) { return one.second; });
  };
  EXPECT_THAT(weights(Combine::kBest), ElementsAre(1));
  EXPECT_THAT(weights(Combine::kUniform), testing::Each(testing::DoubleEq(1.0 / 3)));
  EXPECT_THAT(weights(Combine::kRank),
              ElementsAre(testing::DoubleEq(6.0 / 11), testing::DoubleEq(3.0 / 11),
                          testing::DoubleEq(2.0 / 11)));
  EXPECT_GT(weights(Combine::kSoftmax).front(), 0.99);
}

TEST(Blend, AlignsClassesByName) {
  Pool pool;
  const Table rows = ToTable(Noise(4, 2, 1));
  pool.Add("first", Dataset(rows, Labels({"b", "b", "b", "b"})), Quickly());
  pool.Add("second", Dataset(rows, Labels({"a", "c", "c", "a"})), Quickly());
  const Predictions predictions = pool.Predict(rows, {Combine::kUniform});
  EXPECT_THAT(predictions.classes, ElementsAre("a", "b", "c"));
  EXPECT_DOUBLE_EQ(predictions.probabilities_of(2)[1], 0.5);
}

TEST(Blend, PassesOverMembersWithNoModel) {
  Pool pool;
  const Dataset data = Sites({0}, 50, 1);
  pool.Add("bare", data, WithoutModel());
  EXPECT_THAT([&] { pool.Predict(data.features); }, FailsWith<DataError>("no member"));
  pool.Add("far", Sites({1}, 50, 1), Quickly());
  Listener listener;
  EXPECT_EQ(pool.Choose(data.features, {}, listener.runtime()).shares().front().name, "far");
  EXPECT_THAT(listener.heard, testing::HasSubstr("passed over 1 member"));
}

// The rule at each site is beyond the overall model here, and must still win at that site.
TEST(Blend, TheOverallModelJoinsAndGoesWithAnyOfItsMembers) {
  Pool pool;
  pool.AddByDomain(Sites(Iota(4), 100, 1), Quickly());
  const Dataset batch = Sites({1}, 100, 2);
  EXPECT_GT(Weights(pool.Choose(batch.features))[""], 0.1);
  EXPECT_GT(Accuracy(pool.Predict(batch.features), batch), 0.97);
  pool.Remove({"3"});
  EXPECT_FALSE(Weights(pool.Choose(batch.features)).contains(""));
}

RC_GTEST_PROP(Mixture, MeetsTheConditionsForAnOptimum, (std::uint32_t seed)) {
  const Rows atoms = Noise(*rc::gen::inRange<std::size_t>(1, 30), 6, seed);
  const auto products = [&](const std::vector<double>& point) {
    return Map(atoms, [&](const auto& atom) { return Dot(atom, point); });
  };
  const std::vector<double> target = Noise(1, 6, seed + 1)[0];
  const std::vector<double> cross = products(target);
  const Mixture mixture =
      FitMixture({cross, [&](std::size_t i) { return products(atoms[i]); }, atoms.size()});
  std::vector<double> miss = Map(target, std::negate<>());
  for (std::size_t i = 0; i < atoms.size() * 6; ++i)
    miss[i % 6] += mixture.weights[i / 6] * atoms[i / 6][i % 6];
  RC_ASSERT(std::abs(Sum(mixture.weights) - 1) < 1e-9 && std::ranges::min(mixture.weights) >= 0);
  RC_ASSERT(std::abs(mixture.loss + Dot(target, target) - Dot(miss, miss)) < 1e-9);
  RC_ASSERT(Dot(mixture.weights, products(miss)) - std::ranges::min(products(miss)) < 1e-3);
}

TEST(Backtest, ClaimsALeadOnlyIfItHoldsAcrossTheDomains) {
  const auto verdict = [](const std::vector<double>& blend) {
    return Describe(BacktestResult{.domains = {"a", "b"},
                                   .strategies = {{"blend", Sum(blend) / 2, blend},
                                                  {"everything", 0.5, {0.5, 0.5}}}})
        .Text();
  };
  EXPECT_THAT(verdict({0.6, 0.62}), testing::StartsWith("A pool helps"));
  EXPECT_THAT(verdict({0.42, 0.8}), testing::StartsWith("Neither"));
}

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

}  // namespace
}  // namespace poolwise::test
