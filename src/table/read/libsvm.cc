// LIBSVM text: a label, then index:value for each feature that is not zero. The columns are named
// "label", "f1", "f2" and so on, with "f0" first if the file counts from zero. In a large file that
// is mostly zeros, they are "label" and "features", whose cells are sparse vectors.
#include <charconv>
#include <limits>

#include "base/fail.h"
#include "base/sequence.h"
#include "table/amounts.h"
#include "table/cells.h"
#include "table/dates.h"
#include "table/limits.h"
#include "table/read/format.h"
#include "table/vectors.h"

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

bool IsLabelList(std::string_view word) {
  return IsDigit(word.back()) && word.find_first_not_of("0123456789,") == std::string_view::npos;
}

std::string_view OneLabel(std::string_view label) {
  if (!Contains(label, ',')) return label;
  Fail<DataError>("the row has several labels, {}. Give each row one, or make a file for each.",
                  Quoted(label));
}

void SplitIntoVector(std::string_view record, Cells& cells) {
  record = Trim(record.substr(0, record.find('#')));
  if (record.empty()) return;
  std::string_view label;
  for (bool first = true; !record.empty(); first = false) {
    const std::string_view word = record.substr(0, record.find_first_of(" \t"));
    if (ParseEntry(word) || (!first && !word.starts_with("qid:"))) break;
    if (first) label = OneLabel(word);
    record = Trim(record.substr(word.size()));
  }
  cells.views = {label, record.empty() ? "0:0" : record};  // An empty cell would be missing.
}

// Returns 7 for the name f7.
std::optional<std::size_t> FeatureIndex(const std::string& name) {
  const auto entry = ParseEntry(name.substr(std::min<std::size_t>(1, name.size())) + ":0");
  return entry ? std::optional(entry->index) : std::nullopt;
}

struct Extent {
  void Add(std::size_t index) {
    lowest = std::min(lowest, index);
    highest = std::max(highest, index);
    ++entries;
  }

  void Scan(Input& input) {
    constexpr std::size_t kAll = std::numeric_limits<std::size_t>::max();
    for (const Line& line : PeekLines(input, kWords, kAll, kAll)) {
      try {
        ForEachEntry(line.text, [this](Entry entry) { Add(entry.index); });
      } catch (const DataError& error) {
        Fail<DataError>("{}, line {}: {}", input.name(), line.number, error.message());
      }
      ++rows;
    }
  }

  std::size_t lowest = 1;
  std::size_t highest = 0;
  std::size_t rows = 0;
  std::size_t entries = 0;
};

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
      valid = valid && !LooksLikeDate(label) && (!Contains(label, ',') || IsLabelList(label));
    }
  } catch (const DataError&) {
    return false;
  }
  return entries && valid;
}

TextFormat OpenLibsvm(Input& input, const ReadOptions& options) {
  // Only the whole file tells how many features there are, unless a schema does.
  Extent extent;
  bool as_vectors = false;
  for (const Schema::Field& field : options.schema ? options.schema->fields : Schema().fields) {
    as_vectors = field.type == ColumnType::kVector;
    if (const auto index = FeatureIndex(field.name)) extent.Add(*index);
  }
  if (!options.schema || (options.widen && !as_vectors)) {
    extent.Scan(input);
    as_vectors = !options.schema && !options.plain_types &&
                 !FitsDense(extent.rows, extent.highest, extent.entries);
  }
  if (extent.highest >= (as_vectors ? limits::kDimension : limits::kColumns)) {
    Fail<DataError>("{}: feature {} is past the limit of {} columns.", input.name(), extent.highest,
                    as_vectors ? limits::kDimension : limits::kColumns);
  }

  TextFormat format;
  format.layout = {.format = "libsvm", .delimiter = ' ', .header = false};
  format.quoting = kWords;
  format.names = {"label"};
  format.declared = {{ColumnType::kCategory}};
  if (as_vectors) {
    format.names.push_back(options.schema ? options.schema->fields.back().name : "features");
    format.declared.push_back({ColumnType::kVector, {.first_index = extent.lowest}});
    format.split = SplitIntoVector;
    return format;
  }
  format.sparse = true;
  for (std::size_t i = extent.lowest; i <= extent.highest; ++i)
    format.names.push_back(fmt::format("f{}", i));
  format.declared.resize(format.names.size(), {ColumnType::kNumber});
  format.split = [extent](std::string_view record, Cells& cells) {
    if (Trim(record).starts_with('#')) return;
    cells.views.assign(extent.highest + 2 - extent.lowest, "0");
    cells.views.front() = OneLabel(ForEachEntry(record, [&](Entry entry) {
      // Nothing uses a feature outside the schema's.
      if (entry.index >= extent.lowest && entry.index <= extent.highest)
        cells.views[entry.index + 1 - extent.lowest] = entry.value;
    }));
  };
  return format;
}

Schema WithAllFeatures(Schema schema, const Table& table) {
  std::size_t highest = 0;
  for (const Schema::Field& field : schema.fields)
    highest = std::max(highest, FeatureIndex(field.name).value_or(limits::kColumns));
  for (const Column& column : table.columns()) {
    if (FeatureIndex(column.name()) > highest)
      schema.fields.push_back({column.name(), ColumnType::kNumber, schema.source_width++});
  }
  return schema;
}

}  // namespace poolwise
