#include "learners/trees/histograms.h"

#include "base/random.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

// Random bins and gradients, and the gain of any division of their rows, summed row by row.
struct RandomNode {
  RandomNode(const std::vector<BinnedTable::Feature>& features, std::size_t channels,
             double usual_share, Random& random)
      : table(features, 3000), channels(channels) {
    for (std::uint32_t row = 0; row < table.rows; ++row) {
      for (std::size_t k = 0; k < features.size(); ++k)
        table.codes[k][row] = random.Uniform() < usual_share ? 1 : random.Below(features[k].bins);
      if (random.Below(4) == 0) continue;
      rows.push_back({row, static_cast<std::uint32_t>(rows.size())});
      for (std::size_t k = 0; k < channels; ++k)
        gradients.push_back(
            {static_cast<int>(1 + random.Below(99)), static_cast<int>(random.Below(401)) - 200});
    }
  }

  double Gain(std::size_t feature, const std::function<bool(std::uint8_t)>& moves,
              simd::SplitRule rule) const {
    Matrix<double> hessians(3, channels);
    Matrix<double> sums(3, channels);
    for (const auto [row, place] : rows) {
      for (const std::size_t side : {moves(table.codes[feature][row]) ? 1 : 0, 2}) {
        for (std::size_t k = 0; k < channels; ++k) {
          hessians[side][k] += gradients[place * channels + k].hessian;
          sums[side][k] += gradients[place * channels + k].gradient;
        }
      }
    }
    if (std::min(Sum(hessians[0]), Sum(hessians[1])) < rule.min_hessian) return 0;
    double gain = 0;
    for (std::size_t i = 0; i < 3 * channels; ++i)
      gain += (i < 2 * channels ? 1 : -1) * std::pow(sums.data()[i], 2) /
              (hessians.data()[i] + rule.ridge);
    return gain;
  }

  // The histogram is found by subtraction, from one that holds the first rows twice.
  void ExpectBest(double gain, simd::SplitRule rule) const {
    HistogramLayout layout(table, channels);
    layout.Select(layout.dense_features());
    std::vector<simd::SampledRow> more = rows;
    more.insert(more.end(), rows.begin(), rows.begin() + 500);
    const Runtime runtime;
    Histogram histogram;
    Histogram extra;
    layout.Build(more, gradients.data(), histogram, Context(runtime));
    layout.Build(std::span(rows).first(500), gradients.data(), extra, Context(runtime));
    HistogramLayout::Subtract(extra, histogram);
    const ScoredSplit best = layout.BestSplit(histogram, rule).value();
    EXPECT_NEAR(best.gain, gain, 1e-4 * gain);
    EXPECT_NEAR(
        Gain(
            best.split.feature, [&](std::uint8_t bin) { return best.split.Moves(bin); }, rule),
        gain, 1e-4 * gain);
  }

  BinnedTable table;
  std::size_t channels;
  std::vector<simd::SampledRow> rows;
  std::vector<simd::GradientPair> gradients;
};

TEST(Histograms, FindTheThresholdThatTryingEveryOneFinds) {
  constexpr simd::SplitRule kRule{50, 2000};
  Random random(5);
  for (const std::size_t channels : {1, 4, 8}) {
    for (const double usual_share : {0.0, 0.3, 0.93}) {  // The last makes every feature sparse.
      const auto features = Map(Iota(23), [&](std::size_t k) {
        return BinnedTable::Feature{k == 7 ? 256 : 2 + random.Below(20), false};
      });
      const RandomNode node(features, channels, usual_share, random);
      EXPECT_EQ(HistogramLayout(node.table, channels).dense_features().empty(), usual_share > 0.9);
      double best = 0;
      for (std::size_t k = 0; k < features.size(); ++k) {
        for (std::size_t limit = 0; limit < features[k].bins; ++limit) {
          best = std::max(
              {best,
               node.Gain(
                   k, [=](std::uint8_t bin) { return bin > limit; }, kRule),
               node.Gain(k, [=](std::uint8_t bin) { return bin > limit || bin == 0; }, kRule)});
        }
      }
      node.ExpectBest(best, kRule);
    }
  }
}

TEST(Histograms, FindTheSetThatTryingEveryOneFinds) {
  constexpr simd::SplitRule kRule{1e-3, 1};
  Random random(6);
  for (std::size_t bins = 2; bins <= 9; ++bins) {
    const RandomNode node({{bins, true}}, 1, 0.2, random);
    double best = 0;
    for (unsigned set = 1; set < 1U << bins; ++set)
      best = std::max(
          best, node.Gain(0, [=](std::uint8_t bin) { return (set & (1U << bin)) != 0; }, kRule));
    node.ExpectBest(best, kRule);
  }
}

}  // namespace
}  // namespace poolwise::test
