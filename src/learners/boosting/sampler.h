#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/context.h"
#include "base/random.h"
#include "simd/gradients.h"

namespace poolwise {

// Loops over all rows take this many at a time. Sums are made within a block first, so that they do
// not depend on the number of threads.
inline constexpr std::size_t kBoostingBlockRows = 4096;

// The channels that trees use to choose their splits, for a loss with this many outputs.
std::size_t ChannelsFor(std::size_t outputs);

// Draws the rows that a tree chooses its splits from. A row's chance follows the size of its
// derivatives, and it is weighted by the inverse, so sums stay unbiased while rows that are already
// predicted well cost nothing (Ibragimov and Gusev 2019).
class GradientSampler {
 public:
  struct Sample {
    std::span<simd::SampledRow> rows;
    const simd::GradientPair* gradients;
    float scale;  // The derivatives were multiplied by this before they were rounded.
  };

  GradientSampler(std::size_t padded_rows, std::size_t outputs, Random random);

  // Takes note of a block's new derivatives. Blocks may be given from several threads at once.
  void Measure(std::size_t block, MatrixView<const float> derivatives);
  // Draws at most about `rows` rows. The sample lasts until the next call.
  Sample Draw(MatrixView<const float> derivatives, double rows, const Context& context);

 private:
  // With more outputs than channels, each tree sees a new random projection of them (Iosipoi and
  // Vakhrushev 2022). Its leaves are still fitted to every output.
  void DrawSketch();

  std::size_t channels_;
  Random random_;
  std::vector<float> draws_;
  std::vector<float> sizes_;
  std::vector<double> block_sizes_;
  std::vector<std::uint32_t> sketch_targets_;
  std::vector<float> sketch_signs_;
  std::vector<std::uint32_t> drawn_;
  std::vector<simd::SampledRow> rows_;
  AlignedVector<simd::GradientPair> gradients_;
};

}  // namespace poolwise
