#include "learners/trees/histograms.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "learners/trees/set_split.h"

namespace poolwise {
namespace {

using simd::GradientPair;
using simd::kGroupPairs;

// A listed cell costs about as much as eight that are read in a column.
constexpr std::size_t kSparseFactor = 8;
// The lists have a cost for each row, which only this many features repay.
constexpr std::size_t kMinSparseFeatures = 12;
// Another thread pays once it has this many cells to add, and more than its own histogram has.
constexpr std::size_t kCellsWorthAThread = 16'000;

// Any limit within a run of empty bins divides the node's rows alike. The middle one suits new rows
// best.
std::uint8_t CenterInGap(const FeatureHistogram& feature, std::size_t limit) {
  std::size_t next = limit + 1;
  while (limit > 0 && next + 1 < feature.bins && feature.Weight(next) == 0) ++next;
  return static_cast<std::uint8_t>((limit + next - 1) / 2);
}

}  // namespace

HistogramLayout::HistogramLayout(const BinnedTable& table, std::size_t channels)
    : table_(table), channels_(channels) {
  FindSparseFeatures();
  sparse_groups_ = groups_.size();
  usual_bins_ = Gather(commonest_bins_, features_);
  if (!features_.empty()) ListSparseCells();
}

void HistogramLayout::FindSparseFeatures() {
  constexpr std::size_t kRowsToJudge = 1000;
  const std::size_t step = DivideUp(table_.rows, kRowsToJudge);
  Indices sparse;
  for (std::size_t feature = 0; feature < table_.features.size(); ++feature) {
    const std::span<const std::uint8_t> codes = table_.codes[feature].first(table_.rows);
    std::array<std::uint32_t, 256> counts{};
    for (std::size_t row = 0; row < codes.size(); row += step) ++counts[codes[row]];
    const auto usual = static_cast<std::uint8_t>(ArgMax(counts));
    commonest_bins_.push_back(usual);
    has_missing_.push_back(std::memchr(codes.data(), 0, codes.size()) != nullptr);
    const std::size_t judged = DivideUp(codes.size(), step);
    const bool rarely_other = (judged - counts[usual]) * kSparseFactor <= judged;
    (rarely_other ? sparse : dense_features_).push_back(feature);
  }
  if (sparse.size() < kMinSparseFeatures) {
    dense_features_ = Iota(table_.features.size());
  } else {
    Append(std::move(sparse));
  }
}

void HistogramLayout::ListSparseCells() {
  // The cells of this many rows are found column by column, and then put in the order of the rows.
  constexpr std::size_t kBlockRows = 256;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> found(kBlockRows * features_.size() + 1);
  sparse_starts_.resize(table_.rows + 1);
  for (std::size_t begin = 0; begin < table_.rows; begin += kBlockRows) {
    const std::size_t end = std::min(table_.rows, begin + kBlockRows);
    std::size_t count = 0;
    for (const Group& group : groups_) {
      for (std::size_t place = group.first; place < group.end; ++place) {
        const std::uint8_t* codes = table_.codes[features_[place]].data();
        const std::size_t offset = Offset(group, place);
        const std::uint8_t usual = usual_bins_[place];
        for (std::size_t row = begin; row < end; ++row) {
          found[count] = {row - begin, offset + codes[row] * kGroupPairs};
          count += codes[row] != usual ? 1 : 0;
        }
      }
    }
    std::array<std::uint32_t, kBlockRows> next{};
    for (const auto& [row, cell] : std::span(found).first(count)) ++next[row];
    for (std::size_t row = begin; row < end; ++row)
      sparse_starts_[row + 1] =
          sparse_starts_[row] + std::exchange(next[row - begin], sparse_starts_[row]);
    sparse_cells_.resize(sparse_starts_[end]);
    for (const auto& [row, cell] : std::span(found).first(count)) sparse_cells_[next[row]++] = cell;
  }
}

void HistogramLayout::Append(Indices features) {
  // A group has as many bins as its longest feature, so alike ones go together.
  std::ranges::stable_sort(features, {}, [&](std::size_t feature) {
    return std::pair(table_.features[feature].categorical, ~table_.features[feature].bins);
  });
  const std::size_t end = features_.size() + features.size();
  std::size_t first = features_.size();
  features_.insert(features_.end(), features.begin(), features.end());
  for (; first < end; first += kGroupPairs / channels_) {
    Group group{first, std::min(end, first + kGroupPairs / channels_), pairs_};
    for (std::size_t place = group.first; place < group.end; ++place) {
      const BinnedTable::Feature& feature = table_.features[features_[place]];
      group.bins = std::max(group.bins, feature.bins);
      group.has_order |= !feature.categorical;
      group.has_missing |= !feature.categorical && has_missing_[features_[place]];
    }
    pairs_ += group.bins * kGroupPairs;
    groups_.push_back(group);
  }
}

void HistogramLayout::Select(Indices features) {
  if (groups_.size() > sparse_groups_) pairs_ = groups_[sparse_groups_].offset;
  groups_.resize(sparse_groups_);
  features_.resize(usual_bins_.size());
  Append(std::move(features));
  selected_.clear();
  for (const Group& group : std::span(groups_).subspan(sparse_groups_)) {
    for (std::size_t place = group.first; place < group.end; ++place)
      selected_.push_back({table_.codes[features_[place]].data(), Offset(group, place)});
  }
}

void HistogramLayout::Build(std::span<const simd::SampledRow> rows, const GradientPair* gradients,
                            Histogram& histogram, const Context& context) const {
  const auto add = [&](std::span<const simd::SampledRow> own, Histogram& sums) {
    sums.cells.resize(pairs_);
    std::memset(static_cast<void*>(sums.cells.data()), 0, pairs_ * sizeof(GradientPair));
    sums.total.assign(channels_, {});
    simd::AddToHistogram({own, gradients, channels_}, selected_, {sparse_starts_, sparse_cells_},
                         sums.cells.data(), sums.total.data());
  };
  const std::size_t cells = rows.size() * (selected_.size() + sparse_cells_.size() / table_.rows);
  const std::size_t parts =
      std::min<std::size_t>(context.threads(), cells / (kCellsWorthAThread + pairs_));
  if (parts < 2) {
    add(rows, histogram);
  } else {
    std::vector<Histogram> others(parts - 1);
    context.For(parts, [&](std::size_t part) {
      const std::size_t begin = rows.size() * part / parts;
      add(rows.subspan(begin, rows.size() * (part + 1) / parts - begin),
          part == 0 ? histogram : others[part - 1]);
    });
    for (const Histogram& other : others) {
      simd::MergeHistograms(other.cells, /*subtract=*/false, histogram.cells.data());
      for (std::size_t k = 0; k < channels_; ++k) histogram.total[k] += other.total[k];
    }
  }
  for (const Group& group : std::span(groups_).first(sparse_groups_)) {
    simd::FillUsualBins(std::span(histogram.cells).subspan(group.offset, group.bins * kGroupPairs),
                        std::span(usual_bins_).subspan(group.first, group.end - group.first),
                        histogram.total);
  }
}

void HistogramLayout::Subtract(const Histogram& child, Histogram& parent) {
  simd::MergeHistograms(child.cells, /*subtract=*/true, parent.cells.data());
  for (std::size_t k = 0; k < child.total.size(); ++k) parent.total[k] -= child.total[k];
}

std::optional<ScoredSplit> HistogramLayout::BestSplit(const Histogram& histogram,
                                                      simd::SplitRule rule) const {
  ScoredSplit best{{}, -1};
  FeatureHistogram winner{};
  for (const Group& group : groups_) {
    const auto cells = std::span(histogram.cells).subspan(group.offset, group.bins * kGroupPairs);
    const simd::Thresholds found =
        group.has_order ? simd::FindThresholds(cells, group.has_missing, histogram.total, rule)
                        : simd::Thresholds();
    for (std::size_t place = group.first; place < group.end; ++place) {
      const std::size_t lane = (place - group.first) * channels_;
      const BinnedTable::Feature& feature = table_.features[features_[place]];
      const FeatureHistogram own{&cells[lane], feature.bins, histogram.total};
      if (feature.categorical) {
        if (!FindBetterSet(own, rule, best.gain, best.split)) continue;
      } else {
        if (found.scores[lane] <= best.gain) continue;
        const bool above = found.limits[lane] >= simd::Thresholds::kMissingAbove;
        best = {
            {.kind = above ? simd::BinSplit::Kind::kAboveOrMissing : simd::BinSplit::Kind::kAbove,
             .limit = static_cast<std::uint8_t>(found.limits[lane])},
            found.scores[lane]};
      }
      best.split.feature = static_cast<std::uint32_t>(features_[place]);
      winner = own;
    }
  }
  if (best.gain < 0) return std::nullopt;
  best.split.limit = CenterInGap(winner, best.split.limit);
  for (const GradientPair& all : histogram.total) best.gain -= SideScore(all, rule.ridge);
  return best;
}

}  // namespace poolwise
