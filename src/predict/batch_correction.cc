#include "predict/batch_correction.h"

#include "table/builder.h"

namespace poolwise {
namespace {

Indices ColumnsOf(const PoolFit& fit, const std::vector<std::string>& classes) {
  RequireStored(fit.lessons && fit.lessons->adapter, "fit");
  const Dictionary places(classes);
  return Map(fit.lessons->classes, [&](const std::string& name) {
    RequireStored(places.Find(name) != Column::kMissing, "classes");
    return static_cast<std::size_t>(places.Find(name));
  });
}

}  // namespace

BatchCorrection::BatchCorrection(FitPtr fit, const Table& rows, const Predictions& blended,
                                 double strength)
    : fit_(std::move(fit)),
      columns_(ColumnsOf(*fit_, blended.classes)),
      correction_(*fit_->lessons->adapter, fit_->lessons->coordinates->Of(rows),
                  Select({blended.probabilities.data(), rows.rows(), blended.classes.size()}),
                  strength) {}

Probabilities BatchCorrection::Select(MatrixView<const double> probabilities) const {
  Probabilities selected(probabilities.rows(), columns_.size());
  for (std::size_t row = 0; row < selected.rows(); ++row) {
    for (std::size_t c = 0; c < columns_.size(); ++c)
      selected[row][c] = static_cast<float>(probabilities[row][columns_[c]] + 1e-12);
    Normalize(selected[row]);
  }
  return selected;
}

void BatchCorrection::Apply(const Table& rows, MatrixView<double> probabilities,
                            const Context& context) const {
  constexpr std::size_t kRowsPerTask = 256;
  context.ForBlocks(rows.rows(), kRowsPerTask, [&](std::size_t begin, std::size_t end) {
    const Probabilities corrected =
        correction_.Apply(fit_->lessons->coordinates->Of(rows.Slice(begin, end)),
                          Select(probabilities.Rows(begin, end)));
    for (std::size_t row = begin; row < end; ++row) {
      double share = 0;
      for (const std::size_t column : columns_) share += probabilities[row][column];
      const std::span<const float> own = corrected[row - begin];
      share /= Sum(own);
      for (std::size_t c = 0; c < columns_.size(); ++c)
        probabilities[row][columns_[c]] = share * own[c];
    }
  });
}

}  // namespace poolwise
