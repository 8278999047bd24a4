#include "predict/value_lessons.h"

namespace poolwise {

Lessons::OfValues LearnValues(std::span<const LeftOut> tested, double trust, const Dataset& all,
                              const TargetScale& scale, std::span<const double> usual) {
  using Kind = DrawnBatches::Kind;
  std::vector<ValueBatch> batches;
  for (std::size_t d = 0; d < tested.size(); ++d) {
    const LeftOut& domain = tested[d];
    const Matrix<float> blended = domain.Blended(trust);
    for (const auto& [kind, weight, places] : domain.drawn.batches) {
      // Rows that were picked by their targets would teach a correction that no real batch needs.
      if (kind == Kind::kSkewed) continue;
      const Indices rows = Gather(domain.rows, places);
      batches.push_back(
          {domain.fold, d, kind == Kind::kWhole, weight, usual[domain.fold],
           Map(places, [&](std::size_t i) { return scale.Restore(blended[i][LeftOut::kValue]); }),
           Map(places,
               [&](std::size_t i) { return scale.deviation * blended[i][LeftOut::kSpread]; }),
           Map(rows, [&](std::size_t row) { return all.labels->number(row); }),
           Gather(all.weights, rows)});
      Normalize(batches.back().row_weights);
    }
  }
  Lessons::OfValues lessons{.unadapted = ErrorOutlook(batches)};
  lessons.shrinkage = Shrinkage::Learn(batches, scale.mean);
  lessons.adapted = ErrorOutlook(batches);
  return lessons;
}

}  // namespace poolwise
