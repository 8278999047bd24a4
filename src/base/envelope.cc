#include "base/envelope.h"

#include <array>
#include <bit>
#include <cstring>

#include "base/fail.h"

namespace poolwise {
namespace {

static_assert(std::endian::native == std::endian::little, "stored arrays are little-endian");

struct Header {
  std::array<char, 8> magic;
  std::uint64_t version;
  std::uint64_t checksum;
};

}  // namespace

std::string Seal(FileKind kind, const Record& record) {
  std::string bytes = record.Serialize();
  Header header{{}, kind.version, Hash(bytes)};
  kind.magic.copy(header.magic.data(), header.magic.size());
  return bytes.insert(0, reinterpret_cast<const char*>(&header), sizeof header);
}

Record Unseal(FileKind kind, std::string_view bytes) {
  if (!bytes.starts_with(kind.magic)) Fail<FileError>("the file is not a poolwise {}", kind.noun);
  Header header{};
  RequireStored(bytes.size() > sizeof header, "length");
  std::memcpy(&header, bytes.data(), sizeof header);
  RequireVersion(kind, header.version);
  bytes.remove_prefix(sizeof header);
  RequireStored(Hash(bytes) == header.checksum, "checksum");
  return Record::Parse(bytes);
}

void RequireVersion(FileKind kind, std::uint64_t found) {
  if (found > kind.version) {
    Fail<FileError>(
        "the {} has format version {}, and this release reads up to {}; upgrade poolwise",
        kind.noun, found, kind.version);
  }
  RequireStored(found > 0, "version");
  if (found < kind.oldest_version) {
    Fail<FileError>(
        "the {0} was written by an earlier release, and this one cannot continue it. Nothing has "
        "been changed. Start again with a new {0} and a new output file.",
        kind.noun);
  }
}

}  // namespace poolwise
