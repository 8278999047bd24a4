#pragma once

#include <cstdint>
#include <vector>

#include "learners/scorer.h"
#include "learners/trees/tree.h"

namespace poolwise {

// Trees whose leaves hold vectors of one width.
class Forest : public Scorer {
 public:
  enum class Output : std::uint8_t {
    kEach,     // an output for each tree, whose leaves hold one value
    kMean,     // the mean of the leaves
    kSoftmax,  // the softmax of their sum
  };

  Forest(Output output, std::size_t width) : output_(output), width_(width) {}
  Forest(const Record& record, std::size_t dimension);

  // `leaves` holds the tree's leaves in order. The first `shared` are the same in every tree, and
  // are stored once.
  void Add(Tree tree, std::span<const float> leaves, std::size_t shared = 0);

  std::size_t outputs() const override { return output_ == Output::kEach ? trees_.size() : width_; }
  Matrix<float> Score(const Block& block) const override;
  Record Save() const override;

 private:
  Output output_;
  std::size_t width_;
  std::vector<Tree> trees_;
  std::vector<float> leaves_;
};

}  // namespace poolwise
