#include "stream/input_state.h"

#include <bit>

#include "base/fail.h"
#include "table/column_finder.h"
#include "table/column_stats.h"
#include "table/feature_choice.h"
#include "table/labels.h"
#include "table/schema.h"

namespace poolwise {
namespace {

// Folds a conformed table's rows into `digest`. The result does not depend on how the rows are
// divided into tables.
std::uint64_t Digest(std::uint64_t digest, const Table& table) {
  std::vector<std::uint64_t> hashes(table.rows());
  for (const Column& column : table.columns()) {
    for (std::size_t row = 0; row < table.rows(); ++row) {
      const bool number = column.holds_numbers();
      hashes[row] = Random(hashes[row] ^ (number ? std::bit_cast<std::uint64_t>(column.number(row))
                                                 : Hash(column.text(row))))
                        .Bits();
    }
  }
  for (const std::uint64_t hash : hashes) digest = Random(digest ^ hash).Bits();
  return digest;
}

}  // namespace

InputState::InputState(const WorkingPool& pool) {
  const std::optional<PoolInfo> info = pool.Summary();
  if (!info) return;
  labelled_ = info->task().has_value();
  label_type_ = info->label_type;
  SetSchema(info->schema);
}

InputState::InputState(const Record& record)
    : grows_(record.GetFlag("grows")),
      labelled_(record.GetFlag("labelled")),
      label_type_(record.GetEnum<LabelType>("label_type")),
      classes_(record.Get<std::string>("classes").begin(),
               record.Get<std::string>("classes").end()),
      rows_(record.GetCount("rows")),
      digest_(std::stoull(record.GetOne<std::string>("digest"))) {
  if (!record.Has("schema")) return;
  SetSchema(LoadSchema(record.GetOne<Record>("schema")));
  untyped_ = record.GetIndices("untyped", schema_->fields.size());
}

Record InputState::Save() const {
  Record record;
  record.PutCount("grows", grows_)
      .PutCount("labelled", labelled_)
      .PutCount("label_type", label_type_)
      .Put("classes", std::vector(classes_.begin(), classes_.end()))
      .PutCount("rows", rows_)
      .PutOne("digest", std::to_string(digest_));
  if (schema_) record.PutOne("schema", SaveSchema(*schema_)).PutIndices("untyped", untyped_);
  return record;
}

void InputState::SetSchema(const Schema& schema) {
  schema_ = schema;
  codec_ ? codec_->Extend(schema) : void(codec_.emplace(schema));
}

InputState::CheckedRows InputState::Check(const Dataset& data, bool learns) const {
  const Table& table = data.features;
  if (data.labels && data.labels->size() != table.rows()) {
    Fail<DataError>("there are {} but {}.", Counted(table.rows(), "row"),
                    Counted(data.labels->size(), "label"));
  }
  Schema schema = schema_.value_or(data.schema);
  bool changed = !schema_;
  if (grows_ && table.named() && table.columns().size() > schema.fields.size()) {
    const ColumnFinder known(
        Map(schema.fields, [](const Schema::Field& field) { return field.name; }));
    for (const Schema::Field& field : AssignRoles(table, {}).schema.fields) {
      const Column& column = table.columns()[field.position];
      if (known.Find(field.name) || !column.has_value()) continue;
      schema.fields.push_back({field.name, field.type, schema.source_width++, field.format});
      changed = true;
    }
  }
  if (!untyped_.empty()) {
    const Indices positions = Locate(schema, table.names(), table.named(), table.source());
    for (const std::size_t k : untyped_) {
      const Column& column = table.columns()[positions[k]];
      if (column.type() == schema.fields[k].type || !column.has_value()) continue;
      const Schema::Field field = FieldOf(AsFeature(column), 0);
      schema.fields[k].type = field.type;
      schema.fields[k].format = field.format;
      changed = true;
    }
  }
  Table features = Conform(schema, table);
  StatsOf(features);
  CheckedRows checked{std::move(features),
                      changed ? std::optional(std::move(schema)) : std::nullopt};
  for (std::size_t row = 0;
       learns && data.labels && data.task() == Task::kClassify && row < table.rows(); ++row) {
    std::string label = data.labels->text(row);
    if (!label.empty() && !classes_.contains(label)) checked.classes.insert(std::move(label));
  }
  if (!checked.classes.empty()) {
    std::vector<std::string> all(classes_.begin(), classes_.end());
    std::ranges::copy(checked.classes, std::back_inserter(all));
    RequireClasses(all, data.labels->name());
  }
  return checked;
}

void InputState::Accept(const Dataset& data, const CheckedRows& checked) {
  const std::optional<Schema>& schema = checked.schema;
  if (!schema_) {
    untyped_ = Iota(schema->fields.size());
    grows_ = schema->named && data.features.rows() == 1;
  }
  if (schema) SetSchema(*schema);
  classes_.insert(checked.classes.begin(), checked.classes.end());
  std::erase_if(untyped_, [&](std::size_t k) { return checked.features.columns()[k].has_value(); });
  if (!labelled_ && data.labels && (data.labels->has_value() || data.task() == Task::kRegress)) {
    label_type_ = data.label_type;
    labelled_ = true;
  }
}

void InputState::Count(const Table& table) {
  rows_ += table.rows();
  digest_ = Digest(digest_, table);
}

std::size_t InputState::Start(TableReader* input) {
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
