#include "adapt/shrinkage.h"

#include <array>
#include <cmath>

#include "base/sequence.h"

namespace poolwise {
namespace {

// The two terms are orthogonal within a batch, so each has its own least-squares slope.
Shrinkage FitWithout(std::span<const ValueBatch> batches, std::size_t skipped_fold, double usual) {
  // A domain says only once how far its level was off, so the slopes are drawn towards zero as if
  // this many more domains had needed no correction.
  constexpr double kPriorDomains = 2;
  std::array<double, 2> products{};
  std::array<double, 2> squares{};
  double domains = 0;
  for (const ValueBatch& batch : batches) {
    if (batch.fold == skipped_fold) continue;
    domains += batch.whole ? 1 : 0;
    const double mean = batch.MeanValue();
    for (std::size_t row = 0; row < batch.values.size(); ++row) {
      const std::array terms = {batch.usual - mean, mean - batch.values[row]};
      for (std::size_t k = 0; k < terms.size(); ++k) {
        const double weighted = batch.weight * batch.row_weights[row] * terms.at(k);
        products.at(k) += weighted * (batch.targets[row] - batch.values[row]);
        squares.at(k) += weighted * terms.at(k);
      }
    }
  }
  const auto slope = [&](std::size_t k) {
    return squares.at(k) > 0 ? std::clamp(products.at(k) / squares.at(k), 0.0, 1.0) * domains /
                                   (domains + kPriorDomains)
                             : 0;
  };
  return {usual, slope(0), slope(1)};
}

}  // namespace

std::optional<Shrinkage> Shrinkage::Learn(std::span<ValueBatch> batches, double usual) {
  const std::size_t folds = batches.back().fold + 1;
  const auto others =
      Map(Iota(folds), [&](std::size_t fold) { return FitWithout(batches, fold, usual); });
  std::vector corrected(std::from_range, batches);
  std::vector<double> gains(folds);
  for (ValueBatch& batch : corrected) {
    Shrinkage own = others[batch.fold];
    own.usual = batch.usual;
    const double before = batch.SquaredError();
    const double mean = batch.MeanValue();
    for (double& value : batch.values) value = own(value, mean);
    if (before > 0)
      gains[batch.fold] +=
          batch.weight * (before - batch.SquaredError()) / (before + batch.SquaredError());
  }
  if (!(Mean(gains) > StandardError(gains))) return std::nullopt;
  const Shrinkage learned = FitWithout(batches, folds, usual);
  std::ranges::move(corrected, batches.begin());
  return learned;
}

Shrinkage Shrinkage::Load(const Record& record) {
  const auto& line = record.Get<double>("line", 3);
  RequireStored(std::isfinite(Sum(line)), "shrinkage");
  return {line[0], line[1], line[2]};
}

Record Shrinkage::Save() const { return Record().Put("line", std::vector{usual, level, contrast}); }

}  // namespace poolwise
