#include "learners/boosting/sampler.h"

#include <algorithm>
#include <numeric>

namespace poolwise {
namespace {

// A block takes its uniform numbers from a random place in one table, which is made once.
constexpr std::size_t kDrawOffsets = 4096;

}  // namespace

std::size_t ChannelsFor(std::size_t outputs) {
  return std::min<std::size_t>(simd::ScoreWidth(outputs), simd::kMaxChannels);
}

GradientSampler::GradientSampler(std::size_t padded_rows, std::size_t outputs, Random random)
    : channels_(ChannelsFor(outputs)),
      random_(random),
      draws_(std::min(padded_rows, kBoostingBlockRows) + kDrawOffsets),
      sizes_(padded_rows),
      block_sizes_(DivideUp(padded_rows, kBoostingBlockRows)),
      drawn_(padded_rows) {
  for (float& draw : draws_) draw = static_cast<float>(random_.Uniform());
  for (std::size_t k = 0; outputs > channels_ && k < outputs; ++k)
    sketch_targets_.push_back(static_cast<std::uint32_t>(k % channels_));
  sketch_signs_.resize(sketch_targets_.size());
}

void GradientSampler::Measure(std::size_t block, MatrixView<const float> derivatives) {
  block_sizes_[block] = simd::SumSizes(derivatives, &sizes_[block * kBoostingBlockRows]);
}

void GradientSampler::DrawSketch() {
  random_.Shuffle(sketch_targets_);
  for (float& sign : sketch_signs_) sign = random_.Below(2) == 0 ? 1.0F : -1.0F;
}

GradientSampler::Sample GradientSampler::Draw(MatrixView<const float> derivatives, double rows,
                                              const Context& context) {
  const double total = Sum(block_sizes_);
  const auto threshold = static_cast<float>(total / rows);
  const std::size_t blocks = block_sizes_.size();
  const Indices offsets =
      Map(block_sizes_, [&](double /*size*/) { return random_.Below(kDrawOffsets); });
  Indices starts(blocks + 1);
  context.ForWork(blocks, 10.0 * static_cast<double>(sizes_.size()), [&](std::size_t block) {
    const std::size_t first = block * kBoostingBlockRows;
    const auto sizes =
        std::span(sizes_).subspan(first, std::min(kBoostingBlockRows, sizes_.size() - first));
    starts[block + 1] = simd::DrawRows(sizes, &draws_[offsets[block]], threshold,
                                       static_cast<std::uint32_t>(first), &drawn_[first]);
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  const std::size_t count = starts.back();
  rows_.resize(std::max(rows_.size(), count));
  gradients_.resize(rows_.size() * channels_);

  // A drawn row counts for its own size or for the threshold, whichever is more.
  const double bound = total + threshold * static_cast<double>(count);
  const auto scale = static_cast<float>(simd::kQuantizedTotal / std::max(bound, 1.0));
  DrawSketch();
  const simd::Quantization how{threshold, scale, channels_, sketch_targets_, sketch_signs_};
  context.For(blocks, [&](std::size_t block) {
    const std::span own(&drawn_[block * kBoostingBlockRows], starts[block + 1] - starts[block]);
    if (own.empty()) return;
    simd::Quantize(derivatives, sizes_.data(), own, how, &gradients_[starts[block] * channels_]);
    for (std::size_t i = 0, place = starts[block]; i < own.size(); ++i, ++place)
      rows_[place] = {own[i], static_cast<std::uint32_t>(place)};
  });
  return {std::span(rows_).first(count), gradients_.data(), scale};
}

}  // namespace poolwise
