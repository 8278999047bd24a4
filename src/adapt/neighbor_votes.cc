#include "adapt/neighbor_votes.h"

#include <limits>

namespace poolwise {
namespace {

std::uint64_t KeyOfPoint(std::span<const float> point) {
  return Hash({reinterpret_cast<const char*>(point.data()), point.size_bytes()});
}

// A row that has no neighbour gets zeros, which favour no class.
Probabilities MeansOver(const std::vector<Indices>& neighbors, const Probabilities& probabilities) {
  Probabilities means(neighbors.size(), probabilities.columns());
  for (std::size_t row = 0; row < means.rows(); ++row) {
    const std::span<float> mean = means[row];
    for (const std::size_t other : neighbors[row])
      std::ranges::transform(mean, probabilities[other], mean.begin(), std::plus<>());
    const float share = 1 / static_cast<float>(std::max<std::size_t>(neighbors[row].size(), 1));
    for (float& value : mean) value *= share;
  }
  return means;
}

}  // namespace

NeighborVotes::NeighborVotes(Points batch, const Probabilities& guess)
    : batch_(std::move(batch)), spread_(guess) {
  // In each round a row takes this share from its neighbours, and the rest from its own guess.
  constexpr float kSpread = 0.7F;
  constexpr int kRounds = 6;
  for (std::size_t row = 0; row < batch_.rows(); ++row) {
    const std::size_t number = distinct_.Add(KeyOfPoint(batch_[row]));
    if (number == first_places_.size()) first_places_.push_back(row);
    twins_.push_back(first_places_[number]);
  }
  graph_ = Nearest(batch_, twins_);
  for (int round = 0; round < kRounds; ++round) {
    spread_ = MeansOver(graph_, spread_);
    std::ranges::transform(spread_.cells(), guess.cells(), spread_.data(),
                           [](float theirs, float own) { return own + kSpread * (theirs - own); });
  }
}

Indices NeighborVotes::Twins(const Points& points) const {
  return Map(Iota(points.rows()), [&](std::size_t row) {
    const std::uint32_t number = distinct_.Find(KeyOfPoint(points[row]));
    return number == KeyIndex::kAbsent ? batch_.rows() : first_places_[number];
  });
}

std::vector<Indices> NeighborVotes::Nearest(const Points& points, const Indices& twins) const {
  constexpr std::size_t kNeighbors = 5;
  const Matrix<float> distances = SquaredDistances(points, batch_);
  return Map(Iota(points.rows()), [&](std::size_t row) {
    const std::span<const float> own = distances[row];
    const auto distance = [&](std::size_t other) { return own[other]; };
    Indices nearest;
    nearest.reserve(kNeighbors + 1);
    float bound = std::numeric_limits<float>::infinity();
    for (std::size_t other = 0; other < own.size(); ++other) {
      if (!(own[other] < bound) || twins_[other] == twins[row]) continue;
      nearest.insert(std::ranges::upper_bound(nearest, own[other], {}, distance), other);
      if (nearest.size() > kNeighbors) nearest.pop_back();
      if (nearest.size() == kNeighbors) bound = own[nearest.back()];
    }
    return nearest;
  });
}

Probabilities NeighborVotes::Vote(const Points& points, const Indices& twins) const {
  const bool known = !Contains(twins, batch_.rows());
  return MeansOver(known ? Gather(graph_, twins) : Nearest(points, twins), spread_);
}

}  // namespace poolwise
