#include "pool/eraser.h"

#include <algorithm>

namespace poolwise {
namespace {

Fingerprint LoadFingerprint(Store::Transaction& transaction, const Entry& entry) {
  return {Record::Parse(transaction.Get(entry.fingerprint)), transaction.head->schema};
}

// The values among `candidates` that a fingerprint is known to have in one column.
ColumnValues HeldBy(const Fingerprint& fingerprint, const Survey& survey, std::size_t column,
                    const ColumnValues& candidates) {
  ColumnValues held;
  // The first release did not record the categories of a member without rows. It may have any.
  if (survey.empty()) return {.levels = candidates.levels};
  for (const auto& [level, rows] : survey[column].level_rows) {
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

Space LoadSpace(std::string_view bytes, const Head& head) {
  return {Record::Parse(bytes), head.schema, *head.options.kernel};
}

Space& Eraser::PinnedSpace() {
  const Head& head = *transaction_.head;
  if (!space_) space_ = LoadSpace(transaction_.Get(head.pinned_space), head);
  return *space_;
}

void Eraser::AdoptSpace(std::string_view bytes) {
  Head& head = *transaction_.head;
  if (head.pinned_space && head.pinned_space.hash == Hash(bytes)) return;
  if (!head.pinned_space) head.pinned_space = transaction_.Put(bytes);
  const Space theirs = LoadSpace(bytes, head);
  if (!PinnedSpace().MeasuresLike(theirs)) throw PoolChanged();
  space_->RecallLevels(theirs);
  suspects_ = space_->Values();  // The other pool may have lost the members that brought them.
}

void Eraser::Erase(const Entry& entry) {
  Head& head = *transaction_.head;
  const Fingerprint fingerprint = LoadFingerprint(transaction_, entry);
  for (const std::string& name : fingerprint.output_classes) {
    if (--head.members_by_class[name] == 0) head.members_by_class.erase(name);
  }
  if (head.pinned_space) {
    const std::vector<ColumnValues> values = PinnedSpace().Values();
    const Survey survey = fingerprint.Surveyed();
    suspects_.resize(values.size());
    for (std::size_t k = 0; k < values.size(); ++k) {
      ColumnValues held = HeldBy(fingerprint, survey, k, values[k]);
      if (!fingerprint.moments.empty()) held = values[k];  // Any of them may have been its own.
      suspects_[k].numbers.merge(held.numbers);
      suspects_[k].levels.merge(held.levels);
    }
  }
  transaction_.Delete(entry);
  transaction_.Erase(entry.fingerprint);
  transaction_.Erase(entry.model);
  transaction_.DropCaches();
  if (!entry.overall) return;
  transaction_.Erase(entry.overall);
  for (Entry& other : transaction_.Entries()) {
    if (other.overall.id != entry.overall.id) continue;
    transaction_.Delete(other);
    other.overall = {};
    transaction_.Insert(other);
  }
}

void Eraser::ForgetSuspects() {
  const auto cleared = [&] { return std::ranges::all_of(suspects_, &ColumnValues::empty); };
  Survey remaining(suspects_.size());
  bool moments = false;
  for (const Entry& entry : cleared() ? std::vector<Entry>() : transaction_.Entries()) {
    const Fingerprint fingerprint = LoadFingerprint(transaction_, entry);
    const Survey survey = fingerprint.Surveyed();
    for (std::size_t k = 0; k < suspects_.size(); ++k) {
      const ColumnValues held = HeldBy(fingerprint, survey, k, suspects_[k]);
      for (const double number : held.numbers) suspects_[k].numbers.erase(number);
      for (const std::string& level : held.levels) suspects_[k].levels.erase(level);
      if (!survey.empty()) remaining[k].Merge(survey[k]);
    }
    moments = moments || !fingerprint.moments.empty();
    if (cleared()) return;
  }
  space_->Forget(suspects_, remaining, /*keep_centers=*/moments);
}

void Eraser::Finish() {
  if (!space_) return;
  ForgetSuspects();
  BlobRef& pinned = transaction_.head->pinned_space;
  const std::string bytes = space_->Save().Serialize();
  if (Hash(bytes) == pinned.hash) return;
  transaction_.Erase(pinned);
  pinned = transaction_.Put(bytes);
}

}  // namespace poolwise
