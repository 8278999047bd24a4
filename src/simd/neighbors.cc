#include "simd/neighbors.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/neighbors.cc"
#include <hwy/foreach_target.h>

#include "simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace poolwise::simd::HWY_NAMESPACE {

HWY_INLINE Vector Distance(const NeighborLists& lists, std::size_t rank, std::size_t column) {
  return Read(&lists.distances[rank][column]);
}

// Zero where the list has no candidate of that rank.
HWY_INLINE Vector Weight(const NeighborLists& lists, std::size_t rank, std::size_t column) {
  if (lists.weights.rows() > 0) return Read(&lists.weights[rank][column]);
  return hn::IfThenElseZero(hn::IsFinite(Distance(lists, rank, column)), All(1));
}

// An insertion sort without branches: the candidate sinks down the list, pushing the rest along.
HWY_INLINE void Insert(Vector distance, Vector weight, std::size_t column, NeighborLists& lists) {
  const MatrixView<float> distances = lists.distances;
  const MatrixView<float> weights = lists.weights;
  const std::size_t length = distances.rows();
  if (hn::AllFalse(kFloats, hn::Lt(distance, Read(&distances[length - 1][column])))) return;
  for (std::size_t rank = 0; rank < length; ++rank) {
    const Vector held = Read(&distances[rank][column]);
    if (weights.rows() > 0) {
      const auto nearer = hn::Lt(distance, held);
      const Vector held_weight = Read(&weights[rank][column]);
      Write(hn::IfThenElse(nearer, weight, held_weight), &weights[rank][column]);
      weight = hn::IfThenElse(nearer, held_weight, weight);
    }
    Write(hn::Min(distance, held), &distances[rank][column]);
    distance = hn::Max(distance, held);
  }
}

void KeepNearest(MatrixView<const float> distances, std::span<const std::uint8_t> tie_breaks,
                 std::span<const float> weights, NeighborLists& lists) {
  const hn::RebindToUnsigned<Floats> bits;
  for (std::size_t row = 0; row < distances.rows(); ++row) {
    const Vector tie_break = hn::BitCast(kFloats, hn::Set(bits, tie_breaks[row]));
    for (std::size_t column = 0; column < distances.columns(); column += kLanes) {
      const Vector distance = hn::Max(Read(&distances[row][column]), All(1e-30F));
      const Vector coarse = hn::AndNot(hn::BitCast(kFloats, hn::Set(bits, 0xFFU)), distance);
      Insert(hn::Or(coarse, tie_break), All(weights[row]), column, lists);
    }
  }
}

void MergeNearest(const NeighborLists& source, NeighborLists& target) {
  for (std::size_t rank = 0; rank < source.distances.rows(); ++rank) {
    for (std::size_t column = 0; column < source.distances.columns(); column += kLanes) {
      Insert(Distance(source, rank, column), Weight(source, rank, column), column, target);
    }
  }
}

HWY_INLINE Vector Margin(Vector part, Vector whole) {
  return hn::Div(hn::MulSub(All(2), part, whole), hn::Max(whole, All(1e-30F)));
}

// Of two sorted lists, the k nearest are the nearer of first[i] and second[k - 1 - i] for each i.
void VoteBetween(const NeighborLists& first, const NeighborLists& second, std::size_t k,
                 std::span<float> scores) {
  for (std::size_t column = 0; column < scores.size(); column += kLanes) {
    Vector part = All(0);
    Vector whole = All(0);
    for (std::size_t i = 0; i < k; ++i) {
      const auto wins = hn::Le(Distance(first, i, column), Distance(second, k - 1 - i, column));
      const Vector weight = Weight(first, i, column);
      part = hn::Add(part, hn::IfThenElseZero(wins, weight));
      whole = hn::Add(whole, hn::IfThenElse(wins, weight, Weight(second, k - 1 - i, column)));
    }
    Write(Margin(part, whole), &scores[column]);
  }
}

void VoteWithin(const NeighborLists& part, const NeighborLists& whole, std::size_t k,
                std::span<float> scores) {
  for (std::size_t column = 0; column < scores.size(); column += kLanes) {
    Vector own = All(0);
    Vector all = All(0);
    for (std::size_t i = 0; i < k; ++i) {
      const auto within = hn::Le(Distance(part, i, column), Distance(whole, k - 1, column));
      own = hn::Add(own, hn::IfThenElseZero(within, Weight(part, i, column)));
      all = hn::Add(all, Weight(whole, i, column));
    }
    Write(Margin(hn::Min(own, all), all), &scores[column]);
  }
}

}  // namespace poolwise::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace poolwise::simd {

HWY_EXPORT(KeepNearest);
void KeepNearest(MatrixView<const float> distances, std::span<const std::uint8_t> tie_breaks,
                 std::span<const float> weights, NeighborLists& lists) {
  HWY_DYNAMIC_DISPATCH(KeepNearest)(distances, tie_breaks, weights, lists);
}

HWY_EXPORT(MergeNearest);
void MergeNearest(const NeighborLists& source, NeighborLists& target) {
  HWY_DYNAMIC_DISPATCH(MergeNearest)(source, target);
}

HWY_EXPORT(VoteBetween);
void VoteBetween(const NeighborLists& first, const NeighborLists& second, std::size_t k,
                 std::span<float> scores) {
  HWY_DYNAMIC_DISPATCH(VoteBetween)(first, second, k, scores);
}

HWY_EXPORT(VoteWithin);
void VoteWithin(const NeighborLists& part, const NeighborLists& whole, std::size_t k,
                std::span<float> scores) {
  HWY_DYNAMIC_DISPATCH(VoteWithin)(part, whole, k, scores);
}

}  // namespace poolwise::simd
#endif
