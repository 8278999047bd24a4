#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "learners/scorer.h"
#include "simd/svm_steps.h"

namespace poolwise {

// Gaussian SVMs for many tasks. Each support vector is stored once, and each of its kernel values
// serves every task that uses it.
class KernelMachine : public Scorer {
 public:
  struct Expansion {
    float gamma = 0;
    float bias = 0;
    std::vector<std::pair<std::uint32_t, float>> terms;  // Each is a row and its coefficient.
  };

  KernelMachine(const Matrix<float>& rows, const std::vector<Expansion>& expansions);
  KernelMachine(const Record& record, std::size_t dimension);

  std::size_t outputs() const override { return biases_.size(); }
  Matrix<float> Score(const Block& block) const override;
  Record Save() const override;
  std::size_t stored_rows() const override { return vectors_.size(); }

 private:
  void IndexTerms(std::span<const std::size_t> counts);

  simd::RowPoints vectors_;
  std::vector<float> gammas_;  // There is one for each output.
  std::vector<float> biases_;
  std::vector<simd::Coefficient> coefficients_;  // They are ordered by vector, and then by gamma.
  std::vector<simd::KernelTerm> terms_;
};

}  // namespace poolwise
