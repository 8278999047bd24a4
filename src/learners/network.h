#pragma once

#include <vector>

#include "base/sequence.h"
#include "learners/scorer.h"

namespace poolwise {

// A network with one hidden layer of tanh units for each task. Scores are log-odds, or targets.
class NetworkScorer : public Scorer {
 public:
  static constexpr std::size_t kMaxUnits = 1024;

  // `parameters` has one network after another. Each has every unit's weights and bias, followed by
  // the output's weights and bias.
  NetworkScorer(Indices units, std::vector<float> parameters)
      : units_(std::move(units)), parameters_(std::move(parameters)) {}
  NetworkScorer(const Record& record, std::size_t dimension);

  std::size_t outputs() const override { return units_.size(); }
  Matrix<float> Score(const Block& block) const override;
  Record Save() const override;

 private:
  Indices units_;
  std::vector<float> parameters_;
};

}  // namespace poolwise
