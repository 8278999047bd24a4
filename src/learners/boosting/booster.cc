#include "learners/boosting/booster.h"

#include <algorithm>
#include <cmath>

#include "simd/products.h"

namespace poolwise {

BoostedTree PriorTree(const BoostingRows& rows, const Loss& loss) {
  BoostedTree tree{{}, Matrix<float>(1, simd::ScoreWidth(loss.outputs()))};
  std::ranges::copy(loss.Prior(rows), tree.values.data());
  return tree;
}

Descent::Descent(const BoostingRows& rows, const Loss& loss, const BoostingSettings& settings,
                 GradientSampler* sampler, const Context& context)
    : rows_(rows),
      loss_(loss),
      settings_(settings),
      sampler_(sampler),
      scores_(rows.padded(), simd::ScoreWidth(loss.outputs())),
      derivatives_(rows.padded(), 2 * scores_.columns()),
      leaves_(rows.padded()) {
  Add(PriorTree(rows, loss), context);
}

void Descent::Step(std::vector<simd::BinSplit> splits, const Context& context) {
  Matrix<float> values = FitLeaves(splits, context);
  Add({std::move(splits), std::move(values)}, context);
}

Matrix<float> Descent::FitLeaves(std::span<const simd::BinSplit> splits, const Context& context) {
  Matrix<float> values(splits.size() + 1, scores_.columns());
  const std::size_t cells = simd::Padded(2 * values.cells().size());
  block_sums_.resize(DivideUp(rows_.padded(), kBoostingBlockRows) * cells);
  context.ForBlocks(rows_.padded(), kBoostingBlockRows, [&](std::size_t begin, std::size_t end) {
    const MatrixView<float> sums(&block_sums_[begin / kBoostingBlockRows * cells], values.rows(),
                                 derivatives_.columns());
    std::ranges::fill(sums.cells(), 0.0F);
    simd::FindLeaves(splits, rows_.table.codes, begin,
                     std::span(leaves_).subspan(begin, end - begin));
    simd::SumByLeaf(derivatives_.Rows(begin, end), &leaves_[begin], sums);
  });
  float* sums = block_sums_.data();
  for (std::size_t first = cells; first < block_sums_.size(); first += cells)
    simd::AddScaled(1, {sums + first, cells}, {sums, cells});
  const BoostingSettings settings = settings_;
  for (std::size_t i = 0; i < values.cells().size(); ++i) {
    const float step = settings.rate * sums[2 * i + 1] / (sums[2 * i] + settings.ridge);
    values.data()[i] = std::min(std::max(step, -settings.max_step), settings.max_step);
  }
  return values;
}

void Descent::Add(BoostedTree tree, const Context& context) {
  context.ForBlocks(rows_.padded(), kBoostingBlockRows, [&](std::size_t begin, std::size_t end) {
    simd::AddLeafValues(tree.values, &leaves_[begin], scores_.Rows(begin, end));
    loss_.Differentiate({scores_.Rows(begin, end), &rows_.targets[begin], &rows_.weights[begin]},
                        derivatives_.Rows(begin, end));
    if (sampler_ != nullptr)
      sampler_->Measure(begin / kBoostingBlockRows, derivatives_.Rows(begin, end));
  });
  trees_.push_back(std::move(tree));
}

Booster::Booster(const BoostingRows& rows, const Loss& loss, const BoostingSettings& settings,
                 Random random, const Context& context)
    : rows_(rows),
      settings_(settings),
      random_(random.Fork(0)),
      layout_(rows.table, ChannelsFor(loss.outputs())),
      grower_(rows.table, layout_),
      sampler_(rows.padded(), loss.outputs(), random.Fork(1)),
      descent_(rows, loss, settings, &sampler_, context),
      gains_(rows.table.features.size()) {}

// Features are drawn evenly, except that one with many times its even share of the gains so far is
// favoured. That keeps the few useful columns of a wide table in most trees. The draw uses the keys
// of Efraimidis and Spirakis (2006).
Indices Booster::DrawFeatures() {
  constexpr double kFavoredFrom = 6;
  const Indices& dense = layout_.dense_features();
  const double even = Sum(gains_) / static_cast<double>(gains_.size()) + 1e-9;
  const auto keys = Map(dense, [&](std::size_t feature) {
    return -std::log1p(-random_.Uniform()) / std::max(even, gains_[feature] - kFavoredFrom * even);
  });
  Indices order = OrderBy(dense.size(), [&](std::size_t i) { return keys[i]; });
  order.resize(BoostingSettings::FeaturesPerTree(dense.size()));
  return Gather(dense, order);
}

void Booster::Round(bool explores, const Context& context) {
  layout_.Select(explores ? layout_.dense_features() : DrawFeatures());
  const auto [rows, gradients, scale] = sampler_.Draw(
      descent_.derivatives(), settings_.row_share * static_cast<double>(rows_.size()), context);
  const Grower::Limits limits{
      settings_.max_leaves,
      {scale * settings_.ridge, std::max(scale * settings_.min_hessian, 1.0F)},
      scale * settings_.min_gain};
  std::vector<simd::BinSplit> splits;
  for (const auto& [split, gain] : grower_.Grow(rows, gradients, limits, context)) {
    gains_[split.feature] += gain / scale;
    splits.push_back(split);
  }
  descent_.Step(std::move(splits), context);
}

}  // namespace poolwise
