#include "stream/neighbor_memory.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "simd/products.h"

namespace poolwise {
namespace {

constexpr std::size_t kNeighborCount = 5;
// A guess waits this many rows for its label, beyond the stated delay, and is then dropped.
constexpr std::size_t kMaxGuesses = 10'000;
// The running errors follow roughly the last hundred judged guesses.
constexpr double kErrorRate = 0.01;
// A memory with this much more error than another gets 1/e of its weight.
constexpr double kMemoryErrorScale = 0.03;
// This is added to squared distances, so that an exact copy of a row has a finite weight.
constexpr double kDistanceOffset = 1e-4;

std::int32_t ShortHash(std::string_view bytes) { return static_cast<std::int32_t>(Hash(bytes)); }

}  // namespace

NeighborMemory::NeighborMemory(const Record& record, const RawRows& recent, const RowCodec& codec)
    : judged_(record.GetCount("judged")) {
  std::ranges::copy(record.Get<double>("errors", errors_.size()), errors_.begin());
  const std::size_t count = record.GetCount("guess_count");
  const auto guesses = record.GetMatrix<std::int32_t>("guesses", count, Guess().size());
  for (std::size_t i = 0; i < count; ++i)
    std::ranges::copy(guesses[i], guesses_.emplace_back().begin());
  if (record.Has("encoder"))
    Refill(Encoder(record.GetOne<Record>("encoder"), codec.schema()), recent, codec);
}

Record NeighborMemory::Save() const {
  std::vector<std::int32_t> guesses;
  for (const Guess& guess : guesses_) std::ranges::copy(guess, std::back_inserter(guesses));
  Record record;
  record.PutCount("judged", judged_)
      .Put("errors", std::vector(errors_.begin(), errors_.end()))
      .PutCount("guess_count", guesses_.size())
      .Put("guesses", std::move(guesses));
  if (!empty()) record.PutOne("encoder", encoder_.Save());
  return record;
}

Matrix<float> NeighborMemory::Encode(const Table& table, std::size_t index) const {
  Matrix<float> point(1, encoder_.width());
  EncodingTally ignored;
  encoder_.Encode(table, index, point.view(), ignored);
  return point;
}

void NeighborMemory::Remember(const Table& table, std::size_t index, const std::string& label) {
  points_.Replace(next_slot_, Encode(table, index)[0]);
  next_slot_ = (next_slot_ + 1) % points_.size();
  labels_.push_front(classes_.Add(label));
  labels_.resize(std::min(labels_.size(), points_.size()));
}

void NeighborMemory::Refill(Encoder encoder, const RawRows& recent, const RowCodec& codec) {
  encoder_ = std::move(encoder);
  points_ = simd::LanePoints(Matrix<float>(kLengths.back(), encoder_.width()));
  labels_.clear();
  const Table table = codec.Features(recent);
  for (std::size_t i = 0; i < recent.size(); ++i) Remember(table, i, recent[i].label);
}

void NeighborMemory::Learn(const RawRow& row, const RowCodec& codec) {
  if (empty()) return;
  const auto guess = std::ranges::find(guesses_, static_cast<std::int32_t>(codec.Hash(row)),
                                       [](const Guess& one) { return one.front(); });
  if (guess != guesses_.end()) {
    const double rate = std::max(kErrorRate, 1 / static_cast<double>(++judged_));
    for (std::size_t i = 0; i < errors_.size(); ++i)
      errors_[i] += rate * (((*guess)[i + 1] == ShortHash(row.label) ? 0 : 1) - errors_[i]);
  }
  Remember(codec.Features({row}), 0, row.label);
}

// The memories are nested, so one pass from the newest row to the oldest serves every length.
Matrix<double> NeighborMemory::VoteByLength(std::span<const float> distances) const {
  Matrix<double> votes(kLengths.size(), classes().size());
  std::array<std::pair<float, std::size_t>, kNeighborCount> nearest;  // a distance and an age
  nearest.fill({std::numeric_limits<float>::infinity(), 0});
  for (std::size_t i = 0, age = 0, slot = next_slot_; i < kLengths.size(); ++i) {
    for (const std::size_t end = std::min(kLengths[i], labels_.size()); age < end; ++age) {
      slot = (slot == 0 ? points_.size() : slot) - 1;
      if (distances[slot] >= nearest.back().first) continue;
      nearest.back() = {distances[slot], age};
      for (std::size_t at = nearest.size() - 1; at > 0 && nearest[at] < nearest[at - 1]; --at)
        std::swap(nearest[at], nearest[at - 1]);
    }
    for (const auto& [distance, own_age] : nearest)
      votes[i][labels_[own_age]] +=
          std::pow((nearest[0].first + kDistanceOffset) / (distance + kDistanceOffset), 2);
    Normalize(votes[i]);
  }
  return votes;
}

std::vector<double> NeighborMemory::Vote(std::uint64_t hash, const Table& table, std::size_t index,
                                         std::size_t delay) {
  Matrix<float> distances(1, points_.padded());
  simd::SquaredDistances(simd::RowPoints(Encode(table, index)).Range(0, 1), points_, distances);
  const Matrix<double> votes = VoteByLength(distances[0]);

  // Ties are broken by name, because the order of the codes can change across a checkpoint.
  const auto winner = [&](std::span<const double> shares) {
    std::size_t best = 0;
    for (std::size_t c = 1; c < shares.size(); ++c) {
      if (std::tie(shares[c], classes()[best]) > std::tie(shares[best], classes()[c])) best = c;
    }
    return ShortHash(classes()[best]);
  };
  Guess guess{static_cast<std::int32_t>(hash)};
  std::vector<double> joint(classes().size());
  auto weights = Map(Iota(kLengths.size()),
                     [&](std::size_t i) { return std::exp(-errors_[i] / kMemoryErrorScale); });
  Normalize(weights);
  for (std::size_t i = 0; i < kLengths.size(); ++i) {
    guess[i + 1] = winner(votes[i]);
    for (std::size_t c = 0; c < joint.size(); ++c) joint[c] += weights[i] * votes[i][c];
  }
  guess.back() = winner(joint);
  guesses_.push_front(guess);
  guesses_.resize(std::min(guesses_.size(), kMaxGuesses + delay));
  return joint;
}

}  // namespace poolwise
