// Small operations on sequences that the standard library leaves out.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <numeric>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace poolwise {

using Indices = std::vector<std::size_t>;

constexpr std::size_t DivideUp(std::size_t count, std::size_t step) {
  return (count + step - 1) / step;
}
constexpr std::size_t RoundUp(std::size_t count, std::size_t step) {
  return DivideUp(count, step) * step;
}

// Returns 0, 1, ..., count - 1.
inline Indices Iota(std::size_t count) {
  Indices indices(count);
  std::iota(indices.begin(), indices.end(), std::size_t{0});
  return indices;
}

// Returns the indices below `count` that satisfy `keep`.
template <typename Predicate>
Indices Where(std::size_t count, Predicate keep) {
  Indices indices;
  for (std::size_t i = 0; i < count; ++i) {
    if (keep(i)) indices.push_back(i);
  }
  return indices;
}

// Returns the indices below `count` in the order of rising `key`. Ties keep their order.
template <typename Key>
Indices OrderBy(std::size_t count, Key key) {
  Indices order = Iota(count);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return key(a) < key(b); });
  return order;
}

template <typename Range, typename Function>
auto Map(const Range& range, Function function) {
  std::vector<std::decay_t<decltype(function(*std::begin(range)))>> results;
  results.reserve(std::size(range));
  for (const auto& item : range) results.push_back(function(item));
  return results;
}

template <typename Range>
auto Gather(const Range& range, std::span<const std::size_t> indices) {
  return Map(indices, [&](std::size_t i) { return range[i]; });
}

template <typename Range>
double Sum(const Range& range) {
  return std::accumulate(std::begin(range), std::end(range), 0.0);
}

template <typename Left, typename Right>
double Dot(const Left& left, const Right& right) {
  return std::inner_product(std::begin(left), std::end(left), std::begin(right), 0.0);
}

template <typename Range>
double Mean(const Range& range) {
  return Sum(range) / static_cast<double>(std::size(range));
}

// Returns the standard error of the mean, which is NaN for fewer than two values.
inline double StandardError(std::span<const double> values) {
  const auto gaps = Map(values, [mean = Mean(values)](double value) { return value - mean; });
  const auto count = static_cast<double>(values.size());
  return std::sqrt(Dot(gaps, gaps) / (count - 1) / count);
}

// Scales a range with a positive sum so that it sums to 1.
template <typename Range>
void Normalize(Range&& range) {  // NOLINT(cppcoreguidelines-missing-std-forward): takes spans too
  const double total = Sum(range);
  for (auto& value : range) value /= total;
}

// Returns one entry of the softmax of `logits`.
inline float SoftmaxAt(std::span<const float> logits, std::size_t index) {
  float sum = 0;
  for (const float logit : logits) sum += std::exp(logit - logits[index]);
  return 1 / sum;
}

template <typename Range>
std::size_t ArgMax(const Range& range) {
  return std::max_element(std::begin(range), std::end(range)) - std::begin(range);
}

template <typename Range>
std::size_t ArgMin(const Range& range) {
  return std::min_element(std::begin(range), std::end(range)) - std::begin(range);
}

// Returns the position of `value`, or the range's size if it is absent.
template <typename Range, typename Value>
std::size_t IndexOf(const Range& range, const Value& value) {
  return std::find(std::begin(range), std::end(range), value) - std::begin(range);
}

template <typename Range, typename Value>
bool Contains(const Range& range, const Value& value) {
  return IndexOf(range, value) < std::size(range);
}

template <typename T>
void SortUnique(std::vector<T>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

// Returns the element nearest to the quantile `rank`, which is from 0 to 1. It reorders `values`.
template <typename T>
T Quantile(std::vector<T>& values, double rank) {
  const double position = rank * static_cast<double>(values.size() - 1);
  const auto nth = values.begin() + static_cast<std::ptrdiff_t>(std::lround(position));
  std::nth_element(values.begin(), nth, values.end());
  return *nth;
}

}  // namespace poolwise
