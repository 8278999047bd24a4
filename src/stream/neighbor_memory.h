#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "features/encoder.h"
#include "simd/points.h"
#include "stream/rows.h"

namespace poolwise {

// Predicts by the nearest neighbours among the latest labelled rows. It needs no training, so a
// label already helps with the next row. Memories of three lengths vote, each weighted by its
// recent errors.
class NeighborMemory {
 public:
  static constexpr std::array<std::size_t, 3> kLengths = {12, 100, 1000};

  NeighborMemory() = default;
  NeighborMemory(const Record& record, const RawRows& recent, const RowCodec& codec);
  Record Save() const;

  bool empty() const { return labels_.empty(); }
  // Returns the running share of its votes that were wrong, or 1 before any has been judged.
  double error() const { return judged_ > 0 ? errors_.back() : 1; }
  const std::vector<std::string>& classes() const { return classes_.levels(); }

  // Replaces the remembered rows by `recent`, encoded with `encoder`. The running errors are kept.
  void Refill(Encoder encoder, const RawRows& recent, const RowCodec& codec);
  void Learn(const RawRow& row, const RowCodec& codec);
  // Returns a share for each of `classes()` for row `index`, whose `RowCodec::Hash` is `hash`. The
  // guess is kept, so that it can be judged when the label arrives, `delay` or more rows later.
  std::vector<double> Vote(std::uint64_t hash, const Table& table, std::size_t index,
                           std::size_t delay);

 private:
  // A guess holds the hashes of a row, of each memory's class for it, and of their joint class.
  using Guess = std::array<std::int32_t, kLengths.size() + 2>;

  void Remember(const Table& table, std::size_t index, const std::string& label);
  Matrix<float> Encode(const Table& table, std::size_t index) const;
  Matrix<double> VoteByLength(std::span<const float> distances) const;

  Encoder encoder_;
  simd::LanePoints points_;  // It is a ring buffer.
  std::size_t next_slot_ = 0;
  std::deque<std::int32_t> labels_;  // The newest comes first.
  Dictionary classes_;
  std::deque<Guess> guesses_;  // The newest comes first.
  std::array<double, kLengths.size() + 1> errors_{};
  std::size_t judged_ = 0;
};

}  // namespace poolwise
