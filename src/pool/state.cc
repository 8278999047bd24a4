#include "pool/state.h"

#include <map>

#include "base/fail.h"
#include "pool/eraser.h"
#include "table/cells.h"

namespace poolwise {
namespace {

// What a pool's labels go back as, once it has a member with `classes` of the type `added`.
LabelType CommonType(LabelType pool, LabelType added, const std::vector<std::string>& classes) {
  if (classes.empty() || pool == added) return pool;
  if (pool == LabelType::kReal && added == LabelType::kInteger) return pool;
  if (pool != LabelType::kInteger || added != LabelType::kReal) return LabelType::kText;
  return std::ranges::all_of(classes, IsPlainInteger) ? pool : added;
}

}  // namespace

void NewMember::SetModel(const Model& given) {
  model = given.Serialize();
  entry.model_rows = given.summary().stored_rows;
  AddClasses(given.classes());
}

void NewMember::AddClasses(const std::vector<std::string>& classes) {
  std::ranges::copy(classes, std::back_inserter(fingerprint.output_classes));
  SortUnique(fingerprint.output_classes);
  SortNaturally(fingerprint.output_classes);
}

std::shared_ptr<const Head> RequireHead(Store& store, const Context& context) {
  std::shared_ptr<const Head> head = store.ReadHead(context);
  if (!head && !store.Exists())
    Fail<FileError>("there is no pool at {}; `pool add` makes one", store.name());
  if (!head || head->members == 0)
    Fail<DataError>("{} has no members; add one first.", store.name());
  return head;
}

Pool::State::State(const std::string& path, PoolOptions given)
    : store(std::make_shared<Store>(path)), given(std::move(given)) {
  this->given.Validate();
}

SnapshotPtr Pool::State::Current(const Context& context) {
  const std::shared_ptr<const Head> head = RequireHead(*store, context);
  const auto lock = context.Lock(mutex_);
  if (snapshot_ && &snapshot_->head() == head.get()) return snapshot_;
  Store::Listing listing = store->List(context);
  if (listing.entries.empty()) throw PoolChanged();
  return snapshot_ = std::make_shared<Snapshot>(store, std::move(listing), given, snapshot_.get(),
                                                Context(context, 0));
}

void Pool::State::Insert(std::span<const NewMember> members, const Origin& origin, bool replace,
                         const Context& context) {
  const auto same_field = [](const Schema::Field& a, const Schema::Field& b) {
    return a.name == b.name && a.type == b.type;
  };
  const auto insert = [&](Store::Transaction& transaction) {
    if (!transaction.head)
      transaction.head.emplace(origin.schema, origin.options, origin.label_type);
    Head& head = *transaction.head;
    // Another writer may have made or pinned the pool since these members were prepared.
    if (!std::ranges::equal(head.schema.fields, origin.schema.fields, same_field))
      throw PoolChanged();
    head.Resolve(origin.options);
    Eraser eraser(transaction);
    if (!origin.space.empty()) eraser.AdoptSpace(origin.space);

    std::map<const std::string*, BlobRef> overalls = {{nullptr, {}}};
    for (const NewMember& member : members) {
      if (const std::optional<Entry> old = transaction.Find(member.entry.name)) {
        if (!replace)
          Fail<DataError>("{} already has a member {}. Replace it with --replace.", store->name(),
                          Quoted(old->name));
        eraser.Erase(*old);
      }
      if (!overalls.contains(member.overall.get()))
        overalls[member.overall.get()] = transaction.Put(*member.overall);
      Entry entry = member.entry;
      entry.fingerprint = transaction.Put(member.fingerprint.Save().Serialize());
      entry.model = member.model.empty() ? BlobRef{} : transaction.Put(member.model);
      entry.overall = overalls[member.overall.get()];
      entry.rows = member.fingerprint.training_rows;
      entry.fingerprint_rows = member.fingerprint.cells.rows();
      transaction.Insert(entry);
      const std::vector<std::string>& classes = member.fingerprint.output_classes;
      if (head.members_by_class.empty()) head.label_type = origin.label_type;
      head.label_type = CommonType(head.label_type, origin.label_type, classes);
      for (const std::string& name : classes) ++head.members_by_class[name];
    }
    eraser.Finish();
  };
  store->Write(insert, context, origin.readers);
}

}  // namespace poolwise
