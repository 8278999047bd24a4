#include "poolwise/batch.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "base/fail.h"
#include "table/schema.h"

namespace poolwise {

// Blocks in a file that has no name, and so goes when the process does.
class Batch::Spool {
 public:
  explicit Spool(const Table& first)
      : schema_(SchemaOf(first)), source_(first.source()), file_(nullptr, &std::fclose) {
    std::string name = (std::filesystem::temp_directory_path() / "poolwise-XXXXXX").string();
    const int descriptor = mkstemp(name.data());
    Require(descriptor >= 0 && unlink(name.c_str()) == 0);
    file_.reset(fdopen(descriptor, "w+b"));
  }

  void Add(const Table& block) {
    const std::string bytes = SaveCells(block).Serialize();
    Require(std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size() &&
            std::fflush(file_.get()) == 0);
    sizes_.push_back(bytes.size());
  }

  void ForEach(const std::function<void(const Table&)>& visit) const {
    std::string bytes;
    off_t offset = 0;
    for (const std::size_t size : sizes_) {
      bytes.resize(size);
      Require(pread(fileno(file_.get()), bytes.data(), size, offset) == std::ssize(bytes));
      offset += std::ssize(bytes);
      visit(Table(LoadCells(Record::Parse(bytes), schema_).columns(), source_, schema_.named));
    }
  }

 private:
  void Require(bool succeeded) const {
    if (succeeded) return;
    Fail<FileError>("cannot keep {} in a temporary file: {}. Set TMPDIR to a folder with room.",
                    source_, std::generic_category().message(errno));
  }

  Schema schema_;
  std::string source_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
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
  constexpr std::size_t kMostHeldCells = 4'000'000;
  while (std::optional<Table> block = reader.Next()) {
    rows_ += block->rows();
    if (held_.empty() || rows_ * block->columns().size() <= kMostHeldCells) {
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

void Batch::ForEachBlock(const std::function<void(const Table&)>& visit) const {
  for (const Table& block : held_) visit(block);
  if (spool_) spool_->ForEach(visit);
}

}  // namespace poolwise
