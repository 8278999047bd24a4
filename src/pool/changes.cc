// This file has the transactions that change a pool.
#include <map>

#include "base/fail.h"
#include "pool/catalog.h"
#include "pool/eraser.h"
#include "table/amounts.h"
#include "table/domains.h"
#include "table/schema.h"

namespace poolwise {
namespace {

// Returns the pool's label type once it has gained a member with `classes` of the type `added`.
LabelType CommonType(LabelType pool, LabelType added, const std::vector<std::string>& classes) {
  if (classes.empty() || pool == added) return pool;
  if (pool == LabelType::kReal && added == LabelType::kInteger) return pool;
  if (pool != LabelType::kInteger || added != LabelType::kReal) return LabelType::kText;
  return std::ranges::all_of(classes, IsPlainInteger) ? pool : added;
}

void Write(Store::Transaction& transaction, const NewMember& member, BlobRef overall,
           LabelType label_type) {
  transaction.Insert(
      {.name = member.info.name,
       .uri = member.info.uri,
       .fingerprint = transaction.Put(member.fingerprint.Save().Serialize()),
       .model = member.model.empty() ? BlobRef{} : transaction.Put(member.model),
       .overall = overall,
       .rows = member.fingerprint.training_rows,
       .fingerprint_rows = member.fingerprint.cells.rows(),
       .model_rows = member.info.model_rows,
       .kind = member.info.kind,
       .learned = member.info.learned,
       .sample = member.sample ? transaction.Put(member.sample->Save().Serialize()) : BlobRef{},
       .sample_rows = member.sample ? member.sample->data.features.rows() : 0});
  Metadata& metadata = *transaction.metadata;
  const std::vector<std::string>& classes = member.fingerprint.output_classes;
  const bool regresses = metadata.label_type == LabelType::kContinuous;
  if ((regresses || !metadata.members_by_class.empty()) &&
      (label_type == LabelType::kContinuous || !classes.empty()))
    RequireTask(TaskOf(metadata.label_type), TaskOf(label_type));
  if (regresses) return;
  if (metadata.members_by_class.empty()) metadata.label_type = label_type;
  metadata.label_type = CommonType(metadata.label_type, label_type, classes);
  for (const std::string& name : classes) ++metadata.members_by_class[name];
}

void NoticeOrphans(std::size_t orphans, const Context& context) {
  if (orphans == 0) return;
  context.Notice(fmt::format(
      "erased the overall model that saw the old rows. It cannot be trained again for {} with no "
      "sample, so predictions may be worse. To restore it, add them again together, with {}",
      Counted(orphans, "member"), Mention(&AddOptions::replace)));
}

// Runs a change that removes members from a pool which must exist.
void Erase(Store& store, const std::function<void(Store::Transaction&, Eraser&)>& change,
           const Context& context) {
  std::size_t orphans = 0;
  const auto erase = [&](Store::Transaction& transaction) {
    if (!transaction.metadata) throw PoolChanged();
    Eraser eraser(transaction);
    change(transaction, eraser);
    orphans = eraser.Finish();
  };
  store.Write(erase, context);
  NoticeOrphans(orphans, context);
}

}  // namespace

void NewMember::SetModel(const Model& given) {
  model = given.Serialize();
  info.model_rows = given.summary().stored_rows;
  AddClasses(given.classes());
}

void NewMember::AddClasses(const std::vector<std::string>& classes) {
  std::ranges::copy(classes, std::back_inserter(fingerprint.output_classes));
  SortUnique(fingerprint.output_classes);
  SortNaturally(fingerprint.output_classes);
}

void Catalog::Insert(std::span<const NewMember> members, const PoolSpec& spec, bool replace,
                     const Context& context) {
  std::size_t orphans = 0;
  const auto insert = [&](Store::Transaction& transaction) {
    if (!transaction.metadata)
      transaction.metadata.emplace(spec.schema, spec.options, spec.label_type);
    // Another writer may have made or pinned the pool since these members were prepared.
    Schema& schema = transaction.metadata->schema;
    if (Extends(spec.schema, schema) && !transaction.metadata->pinned_space) schema = spec.schema;
    if (!SameColumns(schema, spec.schema)) throw PoolChanged();
    Absorb(schema, spec.schema);
    transaction.metadata->Resolve(spec.options);
    transaction.metadata->settings.Update(spec.settings);
    Eraser eraser(transaction);
    if (!spec.space.empty()) eraser.AdoptSpace(spec.space);

    std::map<const std::string*, BlobRef> overalls = {{nullptr, {}}};
    for (const NewMember& member : members) {
      const std::optional<MemberRecord> old = transaction.Find(member.info.name);
      // Rows that another writer has appended meanwhile must not be lost.
      if (member.extends && *member.extends != (old ? old->sample.hash : 0)) throw PoolChanged();
      if (old && !replace && !member.extends) FailOnTakenName(name(), old->name);
      if (old) eraser.Erase(*old);
      if (!overalls.contains(member.overall.get()))
        overalls[member.overall.get()] = transaction.Put(*member.overall);
      eraser.Admit(member.fingerprint);
      Write(transaction, member, overalls[member.overall.get()], spec.label_type);
    }
    orphans = eraser.Finish();
  };
  store_->Write(insert, context, spec.readers);
  NoticeOrphans(orphans, context);
}

void RequireTask(std::optional<Task> pool, Task added) {
  if (pool.value_or(added) == added) return;
  const auto words = [](Task task) { return task == Task::kRegress ? "a number" : "classes"; };
  Fail<DataError>(
      "the pool predicts {}, so it cannot take a member that predicts {}. Start another pool for "
      "that.",
      words(*pool), words(added));
}

void FailOnTakenName(const std::string& pool, const std::string& member) {
  Fail<DataError>(
      "{} already has a member {}. Replace it with {}, or add these rows to its own with {}.", pool,
      Quoted(member), Mention(&AddOptions::replace), Mention(&AddOptions::append));
}

void Catalog::Merge(const Catalog& other, bool replace, const Context& context) {
  RequireWritable();
  UntilUnchanged([&] {
    other.RequireMembers(context);
    auto [members, spec] = other.Copy([](const std::string&) { return true; }, context);
    spec.options = OverlayUnlessFixed(given_, spec.options);
    const auto ours = store_->ReadMetadata(context);
    const Schema theirs = spec.schema;
    if (ours) spec.schema = ours->schema;
    if (ours) spec.settings = {};
    if (spec.schema.fields.size() != theirs.fields.size()) {
      Fail<DataError>("{} has {} and {} has {}; merged pools need the same ones.", other.name(),
                      Counted(theirs.fields.size(), "column"), name(), spec.schema.fields.size());
    }
    Absorb(spec.schema, theirs);
    const bool moments = std::ranges::any_of(
        members, [](const NewMember& member) { return !member.fingerprint.moments.empty(); });
    if (ours && !moments) spec.space.clear();
    if (ours && moments &&
        !(ours->pinned_space &&
          LoadSpace(store_->Get(ours->pinned_space, *ours, context), *ours)
              .MeasuresLike(Space(Record::Parse(spec.space), theirs, *spec.options.kernel)))) {
      Fail<DataError>(
          "{} has members without rows, which fit only its own scaling. Start both pools from "
          "copies of one pinned pool.",
          other.name());
    }
    const auto conform = [&, &spec = spec](Table& cells) {
      if (cells.rows() > 0)
        cells = Conform(spec.schema, Table(cells.columns(), other.name(), theirs.named));
    };
    for (NewMember& member : members) {
      conform(member.fingerprint.cells);
      if (member.sample) conform(member.sample->data.features);
    }
    Insert(members, spec, replace, context);
  });
}

void Catalog::Remove(const std::vector<std::string>& members, const Context& context) {
  RequireMembers(context);
  const auto remove = [&](Store::Transaction& transaction, Eraser& eraser) {
    for (const std::string& member : members) {
      const std::optional<MemberRecord> record = transaction.Find(member);
      if (!record) FailOnName(member);
      eraser.Erase(*record);
      std::erase(transaction.metadata->settings.order, member);
    }
  };
  Erase(*store_, remove, context);
}

void Catalog::RemoveIfLearned(const std::string& member, const Context& context) {
  const auto remove = [&](Store::Transaction& transaction, Eraser& eraser) {
    if (const auto record = transaction.Find(member); record && record->learned)
      eraser.Erase(*record);
  };
  if (Has(member, context)) Erase(*store_, remove, context);
}

void Catalog::ReplaceSchema(const Schema& schema, const Context& context) {
  const auto replace = [&](Store::Transaction& transaction, Eraser& eraser) {
    transaction.Erase(std::exchange(transaction.metadata->pinned_space, {}));
    for (const MemberRecord& record : transaction.Members()) {
      if (!record.learned) {
        Fail<DataError>(
            "a column has come, or shown its type, that the pool's member {} cannot read. Start "
            "the stream again on that pool, or on an empty one.",
            Quoted(record.name));
      }
      eraser.Erase(record);
    }
    transaction.metadata->schema = schema;
  };
  if (store_->ReadMetadata(context)) Erase(*store_, replace, context);
}

void Catalog::Configure(const PoolSettings& settings, const Context& context) {
  RequireMembers(context);
  const auto configure = [&](Store::Transaction& transaction) {
    if (!transaction.metadata) throw PoolChanged();
    CheckOrder(settings.order,
               Map(transaction.Members(), [](const auto& one) { return one.name; }));
    transaction.metadata->settings.Update(settings);
  };
  store_->Write(configure, context);
}

void Catalog::Pin(bool pinned, const Context& context) {
  UntilUnchanged([&] {
    const SnapshotPtr snapshot = Current(context);
    if (pinned == snapshot->pinned()) return;
    if (!snapshot->all_have_rows())
      Fail<DataError>("the pool must stay pinned while it has members without rows.");
    const Metadata& seen = *snapshot->listing_->metadata;
    const auto pin = [&](Store::Transaction& transaction) {
      std::optional<Metadata>& now = transaction.metadata;
      if (!now || now->next_blob != seen.next_blob || now->member_sum != seen.member_sum)
        throw PoolChanged();
      transaction.Erase(now->pinned_space);
      now->pinned_space =
          pinned ? transaction.Put(snapshot->space().Save().Serialize()) : BlobRef{};
    };
    store_->Write(pin, context);
  });
}

}  // namespace poolwise
