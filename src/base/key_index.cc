#include "base/key_index.h"

#include <utility>

namespace poolwise {

// A record has no 64-bit integers, so each key is stored as two halves.
KeyIndex::KeyIndex(const Record& record) {
  const auto& halves = record.Get<std::int32_t>("halves");
  for (std::size_t i = 0; i + 1 < halves.size(); i += 2) {
    Add(std::uint64_t{static_cast<std::uint32_t>(halves[i + 1])} << 32U |
        static_cast<std::uint32_t>(halves[i]));
  }
  RequireStored(2 * size() == halves.size(), "keys");
}

Record KeyIndex::Save() const {
  std::vector<std::int32_t> halves;
  for (const std::uint64_t key : Keys())
    halves.insert(halves.end(),
                  {static_cast<std::int32_t>(key), static_cast<std::int32_t>(key >> 32U)});
  Record record;
  record.Put("halves", std::move(halves));
  return record;
}

std::vector<std::uint64_t> KeyIndex::Keys() const {
  std::vector<std::uint64_t> keys(size_);
  for (const Slot& slot : slots_) {
    if (slot.number != kAbsent) keys[slot.number] = slot.key;
  }
  return keys;
}

void KeyIndex::Grow() {
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
  --shift_;
  for (const Slot& slot : old) {
    if (slot.number != kAbsent) slots_[SlotOf(slot.key)] = slot;
  }
}

}  // namespace poolwise
