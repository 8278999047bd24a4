#include "pool/fingerprint.h"

#include <cmath>
#include <limits>

#include "mmd/moments.h"
#include "pool/column_profile.h"
#include "table/labels.h"
#include "table/schema.h"

namespace poolwise {
namespace {

constexpr std::size_t kUsualRows = 100;
constexpr std::size_t kRowsPerClass = 3;
// Herding is quadratic in its candidates, and gains nothing from more.
constexpr std::size_t kCandidates = 4096;
// These scales only serve to choose rows, so a sample of this size is enough.
constexpr std::size_t kScaleRows = 2048;

std::size_t WantedRows(const PoolOptions& options, std::size_t rows, std::size_t classes) {
  if (!options.fingerprint_size)
    return std::min(rows, std::max(kUsualRows, kRowsPerClass * classes));
  const double size = *options.fingerprint_size;
  return std::clamp<std::size_t>(std::lround(size < 1 ? size * static_cast<double>(rows) : size), 1,
                                 rows);
}

// Rounds the ranges outwards and drops the counts, so that the statistics give no row away.
TableStats Outline(TableStats stats) {
  constexpr double kSteps = 8;
  for (ColumnStats& column : stats) {
    for (auto& [level, rows] : column.level_rows) rows = 1;
    if (!(column.min < column.max)) continue;
    const double step = std::exp2(std::floor(std::log2((column.max - column.min) / kSteps)));
    column.min = std::floor(column.min / step) * step;
    column.max = std::ceil(column.max / step) * step;
  }
  return stats;
}

}  // namespace

Indices Herd(const KernelEngine& engine, const SourceSet& set, std::size_t count,
             const Context& context) {
  std::vector<double> wanted = engine.Means(set, set.points, Context(context, 0));
  const TargetSet targets(set.points);
  std::vector<double> covered(set.size());
  Indices picks;
  while (picks.size() < count) {
    context.Check();
    const double share = 1 / static_cast<double>(picks.size() + 1);
    std::size_t best = 0;
    for (std::size_t i = 1; i < wanted.size(); ++i) {
      if (wanted[i] - share * covered[i] > wanted[best] - share * covered[best]) best = i;
    }
    picks.push_back(best);
    wanted[best] = -std::numeric_limits<double>::infinity();
    const std::vector<double> kernel =
        engine.Means(SourceSet(set.points.Rows(best, best + 1)), targets, context);
    std::ranges::transform(covered, kernel, covered.begin(), std::plus<>());
  }
  return picks;
}

// This is Webster's method: each further row goes to the class with the largest share per row.
Indices Apportion(std::size_t total, std::size_t min_count, std::span<const double> shares,
                  const Indices& sizes) {
  Indices counts = Map(sizes, [&](std::size_t size) { return std::min(size, min_count); });
  const auto claim = [&](std::size_t c) {
    return counts[c] < sizes[c] ? shares[c] / (static_cast<double>(counts[c]) + 0.5) : -1;
  };
  const Indices classes = Iota(counts.size());
  for (auto given = static_cast<std::size_t>(Sum(counts)); given < total; ++given)
    ++counts[std::ranges::max(classes, {}, claim)];
  return counts;
}

Fingerprint::Fingerprint(const Dataset& data, const PoolOptions& options, Random random,
                         const Context& context)
    : training_rows(data.features.rows()) {
  TableStats stats = StatsOf(data.features);
  std::vector<double> row_weights = data.weights;
  row_weights.resize(training_rows, 1);
  std::vector<Indices> by_class = {Iota(training_rows)};
  const bool has_classes = data.labels && data.task() == Task::kClassify;
  if (has_classes) {
    const Factor labels(*data.labels);
    by_class = labels.RowsByValue();
    classes = output_classes = labels.values;
  }
  const std::size_t wanted = WantedRows(options, training_rows, by_class.size());
  const auto shares =
      Map(by_class, [&](const Indices& rows) { return Sum(Gather(row_weights, rows)); });
  const bool herded = options.sampling == Sampling::kHerded && wanted < training_rows;

  if (herded) {
    const Indices counts =
        Apportion(wanted, std::min(kRowsPerClass, wanted / by_class.size()), shares,
                  Map(by_class, [](const Indices& rows) { return rows.size(); }));
    const Space own(Kernel{}, *options.standardize, std::move(stats),
                    data.features.Take(random.Sample(training_rows, kScaleRows)), context, {},
                    Space::Median::kRough);
    context.ForSteps(by_class.size(), [&](std::size_t c, const Context& step) {
      Indices& rows = by_class[c];
      if (counts[c] == rows.size()) return;
      rows = Gather(rows, random.Fork(c).Sample(rows.size(), std::max(kCandidates, 2 * counts[c])));
      const Matrix<double> points = own.Embed(data.features.Take(rows), step);
      std::vector<double> candidate_weights = Gather(row_weights, rows);
      Normalize(candidate_weights);
      rows =
          Gather(rows, Herd(own.engine(), SourceSet(points, candidate_weights), counts[c], step));
      for (const std::size_t row : rows)
        row_weights[row] = 1;  // The picks already follow the weights.
    });
  } else {
    const Indices sample = random.Sample(training_rows, wanted);
    for (Indices& rows : by_class)
      std::erase_if(rows,
                    [&](std::size_t row) { return !std::ranges::binary_search(sample, row); });
  }

  Indices chosen;
  for (std::size_t c = 0; c < by_class.size(); ++c) {
    const double factor = herded ? shares[c] / Sum(Gather(row_weights, by_class[c])) : 1;
    for (const std::size_t row : by_class[c]) {
      chosen.push_back(row);
      weights.push_back(row_weights[row] * factor);
    }
    if (!by_class[c].empty()) class_ends.push_back(chosen.size());
  }
  if (has_classes)
    classes =
        Gather(classes, Where(classes.size(), [&](std::size_t c) { return !by_class[c].empty(); }));
  Normalize(weights);
  cells = data.features.Take(chosen);
  repeats = Map(data.features.columns(), RepeatShare);
}

void Fingerprint::ReplaceByMoments(const Table& rows, std::vector<double> row_weights,
                                   const Space& space, const Context& context) {
  const Matrix<double> points = space.Embed(rows, context);
  row_weights.resize(points.rows(), 1);
  Normalize(row_weights);
  const SourceSet set(points, row_weights);
  const Moments map(space.engine(), points.columns());
  moments = map.Of(set, context);
  moments_self = map.Self(set, moments);
  outline = Outline(StatsOf(rows));
  cells = {};
  repeats.clear();
  weights.clear();
  classes.clear();
  class_ends.clear();
}

Fingerprint::Fingerprint(const Record& record, const Schema& schema)
    : training_rows(record.GetCount("training_rows")),
      output_classes(record.Get<std::string>("output_classes")) {
  if (record.Has("moments")) {
    moments = record.Get<double>("moments");
    const auto& self = record.Get<double>("self", 3);
    moments_self = {self[0], self[1], self[2]};
    RequireStored(!moments.empty(), "moments");
    if (record.Has("outline"))
      outline = LoadStats(record.GetOne<Record>("outline"), schema.fields.size());
    return;
  }
  cells = LoadCells(record.GetOne<Record>("cells"), schema);
  weights = record.Get<double>("weights", cells.rows());
  if (record.Has("repeats")) repeats = record.Get<float>("repeats");
  // A pool of sparse files may have gained columns since.
  RequireStored(repeats.size() <= schema.fields.size(), "repeats");
  classes = record.Get<std::string>("classes");
  class_ends = record.GetIndices("class_ends", cells.rows() + 1);
  RequireStored(
      class_ends.size() == std::max<std::size_t>(classes.size(), 1) && class_ends.front() > 0 &&
          class_ends.back() == cells.rows() &&
          std::ranges::adjacent_find(class_ends, std::greater_equal<>()) == class_ends.end(),
      "fingerprint");
}

Record Fingerprint::Save() const {
  Record record;
  record.PutCount("training_rows", training_rows).Put("output_classes", output_classes);
  if (moments.empty()) {
    record.PutOne("cells", SaveCells(cells))
        .Put("weights", weights)
        .Put("classes", classes)
        .PutIndices("class_ends", class_ends);
    if (!repeats.empty()) record.Put("repeats", repeats);
  } else {
    record.Put("moments", moments)
        .Put("self",
             std::vector{moments_self.biased, moments_self.diagonal, moments_self.squared_weights});
    if (!outline.empty()) record.PutOne("outline", SaveStats(outline));
  }
  return record;
}

}  // namespace poolwise
