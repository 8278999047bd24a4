#include "poolwise/batch.h"

#include "base/descriptor.h"
#include "base/fail.h"
#include "poolwise/types.h"
#include "table/schema.h"

namespace poolwise {
namespace {

std::size_t BytesOf(std::span<const Column> columns) {
  std::size_t bytes = 0;
  for (const Column& column : columns) {
    bytes += sizeof(double) * column.size();
    if (column.holds_numbers()) continue;
    for (const std::string& level : column.levels()) bytes += sizeof(std::string) + level.size();
  }
  return bytes;
}

}  // namespace

// Blocks in a file that has no name, and so goes when the process does.
class Batch::Spool {
 public:
  explicit Spool(const Table& first)
      : schema_(SchemaOf(first)),
        verbatim_schema_(SchemaOf(Table(first.verbatim()))),
        source_(first.source()),
        file_(Descriptor::Temporary()) {
    Require(static_cast<bool>(file_));
  }

  void Add(const Table& block) {
    const std::string bytes =
        SaveCells(block).PutOne("verbatim", SaveCells(Table(block.verbatim()))).Serialize();
    Require(file_.Write(bytes));
    sizes_.push_back(bytes.size());
  }

  void ForEach(const std::function<void(const Table&)>& visit) const {
    std::size_t offset = 0;
    for (const std::size_t size : sizes_) {
      const std::optional<std::string> bytes = file_.ReadAt(offset, size);
      Require(bytes.has_value());
      offset += size;
      const Record record = Record::Parse(*bytes);
      visit(Table(LoadCells(record, schema_).columns(), source_, schema_.named)
                .WithVerbatim(
                    LoadCells(record.GetOne<Record>("verbatim"), verbatim_schema_).columns()));
    }
  }

 private:
  void Require(bool succeeded) const {
    if (succeeded) return;
    Fail<FileError>("cannot keep {} in a temporary file: {}. Set TMPDIR to a folder with room.",
                    source_, SystemError());
  }

  Schema schema_;
  Schema verbatim_schema_;
  std::string source_;
  Descriptor file_;
  Indices sizes_;
};

Batch::Batch(Table table, std::optional<Column> labels)
    : rows_(table.rows()), labels_(std::move(labels)) {
  if (rows_ == 0) Fail<DataError>("{} has no rows.", table.source());
  if (labels_ && labels_->size() != rows_) {
    Fail<DataError>("{} has {} but {}.", table.source(), Counted(rows_, "row"),
                    Counted(labels_->size(), "label"));
  }
  held_.push_back(std::move(table));
}

Batch::Batch(TableReader& reader) {
  constexpr std::size_t kMaxHeldBytes = 32'000'000;
  std::size_t bytes = 0;
  while (std::optional<Table> block = reader.Next()) {
    rows_ += block->rows();
    bytes += BytesOf(block->columns()) + BytesOf(block->verbatim());
    if (held_.empty() || bytes <= kMaxHeldBytes) {
      held_.push_back(std::move(*block));
      continue;
    }
    if (!spool_) spool_ = std::make_shared<Spool>(*block);
    spool_->Add(*block);
  }
}

Batch Batch::FromSummaries(std::vector<std::string> summaries) {
  Batch batch;
  for (const std::string& summary : summaries)
    batch.rows_ += Record::Parse(summary).GetCount("rows");
  if (batch.rows_ == 0) Fail<DataError>("the batch has no rows.");
  batch.summaries_ = std::move(summaries);
  return batch;
}

Batch Batch::WithKnownLabels(std::span<const std::string> classes, const Runtime& runtime) const {
  Batch batch = *this;
  if (labels_) batch.labels_ = KnownLabels(*labels_, classes, runtime);
  return batch;
}

void Batch::ForEachBlock(const std::function<void(const Table&)>& visit) const {
  for (const Table& block : held_) visit(block);
  if (spool_) spool_->ForEach(visit);
}

}  // namespace poolwise
