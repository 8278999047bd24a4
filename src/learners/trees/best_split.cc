#include "learners/trees/best_split.h"

#include <algorithm>

namespace poolwise {

SplitFinder::SplitFinder(const Bins& bins, MatrixView<const float> targets,
                         std::span<const float> masses, const Context& context)
    : bins_(bins),
      targets_(targets),
      masses_(masses),
      context_(context),
      total_(targets.columns()) {}

std::optional<Split> SplitFinder::Find(NodeSpan rows, std::span<const std::size_t> columns,
                                       simd::SplitRule rule, double min_gain) {
  const std::size_t width = targets_.columns();
  node_targets_.resize(std::max(node_targets_.size(), rows.size() * width));
  node_masses_.resize(std::max(node_masses_.size(), rows.size()));
  const MatrixView<float> targets(node_targets_.data(), rows.size(), width);
  simd::GatherRows(targets_, rows, targets, total_);
  double mass = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) mass += node_masses_[i] = masses_[rows[i]];
  if (mass < 2 * rule.min_mass) return std::nullopt;
  const simd::NodeRows node{rows, targets, node_masses_, total_, static_cast<float>(mass)};

  constexpr std::size_t kCellsWorthAThread = 30'000;
  const std::size_t shares =
      rows.size() * columns.size() < kCellsWorthAThread ? 1 : context_.threads();
  while (scratch_.size() < shares) scratch_.emplace_back(simd::kBins + 1, width);
  splits_.resize(columns.size());
  const auto search = [&](std::size_t share) {
    for (std::size_t i = share; i < columns.size(); i += shares) {
      splits_[i] = simd::BestBinSplit(bins_.codes(columns[i]), node, rule, scratch_[share]);
    }
  };
  shares == 1 ? search(0) : context_.For(shares, search);

  const auto best = std::ranges::max_element(splits_, {}, &simd::BinSplit::score);
  const double unsplit = Dot(total_, total_) / (mass + rule.ridge);
  if (best->score < 0 || best->score - unsplit <= min_gain) return std::nullopt;
  const std::size_t column = columns[best - splits_.begin()];
  const float below = bins_.highs(column)[best->last_left];
  const float above = bins_.lows(column)[best->first_right];
  const float middle = std::midpoint(below, above);
  return Split{column, best->last_left, middle < above ? middle : below};
}

}  // namespace poolwise
