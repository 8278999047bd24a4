// LIBSVM text: a label, then index:value for each feature that is not zero. The columns are named
// "label", "f1", "f2" and so on, with "f0" first if the file counts from zero.
#include <charconv>
#include <limits>

#include "base/fail.h"
#include "base/sequence.h"
#include "table/limits.h"
#include "table/read/format.h"

namespace poolwise {
namespace {

constexpr Quoting kWords{' ', true};

struct Entry {
  std::size_t index;
  std::string_view value;
};

std::optional<Entry> ParseEntry(std::string_view word) {
  std::size_t index = 0;
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), index);
  word.remove_prefix(stop - word.data());
  if (error != std::errc() || word.size() < 2 || word.front() != ':') return std::nullopt;
  return Entry{index, word.substr(1)};
}

// Returns the label, which a row may lack, and gives each entry to `visit`.
template <typename Visitor>
std::string_view ForEachEntry(std::string_view record, Visitor visit) {
  std::string_view rest = Trim(record.substr(0, record.find('#')));
  std::string_view label;
  for (bool first = true; !rest.empty(); first = false) {
    const std::string_view word = rest.substr(0, rest.find_first_of(" \t"));
    rest = Trim(rest.substr(word.size()));
    if (const auto entry = ParseEntry(word)) {
      visit(*entry);
    } else if (first) {
      label = word;
    } else if (!word.starts_with("qid:")) {
      Fail<DataError>("expected index:value, found {}.", Quoted(word));
    }
  }
  return label;
}

}  // namespace

bool IsLibsvm(std::string_view head) {
  std::vector<Line> lines;
  std::size_t number = 1;
  SplitLines(head, head.size() < kHeadBytes, kWords, 10, number, lines);
  bool entries = false;
  bool valid = true;
  try {
    for (const Line& line : lines) {
      const std::string_view label = ForEachEntry(line.text, [&](Entry entry) {
        entries = true;
        valid = valid && (ParseNumber(entry.value) || IsMissingNumber(entry.value));
      });
      valid = valid && !Contains(label, ',') && !LooksLikeDate(label);
    }
  } catch (const DataError&) {
    return false;
  }
  return entries && valid;
}

TextFormat OpenLibsvm(Input& input, const ReadOptions& options) {
  // Only the whole file tells how many features there are, unless a schema does.
  std::size_t lowest = 1;
  std::size_t highest = 0;
  const auto note = [&](Entry entry) {
    if (entry.index >= limits::kColumns) {
      Fail<DataError>("feature {} is past the limit of {} columns.", entry.index, limits::kColumns);
    }
    lowest = std::min(lowest, entry.index);
    highest = std::max(highest, entry.index);
  };
  if (options.schema) {
    for (const Schema::Field& field : options.schema->fields) {
      const std::string word =
          field.name.substr(std::min<std::size_t>(1, field.name.size())) + ":0";
      if (const auto entry = ParseEntry(word)) note(*entry);
    }
  } else {
    constexpr std::size_t kAll = std::numeric_limits<std::size_t>::max();
    for (const Line& line : PeekLines(input, kWords, kAll, kAll)) {
      try {
        ForEachEntry(line.text, note);
      } catch (const DataError& error) {
        Fail<DataError>("{}, line {}: {}", input.name(), line.number, error.message());
      }
    }
  }

  TextFormat format;
  format.layout = {.format = "libsvm", .delimiter = ' ', .header = false};
  format.quoting = kWords;
  format.sparse = true;
  format.names = {"label"};
  for (std::size_t i = lowest; i <= highest; ++i) format.names.push_back(fmt::format("f{}", i));
  format.declared_types.assign(format.names.size(), ColumnType::kNumber);
  format.declared_types.front() = ColumnType::kCategory;
  format.split = [lowest, highest](std::string_view record, Cells& cells) {
    if (Trim(record).starts_with('#')) return;
    cells.views.assign(highest + 2 - lowest, "0");
    cells.views.front() = ForEachEntry(record, [&](Entry entry) {
      if (entry.index < lowest || entry.index > highest) return;  // a column that nothing uses
      cells.views[entry.index + 1 - lowest] = entry.value;
    });
  };
  return format;
}

}  // namespace poolwise
