#include "mmd/moments.h"

#include <cmath>

#include "simd/kernel_sums.h"

namespace poolwise {

double Moments::Terms(const KernelEngine& engine, std::size_t dimension) {
  return Monomials::Count(dimension, engine.kernel().degree);
}

// (x.y + c)^p is the sum over a of p! c^(p - |a|) / ((p - |a|)! a!) x^a y^a. Each side takes the
// root of that coefficient.
Moments::Moments(const KernelEngine& engine, std::size_t dimension)
    : engine_(engine), monomials_(dimension, engine.kernel().degree) {
  const double degree = engine.kernel().degree;
  scales_ = Map(Iota(monomials_.size()), [&](std::size_t term) {
    const double rest = degree - static_cast<double>(monomials_.degree(term));
    return std::sqrt(std::tgamma(degree + 1) / std::tgamma(rest + 1) / monomials_.factorial(term) *
                     std::pow(engine.kernel().offset, rest));
  });
}

std::vector<double> Moments::Of(const SourceSet& set, const Context& context) const {
  std::vector<double> moments = SumOverPoints(
      set.size(), size(), size(), context, [&](std::size_t i, auto scratch, auto sums) {
        monomials_.Add(set.points[i], set.weight(i), scratch, sums);
      });
  std::ranges::transform(moments, scales_, moments.begin(), std::multiplies<>());
  return moments;
}

SelfTerm Moments::Self(const SourceSet& set, std::span<const double> moments) const {
  SelfTerm self = engine_.Diagonal(set);
  self.biased = simd::ExactDot(moments, moments);
  return self;
}

std::vector<double> SumOverPoints(
    std::size_t count, std::size_t scratch_size, std::size_t size, const Context& context,
    const std::function<void(std::size_t, std::span<double>, std::span<double>)>& add) {
  const std::size_t shares = count < 512 ? 1 : 8;
  Matrix<double> parts(shares, size);
  context.ForWork(shares, static_cast<double>(8 * count * size), [&](std::size_t share) {
    std::vector<double> scratch(scratch_size);
    for (std::size_t i = count * share / shares; i < count * (share + 1) / shares; ++i) {
      if (i % 64 == 63) context.Check();
      add(i, scratch, parts[share]);
    }
  });
  std::vector<double> sums(size);
  for (std::size_t i = 0; i < shares; ++i)
    std::ranges::transform(sums, parts[i], sums.begin(), std::plus<>());
  return sums;
}

}  // namespace poolwise
