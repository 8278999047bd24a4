#include "predict/row_weights.h"

#include "adapt/dense.h"

namespace poolwise {

RowWeights::RowWeights(const Snapshot& snapshot, std::span<const Voter> voters,
                       const Context& context)
    : space_(snapshot.space()), weights_(Map(voters, [](const Voter& one) { return one.weight; })) {
  // An unbounded kernel's embedding is no measure of nearness.
  if (!space_.engine().bounded()) return;
  for (std::size_t k = 0; k < voters.size(); ++k) {
    const Voter& voter = voters[k];
    if (voter.class_weights.empty()) continue;
    const MemberPtr member = snapshot.member(voter.member, context);
    std::vector<double> weights = member->weights;
    for (std::size_t c = 0, row = 0; c < member->class_count(); ++c) {
      for (; row < member->class_ends[c]; ++row)
        weights[row] *= voter.class_weights[c] / member->class_shares[c];
    }
    const auto overall = std::ranges::find_if(voters, [&](const Voter& one) {
      return one.overall && snapshot.overall_id(one.member) == snapshot.overall_id(voter.member);
    });
    locals_.push_back(
        {k, member, SourceSet(member->points, weights), Cast<float>(member->points), voter.trust,
         overall == voters.end() ? k : static_cast<std::size_t>(overall - voters.begin())});
  }
  // Members that share an overall model of their own rely on it for mixed batches, as in format 1.
  const auto shares_overall = [&](const Local& local) {
    const MemberInfo& info = snapshot.info(voters[local.voter].member);
    return info.has_overall && info.sample_rows == 0;
  };
  if (locals_.size() > 1 && !std::ranges::all_of(locals_, shares_overall)) MeasureSeparations();
}

// Two members lie apart if nearly all of one's rows are nearer to its other rows than to the
// other's.
void RowWeights::MeasureSeparations() {
  constexpr std::size_t kMaxProbes = 32;
  constexpr std::size_t kMinStride = 4;
  // Members that overlap win about half of these comparisons, and by chance at most this share.
  constexpr double kOverlapping = 0.75;
  separations_ = Matrix<double>(locals_.size(), locals_.size());
  for (std::size_t i = 0; i < locals_.size(); ++i) {
    const Points& own = locals_[i].points;
    const std::size_t stride = std::max(kMinStride, DivideUp(own.rows(), kMaxProbes));
    const Points probes =
        own.Take(Where(own.rows(), [&](std::size_t row) { return row % stride == 0; }));
    const std::vector<float> near = NearestSquaredDistances(
        probes, own.Take(Where(own.rows(), [&](std::size_t row) { return row % stride != 0; })));
    for (std::size_t j = 0; j < locals_.size(); ++j) {
      if (j == i) continue;
      const std::vector<float> far = NearestSquaredDistances(probes, locals_[j].points);
      const auto wins = Where(near.size(), [&](std::size_t k) { return near[k] < far[k]; }).size();
      const double share = static_cast<double>(wins) / static_cast<double>(near.size());
      separations_[i][j] = std::max(share - kOverlapping, 0.0) / (1 - kOverlapping);
    }
  }
}

// The kernel is about as wide as the pool, so its density tells neighbouring domains apart only
// weakly. A member therefore also loses weight to one that lies apart from it and nearer to the
// row.
Matrix<double> RowWeights::Affinities(const Table& rows, const Context& context) const {
  constexpr double kSharpness = 2;  // This is the power of the ratio of squared distances.
  constexpr double kMinDistance = 1e-3;
  const Matrix<double> points = space_.Embed(rows, context);
  const TargetSet targets(points, /*separate=*/true);
  Matrix<double> affinities(locals_.size(), rows.rows());
  for (std::size_t i = 0; i < locals_.size(); ++i)
    std::ranges::copy(space_.engine().Means(locals_[i].part, targets, context),
                      affinities[i].begin());
  affinities = affinities.Transposed();
  if (Sum(separations_.cells()) == 0) return affinities;

  const Points narrow = Cast<float>(points);
  const auto nearest =
      Map(locals_, [&](const Local& one) { return NearestSquaredDistances(narrow, one.points); });
  std::vector<double> distances(locals_.size());
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    for (std::size_t i = 0; i < locals_.size(); ++i) distances[i] = nearest[i][row] + kMinDistance;
    const std::size_t best = ArgMin(distances);
    for (std::size_t i = 0; i < locals_.size(); ++i) {
      if (const double apart = separations_[best][i]; apart > 0)
        affinities[row][i] *= std::pow(distances[best] / distances[i], kSharpness * apart);
    }
  }
  return affinities;
}

Matrix<double> RowWeights::For(const Table& rows, const Context& context) const {
  constexpr std::size_t kRowsPerTask = 512;
  // A row that is further than this from every member gets the weights of the whole batch.
  constexpr double kMinAffinity = 1e-30;
  Matrix<double> weights(weights_.size(), rows.rows());
  for (std::size_t k = 0; k < weights_.size(); ++k) std::ranges::fill(weights[k], weights_[k]);
  if (locals_.size() < 2) return weights;
  context.ForBlocks(rows.rows(), kRowsPerTask, [&](std::size_t begin, std::size_t end) {
    const Matrix<double> affinities = Affinities(rows.Slice(begin, end), context);
    for (std::size_t row = begin; row < end; ++row) {
      const std::span<const double> own = affinities[row - begin];
      const double total = Sum(own);
      if (!(total > kMinAffinity)) continue;
      for (const Local& local : locals_)
        weights[local.voter][row] = weights[local.overall][row] = 0;
      for (std::size_t i = 0; i < locals_.size(); ++i) {
        weights[locals_[i].voter][row] += locals_[i].trust * own[i] / total;
        weights[locals_[i].overall][row] += (1 - locals_[i].trust) * own[i] / total;
      }
    }
  });
  return weights;
}

}  // namespace poolwise
