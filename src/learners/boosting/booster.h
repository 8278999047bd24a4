#pragma once

#include <cstddef>
#include <vector>

#include "base/context.h"
#include "base/random.h"
#include "learners/boosting/boosted_trees.h"
#include "learners/boosting/grower.h"
#include "learners/boosting/loss.h"
#include "learners/boosting/sampler.h"
#include "learners/boosting/settings.h"

namespace poolwise {

// A tree of one leaf, which holds the scores that boosting starts from.
BoostedTree PriorTree(const BoostingRows& rows, const Loss& loss);

// The running sum of trees on some rows. Each new tree's leaves take a Newton step on the loss.
class Descent {
 public:
  // Starts with the prior. The arguments must outlive the descent.
  Descent(const BoostingRows& rows, const Loss& loss, const BoostingSettings& settings,
          GradientSampler* sampler, const Context& context);

  void Step(std::vector<simd::BinSplit> splits, const Context& context);
  MatrixView<const float> derivatives() const { return derivatives_; }
  std::vector<BoostedTree>& trees() { return trees_; }

 private:
  Matrix<float> FitLeaves(std::span<const simd::BinSplit> splits, const Context& context);
  void Add(BoostedTree tree, const Context& context);

  const BoostingRows& rows_;
  const Loss& loss_;
  const BoostingSettings& settings_;
  GradientSampler*
      sampler_;  // If there is one, it is shown the derivatives while they are in cache.
  Matrix<float> scores_;
  Matrix<float> derivatives_;
  AlignedVector<std::uint8_t> leaves_;
  AlignedVector<float> block_sums_;
  std::vector<BoostedTree> trees_;
};

// Gradient boosting (Friedman 2001). A tree's splits are chosen on a sample of the rows and
// features, and its leaves are then fitted to all rows.
class Booster {
 public:
  // The arguments must outlive the booster.
  Booster(const BoostingRows& rows, const Loss& loss, const BoostingSettings& settings,
          Random random, const Context& context);
  Booster(const Booster&) = delete;
  Booster& operator=(const Booster&) = delete;

  // A round that `explores` may split on any feature.
  void Round(bool explores, const Context& context);
  // The prior comes first, and then a tree for each round.
  std::vector<BoostedTree>& trees() { return descent_.trees(); }

 private:
  Indices DrawFeatures();

  const BoostingRows& rows_;
  const BoostingSettings& settings_;
  Random random_;
  HistogramLayout layout_;
  Grower grower_;
  GradientSampler sampler_;
  Descent descent_;
  std::vector<double> gains_;  // These are the gains of each feature's splits so far.
};

}  // namespace poolwise
