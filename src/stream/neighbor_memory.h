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

// Nearest neighbours among the latest labels, which count from the next row on and need no
// training. Memories of three lengths vote, each by its record on the rows whose labels have since
// come.
class NeighborMemory {
 public:
  static constexpr std::array<std::size_t, 3> kLengths = {12, 100, 1000};

  NeighborMemory() = default;
  NeighborMemory(const Record& record, const RawRows& recent, const RowCodec& codec);
  Record Save() const;

  bool empty() const { return labels_.empty(); }
  // The running share of its votes that were wrong, or 1 before any is known.
  double error() const { return judged_ > 0 ? errors_.back() : 1; }
  const std::vector<std::string>& classes() const { return classes_.levels(); }

  // Starts again from `recent`, measured as `encoder` does. Its record stays.
  void Refill(Encoder encoder, const RawRows& recent, const RowCodec& codec);
  void Learn(const RawRow& row, const RowCodec& codec);
  // A share for each of `classes()`, for the row at `index`, which has `hash` in the codec. The
  // guess is kept for when its label comes, `delay` rows later or up to a good many more.
  std::vector<double> Vote(std::uint64_t hash, const Table& table, std::size_t index,
                           std::size_t delay);

 private:
  // Hashes: of a row, of each memory's class for it, and of their joint one.
  using Guess = std::array<std::int32_t, kLengths.size() + 2>;

  void Remember(const Table& table, std::size_t index, const std::string& label);
  Matrix<float> Encode(const Table& table, std::size_t index) const;
  Matrix<double> VoteByLength(std::span<const float> distances) const;

  Encoder encoder_;
  simd::LanePoints points_;  // a ring
  std::size_t next_slot_ = 0;
  std::deque<std::int32_t> labels_;  // the newest first
  Dictionary classes_;
  std::deque<Guess> guesses_;  // the newest first
  std::array<double, kLengths.size() + 1> errors_{};
  std::size_t judged_ = 0;
};

}  // namespace poolwise
