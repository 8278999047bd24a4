#include "rank/diagnosis.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "rank/novelty.h"
#include "rank/search.h"
#include "table/schema.h"

namespace poolwise {
namespace {

struct MeanVariance {
  MeanVariance(std::span<const double> values, std::span<const double> weights)
      : mean(Dot(values, weights)) {
    for (std::size_t i = 0; i < values.size(); ++i)
      variance += weights[i] * (values[i] - mean) * (values[i] - mean);
  }
  double mean;
  double variance = 0;
};

std::vector<double> EqualWeights(std::size_t count) {
  return std::vector(count, 1 / static_cast<double>(count));
}

// To first order, a score is a mean over the batch's rows plus a mean over the member's. All
// members share the batch, so its noise is measured on the difference between two members.
struct ScoreNoise {
  ScoreNoise(const Snapshot& snapshot, const Member& member, const SourceSet& batch,
             const TargetSet& batch_targets, const Context& context) {
    if (!member.has_rows()) return;
    const KernelEngine& engine = snapshot.space().engine();
    const SourceSet own(member.points, member.weights);
    at_batch = engine.Means(own, batch_targets, context);
    std::vector<double> witness = engine.Means(own, member.targets, context);
    std::ranges::transform(witness, engine.Means(batch, member.targets, context), witness.begin(),
                           std::minus<>());
    // Herded rows follow all the training rows far better than a random sample of their number.
    const double share =
        snapshot.options().sampling == Sampling::kHerded
            ? std::sqrt(member.self.squared_weights / static_cast<double>(member.training_rows))
            : member.self.squared_weights;
    own_variance = 4 * MeanVariance(witness, member.weights).variance * share;
  }

