#include "stream/intake.h"

#include <bit>
#include <cmath>

#include "base/fail.h"
#include "table/schema.h"

namespace poolwise {
namespace {

// Folds a conformed table's rows into `digest`, the same however they are cut into tables.
std::uint64_t Digest(std::uint64_t digest, const Table& table) {
  std::vector<std::uint64_t> hashes(table.rows());
  for (const Column& column : table.columns()) {
    for (std::size_t row = 0; row < table.rows(); ++row) {
      const bool number = column.type() == ColumnType::kNumber;
      hashes[row] = Random(hashes[row] ^ (number ? std::bit_cast<std::uint64_t>(column.number(row))
                                                 : Hash(column.text(row))))
                        .Bits();
    }
  }
  for (const std::uint64_t hash : hashes) digest = Random(digest ^ hash).Bits();
  return digest;
}

}  // namespace

Intake::Intake(const Library& library) : label_type_(library.label_type()) {
  if (const std::optional<Schema> schema = library.schema()) SetSchema(*schema);
}

Intake::Intake(const Record& record)
    : label_type_(record.GetCount("label_type", LabelType::kBoolean)),
      rows_(record.GetCount("rows")),
      digest_(std::stoull(record.GetOne<std::string>("digest"))) {
  if (!record.Has("schema")) return;
  SetSchema(LoadSchema(record.GetOne<Record>("schema")));
  untyped_ = record.GetIndices("untyped", schema_->fields.size());
}

Record Intake::Save() const {
  Record record;
  record.PutCount("label_type", label_type_)
      .PutCount("rows", rows_)
      .PutOne("digest", std::to_string(digest_));
  if (schema_) record.PutOne("schema", SaveSchema(*schema_)).PutIndices("untyped", untyped_);
  return record;
}

void Intake::SetSchema(const Schema& schema) {
  schema_ = schema;
  codec_.emplace(schema);
}

// A column that was empty in the first rows was taken for numbers. If it turns out to hold text,
// it changes type while there is no model yet, and after that it stays empty.
Table Intake::SettleUntyped(const Table& table, const Library& library) {
  if (untyped_.empty()) return table;
  const Indices positions = Locate(*schema_, table.names(), table.named(), table.source());
  std::vector<Column> columns = table.columns();
  for (const std::size_t k : untyped_) {
    Column& column = columns[positions[k]];
    if (column.type() == schema_->fields[k].type || column.type() == ColumnType::kNumber) continue;
    if (library.schema()) {
      column = Column::Numbers(column.name(), std::vector(table.rows(), std::nan("")));
    } else {
      schema_->fields[k].type = ColumnType::kCategory;
      codec_->Retype(*schema_);
    }
  }
  return Table(std::move(columns), table.source(), table.named());
}

Table Intake::Accept(const Dataset& data, const Library& library) {
  if (data.labels && data.labels->size() != data.features.rows()) {
    Fail<DataError>("there are {} but {}.", Counted(data.features.rows(), "row"),
                    Counted(data.labels->size(), "label"));
  }
  Table table = Conform(schema_.value_or(data.schema), SettleUntyped(data.features, library));
  const Survey survey = SurveyOf(table);
  if (!schema_) {
    SetSchema(data.schema);
    untyped_ = Iota(survey.size());
  }
  std::erase_if(untyped_, [&](std::size_t k) { return survey[k].missing < survey[k].rows; });
  if (data.labels && !library.schema()) label_type_ = data.label_type;
  return table;
}

void Intake::Count(const Table& table) {
  rows_ += table.rows();
  digest_ = Digest(digest_, table);
}

std::size_t Intake::Start(TableReader* input) {
  std::uint64_t digest = 0;
  for (std::size_t left = input != nullptr && schema_ ? rows_ : 0; left > 0;) {
    const std::optional<Table> block = input->Next();
    if (!block) break;
    const std::size_t rows = std::min(left, block->rows());
    digest = Digest(digest, Conform(*schema_, block->Slice(0, rows)));
    left -= rows;
  }
  if (digest != digest_) rows_ = digest_ = 0;
  return rows_;
}

}  // namespace poolwise
