#include "adapt/value_batch.h"

#include <cmath>

#include "base/sequence.h"

namespace poolwise {

double ValueBatch::MeanValue() const { return Mean(values); }

double ValueBatch::SquaredError() const {
  return Dot(row_weights, Map(Iota(values.size()), [&](std::size_t row) {
               return std::pow(values[row] - targets[row], 2);
             }));
}

double ValueBatch::SquaredSpread() const {
  return Dot(row_weights, Map(spreads, [](double spread) { return spread * spread; }));
}

}  // namespace poolwise
