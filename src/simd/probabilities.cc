#include "simd/probabilities.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/probabilities.cc"
#include <hwy/foreach_target.h>

#include "simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace poolwise::simd::HWY_NAMESPACE {

// A symmetric matrix of vectors, of which the lower triangle is kept.
class Triangle {
 public:
  explicit Triangle(std::size_t size) : cells_(size * (size + 1) / 2 * kLanes) {}
  float* operator()(std::size_t row, std::size_t column) {
    return cells_.data() + (row * (row + 1) / 2 + column) * kLanes;
  }

 private:
  AlignedVector<float> cells_;
};

HWY_INLINE Vector RowProduct(const float* left, const float* right, std::size_t count) {
  Vector even = All(0);
  Vector odd = even;
  for (std::size_t k = 0; k < count; ++k) {
    const Vector sum = hn::MulAdd(Read(left + k * kLanes), Read(right + k * kLanes), even);
    even = odd;
    odd = sum;
  }
  return hn::Add(even, odd);
}

// Solves system * x = 1 by Cholesky factors, keeping their reciprocal diagonal.
void SolveForOnes(std::size_t size, Triangle& system, float* x) {
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      const Vector rest = hn::Sub(Read(system(i, j)), RowProduct(system(i, 0), system(j, 0), j));
      Write(j < i ? hn::Mul(rest, Read(system(j, j)))
                  : hn::Div(All(1), hn::Sqrt(hn::Max(rest, All(1e-12F)))),
            system(i, j));
    }
    const Vector rest = hn::Sub(All(1), RowProduct(system(i, 0), x, i));
    Write(hn::Mul(rest, Read(system(i, i))), x + i * kLanes);
  }
  for (std::size_t i = size; i-- > 0;) {
    const Vector value = hn::Mul(Read(x + i * kLanes), Read(system(i, i)));
    Write(value, x + i * kLanes);
    for (std::size_t j = 0; j < i; ++j) {
      Write(hn::NegMulAdd(value, Read(system(i, j)), Read(x + j * kLanes)), x + j * kLanes);
    }
  }
}

HWY_INLINE void NormalizeColumns(std::size_t column, MatrixView<float> classes) {
  Vector total = All(0);
  for (std::size_t c = 0; c < classes.rows(); ++c) {
    total = hn::Add(total, Read(&classes[c][column]));
  }
  const Vector scale = hn::Div(All(1), total);
  for (std::size_t c = 0; c < classes.rows(); ++c) {
    Write(hn::Mul(Read(&classes[c][column]), scale), &classes[c][column]);
  }
}

// The answer minimises p'Qp with sum(p) = 1. Adding 1 to every entry of Q leaves it as it is and
// makes Q positive definite, so that it is proportional to the solution of Qp = 1.
void CouplePairs(MatrixView<const float> pairs, MatrixView<float> classes) {
  constexpr float kMin = 1e-7F;
  const std::size_t count = classes.rows();
  Triangle system(count);
  AlignedVector<float> solution(count * kLanes);
  for (std::size_t column = 0; column < classes.columns(); column += kLanes) {
    for (std::size_t c = 0; c < count; ++c) Write(All(1), system(c, c));
    for (std::size_t a = 0, pair = 0; a < count; ++a) {
      Vector own = Read(system(a, a));
      for (std::size_t b = a + 1; b < count; ++b, ++pair) {
        const Vector wins = Read(&pairs[pair][column]);
        const Vector loses = hn::Sub(All(1), wins);
        own = hn::MulAdd(loses, loses, own);
        Write(hn::MulAdd(wins, wins, Read(system(b, b))), system(b, b));
        Write(hn::NegMulAdd(wins, loses, All(1)), system(b, a));
      }
      Write(own, system(a, a));
    }
    SolveForOnes(count, system, solution.data());
    for (std::size_t c = 0; c < count; ++c) {
      Write(hn::Max(Read(&solution[c * kLanes]), All(kMin)), &classes[c][column]);
    }
    NormalizeColumns(column, classes);
  }
}

void Softmax(MatrixView<float> classes) {
  for (std::size_t column = 0; column < classes.columns(); column += kLanes) {
    Vector largest = Read(&classes[0][column]);
    for (std::size_t c = 1; c < classes.rows(); ++c) {
      largest = hn::Max(largest, Read(&classes[c][column]));
    }
    for (std::size_t c = 0; c < classes.rows(); ++c) {
      Write(Decay(hn::Sub(largest, Read(&classes[c][column]))), &classes[c][column]);
    }
    NormalizeColumns(column, classes);
  }
}

void AddRows(MatrixView<const float> table, std::span<const std::uint32_t> picks,
             MatrixView<float> sums) {
  for (std::size_t row = 0; row < sums.rows(); ++row) {
    const float* HWY_RESTRICT picked = table[picks[row]].data();
    float* HWY_RESTRICT sum = sums[row].data();
    for (std::size_t k = 0; k < sums.columns(); ++k) sum[k] += picked[k];
  }
}

void Decays(std::span<float> values) {
  for (std::size_t i = 0; i < values.size(); i += kLanes)
    Write(Decay(Read(&values[i])), &values[i]);
}

void LogWithFloor(float floor, std::span<float> values) {
  for (std::size_t i = 0; i < values.size(); i += kLanes) {
    Write(hn::Log(kFloats, hn::Add(Read(&values[i]), All(floor))), &values[i]);
  }
}

}  // namespace poolwise::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace poolwise::simd {

HWY_EXPORT(CouplePairs);
void CouplePairs(MatrixView<const float> pairs, MatrixView<float> classes) {
  HWY_DYNAMIC_DISPATCH(CouplePairs)(pairs, classes);
}

HWY_EXPORT(Softmax);
void Softmax(MatrixView<float> classes) { HWY_DYNAMIC_DISPATCH(Softmax)(classes); }

HWY_EXPORT(AddRows);
void AddRows(MatrixView<const float> table, std::span<const std::uint32_t> picks,
             MatrixView<float> sums) {
  HWY_DYNAMIC_DISPATCH(AddRows)(table, picks, sums);
}

HWY_EXPORT(Decays);
void Decays(std::span<float> values) { HWY_DYNAMIC_DISPATCH(Decays)(values); }

HWY_EXPORT(LogWithFloor);
void LogWithFloor(float floor, std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(LogWithFloor)(floor, values);
}

}  // namespace poolwise::simd
#endif
