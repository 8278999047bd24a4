#include "rank/query.h"

#include "base/fail.h"
#include "table/schema.h"

namespace poolwise {
namespace {

// The alarm and the standard errors use this many rows, so their cost does not grow with the batch.
constexpr std::size_t kSmallSampleRows = 256;
// A long batch is turned into points about this many cells at a time, to bound the memory.
constexpr std::size_t kPartCells = std::size_t{1} << 21U;

// Picks one row from each of `count` equal stretches of `total` rows, and returns the picks in
// [begin, end), counted from `begin`. A batch thus gives the same sample however it is divided.
Indices StratifiedRows(std::size_t count, std::size_t total, std::size_t begin, std::size_t end) {
  if (total <= count) return Iota(end - begin);
  Indices rows;
  for (std::size_t k = begin * count / total; k < count && k * total / count < end; ++k) {
    const std::size_t first = k * total / count;
    const std::size_t row = first + Random(k).Below((k + 1) * total / count - first);
    if (row >= begin && row < end) rows.push_back(row - begin);
  }
  return rows;
}

void AddTo(std::vector<double>& sums, std::span<const double> terms) {
  sums.resize(terms.size());
  std::ranges::transform(sums, terms, sums.begin(), std::plus<>());
}

}  // namespace

Table SpreadOfRows(const Table& table, std::size_t count) {
  return table.rows() <= count ? table
                               : table.Take(StratifiedRows(count, table.rows(), 0, table.rows()));
}

BatchSample::BatchSample(const Table& cells, Matrix<double> points, std::size_t batch_rows)
    : cells(SaveCells(cells)), points(std::move(points)), batch_rows(batch_rows) {}

BatchSample BatchSample::Of(const Snapshot& snapshot, const Table& batch, const Context& context) {
  const Table cells = SpreadOfRows(batch, kSmallSampleRows);
  return {cells, snapshot.space().Embed(cells, context), batch.rows()};
}

Query::Query(const Snapshot& snapshot, const Batch& batch, EncodingTally& tally,
             const Context& context)
    : snapshot_(snapshot), batch_(batch) {
  TableBuilder sample;
  std::size_t begin = 0;
  batch.ForEachBlock([&](const Table& block) {
    const Table table = Conform(snapshot.schema(), block);
    if (table.rows() == batch.rows() && table.rows() <= kSampleRows) {
      sample_cells_ = table;
    } else {
      sample.Append(
          table.Take(StratifiedRows(kSampleRows, batch.rows(), begin, begin + table.rows())));
    }
    begin += table.rows();
  });
  if (sample_cells_.rows() == 0)
    sample_cells_ = batch.summaries().empty() ? sample.Finish() : MergeSummaries();
  EncodingTally partial;  // Counts from a sample would mislead, so they are dropped.
  sample_points_ = snapshot.space().Embed(
      sample_cells_, sample_cells_.rows() == batch.rows() ? tally : partial, context);
  sample_ = SourceSet(sample_points_);
}

Record Query::Summarize(const Snapshot& snapshot, const Table& part, std::size_t first_row,
                        std::size_t total_rows, const Context& context) {
  if (!snapshot.all_have_rows())
    Fail<OptionError>("a batch in parts needs a pool whose members all hold rows");
  if (first_row + part.rows() > total_rows)
    Fail<OptionError>("the part runs past the batch's {} rows", total_rows);
  const Batch batch(part);
  EncodingTally ignored;
  std::vector<double> sums;
  std::vector<std::vector<double>> cross(snapshot.size());
  Query(snapshot, batch, ignored, context)
      .ForEachCross(Iota(cross.size()), context,
                    [&](std::size_t i, const Member&, auto means) { AddTo(cross[i], means); });
  for (const auto& means : cross) {
    for (const double mean : means) sums.push_back(mean * static_cast<double>(part.rows()));
  }
  const Indices sample =
      StratifiedRows(kSampleRows, total_rows, first_row, first_row + part.rows());
  Record record;
  record.PutOne("pool", snapshot.Signature())
      .PutCount("first_row", first_row)
      .PutCount("rows", part.rows())
      .PutCount("total_rows", total_rows)
      .PutIndices("class_counts", Map(cross, [](const auto& means) { return means.size(); }))
      .Put("sums", std::move(sums))
      .PutOne("sample", SaveCells(Conform(snapshot.schema(), part).Take(sample)));
  return record;
}

Table Query::MergeSummaries() {
  TableBuilder sample;
  std::size_t next_row = 0;
  for (const std::string& bytes : batch_.summaries()) {
    const Record summary = Record::Parse(bytes);
    if (summary.GetOne<std::string>("pool") != snapshot_.Signature())
      Fail<DataError>("a part was summarised by another state of the pool.");
    if (summary.GetCount("first_row") != next_row ||
        summary.GetCount("total_rows") != batch_.rows()) {
      Fail<DataError>("the summaries do not cover the batch in order.");
    }
    next_row += summary.GetCount("rows");
    sample.Append(LoadCells(summary.GetOne<Record>("sample"), snapshot_.schema()));
    std::span sums = summary.Get<double>("sums");
    const Indices counts = summary.GetIndices("class_counts", sums.size() + 1);
    RequireStored(
        counts.size() == snapshot_.size() && Sum(counts) == static_cast<double>(sums.size()),
        "summary");
    summed_cross_.resize(counts.size());
    for (std::size_t i = 0; i < counts.size(); ++i) {
      AddTo(summed_cross_[i], Map(sums.first(counts[i]), [&](double sum) {
              return sum / static_cast<double>(batch_.rows());
            }));
      sums = sums.subspan(counts[i]);
    }
  }
  return sample.Finish();
}

std::shared_ptr<const BatchSample> Query::SmallSample() const {
  if (sample_.size() <= kSmallSampleRows)
    return std::make_shared<BatchSample>(sample_cells_, sample_points_, batch_.rows());
  const Indices rows = StratifiedRows(kSmallSampleRows, sample_.size(), 0, sample_.size());
  return std::make_shared<BatchSample>(sample_cells_.Take(rows), sample_points_.Take(rows),
                                       batch_.rows());
}

const SelfTerm& Query::Self(const Context& context) const {
  if (!self_)
    self_ = snapshot_.space().engine().Self(sample_, Context(context, 0)).For(batch_.rows());
  return *self_;
}

void Query::ForEachPart(const std::function<void(const SourceSet&)>& visit,
                        const Context& context) const {
  if (!sampled()) {
    visit(sample_);
    return;
  }
  const std::size_t step = DivideUp(kPartCells, sample_points_.columns());
  batch_.ForEachBlock([&](const Table& block) {
    const Table table = Conform(snapshot_.schema(), block);
    for (std::size_t begin = 0; begin < table.rows(); begin += step) {
      const Matrix<double> points = snapshot_.space().Embed(
          table.Slice(begin, std::min(table.rows(), begin + step)), context);
      visit(SourceSet(points, 1 / static_cast<double>(batch_.rows())));
    }
  });
}

void Query::ForEachCross(std::span<const std::size_t> members, const Context& context,
                         const CrossVisitor& visit) const {
  if (!summed_cross_.empty()) {
    context.For(members.size(), [&](std::size_t k) {
      const MemberPtr member = snapshot_.member(members[k], context);
      RequireStored(summed_cross_[members[k]].size() == member->class_count(), "summary");
      visit(k, *member, summed_cross_[members[k]]);
    });
    return;
  }
  const KernelEngine& engine = snapshot_.space().engine();
  std::size_t stored_rows = 0;
  for (const std::size_t i : members) stored_rows += snapshot_.info(i).fingerprint_rows;
  std::vector<std::vector<double>> cross(members.size());
  std::size_t rows_left = batch_.rows();
  ForEachPart(
      [&](const SourceSet& part) {
        rows_left -= part.size();
        context.ForWork(
            members.size(), engine.Operations(stored_rows * part.size(), part.points.columns()),
            [&](std::size_t k) {
              const MemberPtr member = snapshot_.member(members[k], context);
              AddTo(cross[k], member->ClassMeans(engine.Means(part, member->targets, context)));
              if (rows_left == 0) visit(k, *member, cross[k]);
              context.Advance(part.scale * static_cast<double>(part.size()) /
                              static_cast<double>(members.size()));
            });
      },
      context);
}

std::vector<double> Query::SumOverParts(
    const std::function<std::vector<double>(const SourceSet&)>& term,
    const Context& context) const {
  std::vector<double> sums;
  ForEachPart([&](const SourceSet& part) { AddTo(sums, term(part)); }, context);
  return sums;
}

}  // namespace poolwise