  std::vector<double> at_batch;
  double own_variance = 0;
};

std::vector<Diagnosis::Gap> Gaps(const Snapshot& snapshot, const BatchSample& sample,
                                 std::span<const Scored> ranked, const Context& context) {
  // Two scores are tied if they differ by no more than sampling noise and rounding can explain.
  constexpr double kTiedStandardErrors = 2;
  constexpr double kScoreRounding = 1e-6;
  const SourceSet batch(sample.points);
  const TargetSet targets(sample.points);
  const auto rows = static_cast<double>(sample.batch_rows);
  const Scored& best = ranked.front();
  const ScoreNoise best_noise(snapshot, *snapshot.member(best.member, context), batch, targets,
                              context);
  std::vector<Diagnosis::Gap> gaps(ranked.size());
  context.ForSteps(ranked.size() - 1, [&](std::size_t k, const Context& step) {
    const Scored& other = ranked[k + 1];
    double variance = 0;
    if (best.accuracy && other.accuracy) {
      variance = (*best.accuracy * best.score() + *other.accuracy * other.score()) / rows;
    } else if (ScoreNoise noise(snapshot, *snapshot.member(other.member, step), batch, targets,
                                step);
               !noise.at_batch.empty() && !best_noise.at_batch.empty()) {
      std::ranges::transform(noise.at_batch, best_noise.at_batch, noise.at_batch.begin(),
                             std::minus<>());
      variance = 4 * MeanVariance(noise.at_batch, EqualWeights(batch.size())).variance / rows +
                 noise.own_variance + best_noise.own_variance;
    }
    const double gap = other.score() - best.score();
    gaps[k + 1] = {gap, std::sqrt(variance),
                   gap <= kTiedStandardErrors * std::sqrt(variance) + kScoreRounding};
  });
  gaps.front().tied = std::ranges::any_of(gaps, &Diagnosis::Gap::tied);
  return gaps;
}

std::vector<double> ColumnOf(const Matrix<double>& points, std::size_t column, double factor) {
  return Map(Iota(points.rows()), [&](std::size_t row) { return points[row][column] * factor; });
}

// A category that only a few stored rows have could point to them, so a report does not name it.
std::string NameForReport(const ColumnStats& stats, const std::string& level) {
  constexpr std::size_t kMinRowsToName = 5;
  const auto rows = stats.level_rows.find(level);
  const bool common = rows != stats.level_rows.end() && rows->second >= kMinRowsToName;
  return common ? Quoted(level) : "a rare category";
}

// Names the larger of the two changes. Both means are counted from `origin`.
std::string HowNumbersDiffer(const MeanVariance& batch, const MeanVariance& stored, double origin) {
  const double shift = batch.mean - stored.mean;
  const double widening = std::sqrt(batch.variance) - std::sqrt(stored.variance);
  if (std::abs(shift) >= std::abs(widening)) {
    return fmt::format("{}: mean {:.4g} against {:.4g}", shift > 0 ? "higher" : "lower",
                       origin + batch.mean, origin + stored.mean);
  }
  return fmt::format("{}: deviation {:.4g} against {:.4g}", widening > 0 ? "wider" : "narrower",
                     std::sqrt(batch.variance), std::sqrt(stored.variance));
}

}  // namespace

// The distance is that between two normal fits, which sees a change of level and of spread.
std::vector<Diagnosis::ColumnDifference> Differences(const Snapshot& snapshot,
                                                     const BatchSample& sample,
                                                     const Member& member) {
  constexpr std::size_t kMaxColumns = 10;
  const Table cells = LoadCells(sample.cells, snapshot.schema());
  const std::vector<double> weights = EqualWeights(cells.rows());
  const Encoder& encoder = snapshot.space().encoder();
  std::vector<Diagnosis::ColumnDifference> differences;
  for (std::size_t i = 0; i < encoder.fields().size() && member.has_rows(); ++i) {
    const Encoder::Field& field = encoder.fields()[i];
    const Column& column = cells.columns()[i];
    Diagnosis::ColumnDifference largest{column.name()};
    const bool sketched = !column.holds_numbers() && column.type() != ColumnType::kCategory;
    for (std::size_t k = 0; k < field.width; ++k) {
      const double to_raw = 1 / (field.scale * field.weight);
      const double origin = encoder.style().center ? field.centers[k] : 0;
      const MeanVariance batch(ColumnOf(sample.points, field.first + k, to_raw), weights);
      const MeanVariance stored(ColumnOf(member.points, field.first + k, to_raw), member.weights);
      const double unit = encoder.style().standardize
                              ? 1 / field.scale
                              : std::sqrt((batch.variance + stored.variance) / 2) + 1e-300;
      const double shift = (batch.mean - stored.mean) / unit;
      const double widening = (std::sqrt(batch.variance) - std::sqrt(stored.variance)) / unit;
      if (sketched) {
        largest.distance = std::hypot(largest.distance, shift);
        largest.description = column.type() == ColumnType::kText ? "other words" : "other vectors";
        continue;
      }
      const bool number = column.holds_numbers();
      const double distance = number ? std::hypot(shift, widening) : std::abs(shift);
      if (distance <= largest.distance) continue;
      largest.distance = distance;
      if (number) {
        largest.shift = shift;
        largest.deviation = std::sqrt(batch.variance) / unit;
        largest.usual_deviation = std::sqrt(stored.variance) / unit;
        largest.description = HowNumbersDiffer(batch, stored, origin);
        continue;
      }
      largest.description = fmt::format(
          "{} is {:.0f}% of the batch and {:.0f}% of the model's rows",
          NameForReport(snapshot.space().stats()[i], field.levels.levels()[k]),
          std::abs(100 * (origin + batch.mean)), std::abs(100 * (origin + stored.mean)));
    }
    if (largest.distance > 0) differences.push_back(std::move(largest));
  }
  std::ranges::stable_sort(differences, std::greater<>(), &Diagnosis::ColumnDifference::distance);
  differences.resize(std::min(differences.size(), kMaxColumns));
  return differences;
}

Novelty FindNovelty(const Snapshot& snapshot, const BatchSample& sample, Indices nearest,
                    const Context& context) {
  // If no more of the rows than this are novel, a search for further members is not worth its time.
  constexpr double kMaxShareWithoutSearch = 0.25;
  const auto extend = [&](const Indices& more) {
    std::ranges::copy_if(more, std::back_inserter(nearest),
                         [&](std::size_t i) { return !Contains(nearest, i); });
  };
  if (snapshot.size() <= LandmarkIndex::kMaxScannedMembers) extend(Iota(snapshot.size()));
  Novelty novelty = CheckNovelty(snapshot, sample, nearest, context);
  if (nearest.size() == snapshot.size() || novelty.novel_share <= kMaxShareWithoutSearch)
    return novelty;
  const Batch batch(LoadCells(sample.cells, snapshot.schema()));
  EncodingTally ignored;
  extend(Shortlist(Query(snapshot, batch, ignored, context), Iota(snapshot.size()),
                   Context(context, 0)));
  return CheckNovelty(snapshot, sample, nearest, context);
}

Diagnosis Diagnose(const Snapshot& snapshot, const BatchSample& sample,
                   std::span<const Scored> ranked, Novelty novelty, const Context& context) {
  return {Gaps(snapshot, sample, ranked, context), std::move(novelty),
          Differences(snapshot, sample, *snapshot.member(ranked.front().member, context))};
}

}  // namespace poolwise
