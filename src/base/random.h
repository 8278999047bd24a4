#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <utility>

#include "base/sequence.h"

namespace poolwise {

// SplitMix64 (Steele, Lea and Flood 2014). The standard distributions differ between libraries,
// and one seed must give one model everywhere.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  // Gives each task a random stream of its own, whichever thread runs it.
  Random Fork(std::uint64_t task) const {
    return Random(Random(state_ ^ Random(task).Bits()).Bits());
  }

  std::uint64_t Bits() {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31U);
  }
  // Returns a number in [0, 1).
  double Uniform() { return static_cast<double>(Bits() >> 11U) * 0x1p-53; }
  std::size_t Below(std::size_t bound) {
    return static_cast<std::size_t>(Uniform() * static_cast<double>(bound));
  }

  double Normal() {
    const double radius = std::sqrt(-2 * std::log1p(-Uniform()));
    return radius * std::cos(2 * std::numbers::pi * Uniform());
  }
  // Draws from the gamma distribution of unit scale (Marsaglia and Tsang 2000).
  double Gamma(double shape) {
    const double factor = shape < 1 ? std::pow(Uniform(), 1 / shape) : 1;
    const double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
    for (;;) {
      const double x = Normal();
      const double v = std::pow(1 + x / (3 * std::sqrt(d)), 3);
      if (v > 0 && std::log(Uniform()) < x * x / 2 + d * (1 - v + std::log(v)))
        return factor * d * v;
    }
  }

  template <typename Range>
  void Shuffle(Range& range) {
    for (std::size_t i = range.size(); i > 1; --i) std::swap(range[i - 1], range[Below(i)]);
  }

  // Draws at most `limit` distinct indices below `count`, in rising order, by Knuth's selection
  // sampling.
  Indices Sample(std::size_t count, std::size_t limit) {
    if (count <= limit) return Iota(count);
    Indices sample;
    for (std::size_t i = 0; sample.size() < limit; ++i) {
      if (Below(count - i) < limit - sample.size()) sample.push_back(i);
    }
    return sample;
  }

 private:
  std::uint64_t state_;
};

}  // namespace poolwise
