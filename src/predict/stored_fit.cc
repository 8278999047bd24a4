#include "predict/stored_fit.h"

#include "base/fail.h"

namespace poolwise {
namespace {

FitPtr Obtain(const Snapshot& snapshot, bool must_store, const Context& context) {
  Snapshot::FitSlot& slot = snapshot.fit_slot();
  const auto lock = context.Lock(slot.mutex);
  if (slot.fit && !must_store) return slot.fit;
  if (snapshot.sampled_members() < 2) return slot.fit = std::make_shared<PoolFit>();
  if (const std::optional<Record> stored = snapshot.ReadFit(context)) {
    if (!slot.fit) slot.fit = std::make_shared<PoolFit>(*stored, snapshot.schema());
    return slot.fit;
  }
  if (snapshot.Sampled().empty())
    Fail<DataError>(
        "this copy of the pool has neither its samples nor its fit, so it cannot blend.");
  if (!slot.fit) {
    // The members have already given the notices that training on their rows would repeat.
    Runtime quiet = context.runtime();
    quiet.notice = nullptr;
    quiet.progress = [&context, done = 0.0](double now) mutable {
      context.Advance(now - std::exchange(done, now));
    };
    slot.fit = std::make_shared<PoolFit>(snapshot, Context(quiet));
  }
  if (!snapshot.WriteFit(slot.fit->Save(), must_store, context) && !must_store) {
    context.Notice(
        fmt::format("fitted the pool in memory, since its file is read-only, busy or has changed; "
                    "{} stores the "
                    "fit, and spares each later run this work",
                    Spelled("`pool fit`", "`fit`", "`Fit`")));
  }
  return slot.fit;
}

}  // namespace

FitPtr FitOf(const Snapshot& snapshot, const Context& context) {
  return Obtain(snapshot, /*must_store=*/false, context);
}

FitPtr RenewFit(const Snapshot& snapshot, const Context& context) {
  return Obtain(snapshot, /*must_store=*/true, context);
}

std::string SerializeWithoutSamples(Catalog& pool, bool fitted, const Context& context) {
  return UntilUnchanged([&] {
    // Bytes that are read in one transaction show for certain whether there are any samples.
    if (!pool.HasSamples(context)) {
      std::string bytes = pool.Serialize(context);
      if (Catalog::Parse(bytes, pool.given())->HasSamples(context)) throw PoolChanged();
      return bytes;
    }
    const SnapshotPtr snapshot = pool.Current(context);
    return snapshot->SerializeWithoutSamples(
        fitted ? std::optional(FitOf(*snapshot, context)->Save()) : std::nullopt, context);
  });
}

}  // namespace poolwise
