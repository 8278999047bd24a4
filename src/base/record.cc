#include "base/record.h"

#include <xxhash.h>

#include <cstring>

#include "base/fail.h"
#include "base/sequence.h"
#include "record_generated.h"

namespace poolwise {

class RecordCodec {
 public:
  using Builder = flatbuffers::FlatBufferBuilder;

  static flatbuffers::Offset<stored::Record> Write(const Record& record, Builder& builder) {
    const auto entries = Map(record.entries_, [&](const auto& entry) {
      return std::visit([&](const auto& values) { return Write(entry.first, values, builder); },
                        entry.second);
    });
    return stored::CreateRecord(builder, builder.CreateVector(entries));
  }

  // `room` bounds the copied elements: a forged buffer could point many entries at one array.
  static Record Read(const stored::Record& source, std::size_t& room) {
    const auto spend = [&](std::size_t size) {
      RequireStored(size <= room, "size");
      room -= size;
    };
    const auto text = [&](const flatbuffers::String* stored) {
      spend(stored->size() + 1);
      return stored->str();
    };
    Record record;
    for (const stored::Entry* entry : *source.entries()) {
      const auto copy = [&]<typename T>(const flatbuffers::Vector<T>* stored) {
        if (stored == nullptr) return;
        spend(stored->size());
        std::vector<T> values(stored->size());
        std::copy_n(stored->Data(), values.size() * sizeof(T),
                    reinterpret_cast<std::uint8_t*>(values.data()));
        record.Put(text(entry->name()), std::move(values));
      };
      copy(entry->bytes());
      copy(entry->integers());
      copy(entry->floats());
      copy(entry->doubles());
      if (entry->texts() != nullptr) record.Put(text(entry->name()), Map(*entry->texts(), text));
      if (entry->records() != nullptr) {
        record.Put(text(entry->name()), Map(*entry->records(), [&](const stored::Record* child) {
                     return Read(*child, room);
                   }));
      }
    }
    return record;
  }

 private:
  template <typename T>
  static flatbuffers::Offset<stored::Entry> Write(const std::string& name,
                                                  const std::vector<T>& values, Builder& builder) {
    if (builder.GetSize() + values.size() * sizeof(T) > FLATBUFFERS_MAX_BUFFER_SIZE / 16 * 15) {
      Fail<DataError>("a stored model or fingerprint is limited to 2 GB; train on fewer rows");
    }
    const auto key = builder.CreateSharedString(name);
    if constexpr (std::is_same_v<T, Record>) {
      const auto children = Map(values, [&](const Record& child) { return Write(child, builder); });
      return stored::CreateEntry(builder, key, 0, 0, 0, 0, 0, builder.CreateVector(children));
    } else if constexpr (std::is_same_v<T, std::string>) {
      return stored::CreateEntry(builder, key, 0, 0, 0, 0, builder.CreateVectorOfStrings(values));
    } else {
      const auto array = builder.CreateVector(values);
      stored::EntryBuilder entry(builder);
      entry.add_name(key);
      if constexpr (std::is_same_v<T, std::uint8_t>) entry.add_bytes(array);
      if constexpr (std::is_same_v<T, std::int32_t>) entry.add_integers(array);
      if constexpr (std::is_same_v<T, float>) entry.add_floats(array);
      if constexpr (std::is_same_v<T, double>) entry.add_doubles(array);
      return entry.Finish();
    }
  }
};

void RequireStored(bool holds, std::string_view what) {
  if (!holds) Fail<FileError>("the file is damaged (bad {}); restore it from a copy", what);
}

const Record::Values* Record::Find(std::string_view name) const {
  for (const auto& [key, values] : entries_) {
    if (key == name) return &values;
  }
  return nullptr;
}

Record& Record::PutWord(std::string name, std::uint64_t word) {
  std::vector<std::uint8_t> bytes(sizeof word);
  std::memcpy(bytes.data(), &word, sizeof word);
  return Put(std::move(name), std::move(bytes));
}

std::uint64_t Record::GetWord(std::string_view name) const {
  std::uint64_t word = 0;
  std::memcpy(&word, Get<std::uint8_t>(name, sizeof word).data(), sizeof word);
  return word;
}

std::vector<std::size_t> Record::GetIndices(std::string_view name, std::size_t bound) const {
  return Map(Get<std::int32_t>(name), [&](std::int32_t stored) {
    const auto index = static_cast<std::size_t>(stored);
    RequireStored(index < bound, name);
    return index;
  });
}

std::string Record::Serialize() const {
  flatbuffers::FlatBufferBuilder builder;
  builder.Finish(RecordCodec::Write(*this, builder));
  return {reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()};
}

Record Record::Parse(std::string_view bytes) {
  RequireStored(bytes.size() < FLATBUFFERS_MAX_BUFFER_SIZE, "size");
  constexpr unsigned kDeepest = 32;
  flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(),
                                 kDeepest, bytes.size());
  RequireStored(stored::VerifyRecordBuffer(verifier), "structure");
  std::size_t room = 4 * bytes.size();
  return RecordCodec::Read(*stored::GetRecord(bytes.data()), room);
}

std::uint64_t Hash(std::string_view bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace poolwise
