// Training produces a scorer, which turns rows into scores.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/matrix.h"
#include "base/record.h"
#include "simd/points.h"

namespace poolwise {

// A few rows, in each of the layouts that scorers read.
struct Block {
  static constexpr std::size_t kRows = 64;
  explicit Block(MatrixView<const float> rows, MatrixView<const std::uint8_t> codes = {})
      : rows(rows), lanes(rows), codes(codes) {}

  MatrixView<const float> rows;
  simd::LanePoints lanes;
  // Boosted trees read these bins, which are laid out as in a `BinnedTable`, and nothing else.
  MatrixView<const std::uint8_t> codes;
};

// A scorer is immutable. A learner's has an output for each task, and a whole classifier's outputs
// are the class probabilities.
class Scorer {
 public:
  virtual ~Scorer() = default;

  virtual std::size_t outputs() const = 0;
  // The result has a row for each output, and a column for each of the block's rows, padded.
  virtual Matrix<float> Score(const Block& block) const = 0;
  // The record's "kind" tells which class reads it back.
  virtual Record Save() const = 0;
  // Counts the training rows that it holds unchanged.
  virtual std::size_t stored_rows() const { return 0; }
};

using ScorerPtr = std::shared_ptr<const Scorer>;

inline Record RecordOfKind(std::string kind) {
  Record record;
  record.PutOne("kind", std::move(kind));
  return record;
}

}  // namespace poolwise
