#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "base/record.h"

namespace poolwise {

// Equal numbers get one key. The addition turns a negative zero into zero.
inline std::uint64_t KeyOfNumber(double value) { return std::bit_cast<std::uint64_t>(value + 0.0); }

// Numbers distinct 64-bit keys in the order that they first appear. Every word of a text column is
// looked up in one, so it uses open addressing and keeps each key beside its number.
class KeyIndex {
 public:
  static constexpr std::uint32_t kAbsent = std::numeric_limits<std::uint32_t>::max();

  KeyIndex() = default;
  explicit KeyIndex(const Record& record);
  Record Save() const;

  std::size_t size() const { return size_; }
  // Returns the keys in the order of their numbers.
  std::vector<std::uint64_t> Keys() const;

  std::uint32_t Find(std::uint64_t key) const { return slots_[SlotOf(key)].number; }
  std::uint32_t Add(std::uint64_t key) {
    Slot& slot = slots_[SlotOf(key)];
    if (slot.number != kAbsent) return slot.number;
    slot = {key, size_};
    if (std::size_t{2} * ++size_ > slots_.size()) Grow();
    return size_ - 1;
  }
  // Starts to load the memory that a later call for `key` will read.
  void Prefetch(std::uint64_t key) const { __builtin_prefetch(&slots_[Home(key)]); }

 private:
  struct [[gnu::packed]] Slot {
    std::uint64_t key = 0;
    std::uint32_t number = kAbsent;
  };

  // This is Fibonacci hashing, so the keys need not be hashes themselves.
  std::size_t Home(std::uint64_t key) const { return key * 0x9E3779B97F4A7C15U >> shift_; }
  std::size_t SlotOf(std::uint64_t key) const {
    std::size_t slot = Home(key);
    while (slots_[slot].number != kAbsent && slots_[slot].key != key)
      slot = (slot + 1) & (slots_.size() - 1);
    return slot;
  }
  void Grow();

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  unsigned shift_ = 60;
  std::uint32_t size_ = 0;
};

}  // namespace poolwise
