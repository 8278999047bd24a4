#include "learners/kernel_machine.h"

#include <algorithm>

#include "simd/products.h"

namespace poolwise {

KernelMachine::KernelMachine(const Matrix<float>& rows, const std::vector<Expansion>& expansions)
    : gammas_(Map(expansions, [](const Expansion& one) { return one.gamma; })),
      biases_(Map(expansions, [](const Expansion& one) { return one.bias; })) {
  Indices counts(rows.rows());
  for (const Expansion& expansion : expansions) {
    for (const auto& [row, value] : expansion.terms) ++counts[row];
  }
  Indices next(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), next.begin(), std::size_t{0});
  coefficients_.resize(next.back() + counts.back());
  for (const std::size_t output : OrderBy(outputs(), [&](std::size_t i) { return gammas_[i]; })) {
    for (const auto& [row, value] : expansions[output].terms) {
      coefficients_[next[row]++] = {static_cast<std::uint32_t>(output), value};
    }
  }
  const Indices used = Where(counts.size(), [&](std::size_t row) { return counts[row] > 0; });
  vectors_ = simd::RowPoints(rows.Take(used));
  IndexTerms(Gather(counts, used));
}

KernelMachine::KernelMachine(const Record& record, std::size_t dimension)
    : gammas_(record.Get<float>("gammas")), biases_(record.Get<float>("biases", gammas_.size())) {
  const Indices counts = record.GetIndices("counts", outputs() + 1);
  const Indices targets = record.GetIndices("outputs", outputs());
  const auto& values = record.Get<float>("coefficients", targets.size());
  RequireStored(Sum(counts) == static_cast<double>(values.size()), "counts");
  for (std::size_t i = 0; i < values.size(); ++i) {
    coefficients_.push_back({static_cast<std::uint32_t>(targets[i]), values[i]});
  }
  vectors_ = simd::RowPoints(record.GetMatrix<float>("vectors", counts.size(), dimension));
  IndexTerms(counts);
}

void KernelMachine::IndexTerms(std::span<const std::size_t> counts) {
  std::uint32_t at = 0;
  for (std::uint32_t vector = 0; vector < counts.size(); ++vector) {
    for (std::size_t i = 0; i < counts[vector]; ++i, ++at) {
      const float gamma = gammas_[coefficients_[at].output];
      if (i == 0 || gamma != terms_.back().gamma) terms_.push_back({vector, gamma, at, at});
      ++terms_.back().end;
    }
  }
}

Matrix<float> KernelMachine::Score(const Block& block) const {
  constexpr std::size_t kVectorsInCache = 48;
  Matrix<float> scores(outputs(), block.lanes.padded());
  for (std::size_t i = 0; i < outputs(); ++i) std::ranges::fill(scores[i], biases_[i]);
  Matrix<float> distances(kVectorsInCache, scores.columns());
  auto term = terms_.begin();
  for (std::size_t begin = 0; begin < vectors_.size(); begin += kVectorsInCache) {
    const std::size_t end = std::min(vectors_.size(), begin + kVectorsInCache);
    simd::SquaredDistances(vectors_.Range(begin, end), block.lanes, distances);
    const auto last = std::find_if(term, terms_.end(), [&](auto& t) { return t.vector >= end; });
    simd::AddKernelTerms(distances, begin, {std::exchange(term, last), last}, coefficients_,
                         scores);
  }
  return scores;
}

Record KernelMachine::Save() const {
  Indices counts(vectors_.size());
  for (const simd::KernelTerm& term : terms_) counts[term.vector] += term.end - term.begin;
  Record record = RecordOfKind("kernel");
  record.Put("gammas", gammas_)
      .Put("biases", biases_)
      .PutIndices("counts", counts)
      .PutIndices("outputs", Map(coefficients_, [](auto one) { return one.output; }))
      .Put("coefficients", Map(coefficients_, [](auto one) { return one.value; }))
      .Put("vectors", vectors_.Coordinates());
  return record;
}

}  // namespace poolwise
