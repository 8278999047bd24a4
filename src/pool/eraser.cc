#include "pool/eraser.h"

#include <algorithm>

#include "base/fail.h"
#include "pool/snapshot.h"

namespace poolwise {
namespace {

Fingerprint LoadFingerprint(Store::Transaction& transaction, const MemberRecord& record) {
  return {Record::Parse(transaction.Get(record.fingerprint)), transaction.metadata->schema};
}

// Returns the values among `candidates` that a fingerprint is known to have in one column.
ColumnValues HeldBy(const Fingerprint& fingerprint, const TableStats& stats, std::size_t column,
                    const ColumnValues& candidates) {
  ColumnValues held;
  // The first release did not record the categories of a member without rows. It may have any.
  if (stats.empty()) return {.levels = candidates.levels};
  for (const auto& [level, rows] : stats[column].level_rows) {
    if (candidates.levels.contains(level)) held.levels.insert(level);
  }
  for (std::size_t row = 0; row < fingerprint.cells.rows() && !candidates.numbers.empty(); ++row) {
    const Column& cells = fingerprint.cells.columns()[column];
    if (!cells.missing(row) && candidates.numbers.contains(cells.number(row)))
      held.numbers.insert(cells.number(row));
  }
  return held;
}

}  // namespace

Space LoadSpace(std::string_view bytes, const Metadata& metadata) {
  return {Record::Parse(bytes), metadata.schema, *metadata.options.kernel};
}

void RequireVisible(const Space& space, const TableStats& member, const Schema& schema) {
  for (std::size_t k = 0; k < member.size(); ++k) {
    if (!space.Overlooks(k, member[k])) continue;
    Fail<DataError>(
        "column {} had one value when the pool was pinned, and now has others. A pool with members "
        "that hold no rows must stay pinned, so it cannot learn to see them. Add all the domains "
        "to a new pool at once, or leave that column out.",
        Quoted(schema.fields[k].name));
  }
}

Space& Eraser::PinnedSpace() {
  const Metadata& metadata = *transaction_.metadata;
  if (!space_) space_ = LoadSpace(transaction_.Get(metadata.pinned_space), metadata);
  return *space_;
}

void Eraser::AdoptSpace(std::string_view bytes) {
  Metadata& metadata = *transaction_.metadata;
  if (metadata.pinned_space && metadata.pinned_space.hash == Hash(bytes)) return;
  if (!metadata.pinned_space) metadata.pinned_space = transaction_.Put(bytes);
  const Space theirs = LoadSpace(bytes, metadata);
  if (!PinnedSpace().MeasuresLike(theirs)) throw PoolChanged();
  space_->RestoreLevels(theirs);
  suspects_ = space_->Values();  // The other pool may have lost the members that brought them.
}

void Eraser::Admit(const Fingerprint& fingerprint) {
  if (!transaction_.metadata->pinned_space || !fingerprint.moments.empty()) return;
  const TableStats stats = fingerprint.Stats();
  Space& space = PinnedSpace();
  space.ReuseForgotten(stats);
  Space wider = space;
  if (!wider.Extend(stats)) return;
  const auto holds_moments = [](const MemberRecord& one) { return one.fingerprint_rows == 0; };
  if (std::ranges::any_of(transaction_.Members(), holds_moments)) {
    RequireVisible(space, stats, transaction_.metadata->schema);
  } else {
    space = std::move(wider);
  }
}

void Eraser::Erase(const MemberRecord& record) {
  Metadata& metadata = *transaction_.metadata;
  const Fingerprint fingerprint = LoadFingerprint(transaction_, record);
  for (const std::string& name : fingerprint.output_classes) {
    if (--metadata.members_by_class[name] == 0) metadata.members_by_class.erase(name);
  }
  if (metadata.pinned_space) {
    const std::vector<ColumnValues> values = PinnedSpace().Values();
    const TableStats stats = fingerprint.Stats();
    suspects_.resize(values.size());
    for (std::size_t k = 0; k < values.size(); ++k) {
      ColumnValues held = HeldBy(fingerprint, stats, k, values[k]);
      if (!fingerprint.moments.empty()) held = values[k];  // Any of them may have been its own.
      suspects_[k].numbers.merge(held.numbers);
      suspects_[k].levels.merge(held.levels);
    }
  }
  transaction_.Delete(record);
  transaction_.Erase(record.fingerprint);
  transaction_.Erase(record.model);
  transaction_.Erase(record.sample);
  transaction_.DropCaches(record.sample_rows > 0 ? "" : Snapshot::kFitCache);
  orphans_.erase(record.name);
  if (!record.overall) return;
  transaction_.Erase(record.overall);
  for (MemberRecord& other : transaction_.Members()) {
    if (other.overall.id != record.overall.id) continue;
    transaction_.Delete(other);
    other.overall = {};
    orphans_.insert(other.name);
    transaction_.Insert(other);
  }
}

void Eraser::ForgetSuspects() {
  const auto cleared = [&] { return std::ranges::all_of(suspects_, &ColumnValues::empty); };
  if (cleared()) return;
  TableStats remaining(suspects_.size());
  bool moments = false;
  for (const MemberRecord& record : transaction_.Members()) {
    const Fingerprint fingerprint = LoadFingerprint(transaction_, record);
    const TableStats stats = fingerprint.Stats();
    for (std::size_t k = 0; k < suspects_.size(); ++k) {
      const ColumnValues held = HeldBy(fingerprint, stats, k, suspects_[k]);
      for (const double number : held.numbers) suspects_[k].numbers.erase(number);
      for (const std::string& level : held.levels) suspects_[k].levels.erase(level);
      if (!stats.empty()) remaining[k].Merge(stats[k]);
    }
    moments = moments || !fingerprint.moments.empty();
    if (cleared()) return;
  }
  space_->Forget(suspects_, remaining, /*keep_centers=*/moments);
}

std::size_t Eraser::Finish() {
  if (space_) StoreSpace();
  return orphans_.size();
}

void Eraser::StoreSpace() {
  ForgetSuspects();
  BlobRef& pinned = transaction_.metadata->pinned_space;
  const std::string bytes = space_->Save().Serialize();
  if (Hash(bytes) == pinned.hash) return;
  transaction_.Erase(pinned);
  pinned = transaction_.Put(bytes);
}

}  // namespace poolwise
