#include "learners/linear.h"

#include "simd/products.h"

namespace poolwise {

ScorerPtr LinearScorer::Assemble(const Problem& problem, const std::vector<Plane>& planes) {
  Matrix<float> all(planes.size(), problem.dimension() + 1);
  for (std::size_t i = 0; i < planes.size(); ++i) std::ranges::copy(planes[i], all[i].begin());
  return std::make_shared<LinearScorer>(std::move(all));
}

LinearScorer::LinearScorer(const Record& record, std::size_t dimension)
    : planes_(record.GetMatrix<float>("planes", record.GetCount("outputs"), dimension + 1)) {}

Matrix<float> LinearScorer::Score(const Block& block) const {
  Matrix<float> scores(outputs(), block.lanes.padded());
  simd::Affine(planes_, block.lanes, scores);
  return scores;
}

Record LinearScorer::Save() const {
  Record record = RecordOfKind("linear");
  record.PutCount("outputs", outputs()).PutMatrix("planes", planes_);
  return record;
}

}  // namespace poolwise
