#include "table/read/row_parser.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <bit>

#include "base/fail.h"
#include "base/sequence.h"
#include "table/cells.h"
#include "table/limits.h"
#include "table/schema.h"

namespace poolwise {
namespace {

// Returns the end of the finite number that starts at `first`, or null. A run of digits too long
// for a double is none. Signs are hard to predict, so this takes them off without a branch.
[[gnu::flatten]] const char* ScanNumber(const char* first, const char* last, char decimal,
                                        double& value) {
  const std::uint64_t negative = first != last && *first == '-' ? 1 : 0;
  first += negative;
  const auto [stop, error] = fast_float::from_chars_advanced(
      first, last, value, fast_float::parse_options(fast_float::chars_format::general, decimal));
  if (error != std::errc() || *first == '-') return nullptr;
  if (!(value <= 0x1p53) && (!std::isfinite(value) || std::all_of(first, stop, IsDigit)))
    return nullptr;
  value = std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) | negative << 63U);
  return stop;
}

// A bare cell has no quotes and no padding.
bool IsBare(std::string_view cell) {
  return cell.empty() || (cell.front() != '"' && Trim(cell).size() == cell.size());
}

}  // namespace

RowParser::RowParser(const std::string& source, const TextFormat& format,
                     const ReadOptions& options, std::span<const Request> requests,
                     std::span<const ColumnType> types, std::span<const std::size_t> verbatim,
                     char decimal)
    : source_(source),
      format_(format),
      options_(options),
      requests_(requests),
      types_(types),
      verbatim_(verbatim),
      decimal_(decimal) {}

bool RowParser::Split(const Line& line, Cells& cells) const {
  const std::size_t width = format_.names.size();
  try {
    cells.Clear();
    if (line.text == format_.header) return false;
    format_.split(line.text, cells);
    if (cells.views.empty()) return false;
    // Spreadsheets pad with rows of bare delimiters, but a stream must keep its lines in step.
    if (cells.views.front().empty() && cells.Filled() == 0 && width > 1 && !options_.tolerant)
      return false;
    while (cells.views.size() > width && cells.views.back().empty()) cells.views.pop_back();
    if (cells.views.size() != width) {
      Fail<DataError>("found {}, but the table has {}. Fix the line, or name the right {}.",
                      Counted(cells.views.size(), "cell"), Counted(width, "column"),
                      Mention(&ReadOptions::delimiter));
    }
  } catch (const DataError& error) {
    Fail<DataError>("{}, line {}: {}", source_, line.number, error.message());
  }
  return true;
}

Table RowParser::Parse(std::span<const Line> lines) {
  const char delimiter = format_.layout.delimiter;
  const bool plain = format_.layout.format == "delimited" &&
                     Contains(std::string_view(",;|\t"), delimiter) && delimiter != decimal_;
  std::vector<ColumnBuilder> builders = Builders(lines.size());
  Cells cells;
  std::size_t rows = 0;
  for (const Line& line : lines) {
    cells.views.resize(types_.size());
    if (!plain || line.text == format_.header ||
        !AddPlainRow(line, std::span(builders).first(types_.size()), cells.views)) {
      for (ColumnBuilder& builder : builders) builder.Truncate(rows);
      if (!Split(line, cells)) continue;
      for (std::size_t i = 0; i < types_.size(); ++i) AddCell(line, i, cells.views[i], builders[i]);
    }
    AddVerbatim(line, cells.views, builders);
    ++rows;
  }
  return Finish(builders);
}

// Most lines hold only bare cells, and take one pass in which a number's parser finds its end.
// Gives up on any other line, perhaps after adding its first cells.
bool RowParser::AddPlainRow(const Line& line, std::span<ColumnBuilder> builders,
                            std::span<std::string_view> cells) try {
  const char delimiter = format_.layout.delimiter;
  const char decimal = decimal_;
  const char* first = line.text.data();
  const char* const last = first + line.text.size();
  if (line.text.size() < builders.size()) return false;  // it may have only delimiters
  for (std::size_t i = 0; i < builders.size(); ++i) {
    double value = 0;
    const bool number = types_[i] == ColumnType::kNumber && !requests_[i].skip;
    const char* stop = number ? ScanNumber(first, last, decimal, value) : nullptr;
    if (stop != nullptr && (stop == last || *stop == delimiter)) {
      builders[i].AddNumber(value);
    } else {
      const std::string_view rest(first, last);
      const std::string_view cell = rest.substr(0, rest.find(delimiter));
      if (!IsBare(cell)) return false;
      AddCell(line, i, cell, builders[i]);
      stop = first + cell.size();
    }
    if (!verbatim_.empty()) cells[i] = {first, stop};
    if (stop == last) return i + 1 == builders.size();
    first = stop + 1;
  }
  return false;
} catch (const DataError&) {
  return false;  // the fault may be another, such as a cell too few
}

inline void RowParser::AddCell(const Line& line, std::size_t column, std::string_view cell,
                               ColumnBuilder& builder) {
  const char* const last = cell.data() + cell.size();
  if (requests_[column].skip || IsBlank(cell) ||
      (!options_.missing.empty() && Contains(options_.missing, cell))) {
    builder.AddMissing();
  } else if (!builder.holds_numbers()) {
    if (builder.AddKnownLevel(cell)) return;
    CheckText(line, column, cell);
    builder.AddLevel(cell);
  } else if (double value = 0; ScanNumber(cell.data(), last, decimal_, value) == last) {
    builder.AddNumber(value);
  } else {
    if (!IsMissingNumber(cell)) misfits_.insert(column);
    builder.AddMissing();
  }
}

void RowParser::AddVerbatim(const Line& line, std::span<const std::string_view> cells,
                            std::span<ColumnBuilder> builders) const {
  for (std::size_t k = 0; k < verbatim_.size(); ++k) {
    ColumnBuilder& builder = builders[types_.size() + k];
    const std::string_view cell = cells[verbatim_[k]];
    if (cell.empty()) {
      builder.AddMissing();
    } else if (!builder.AddKnownLevel(cell)) {
      CheckText(line, verbatim_[k], cell);
      builder.AddLevel(cell);
    }
  }
  if (options_.all_verbatim) builders.back().AddLevel(std::to_string(line.number));
}

Table RowParser::Placeholder(const Line& line) {
  Cells cells;
  try {
    Split(line, cells);
  } catch (const DataError&) {
    cells.Clear();
  }
  cells.views.resize(types_.size());
  for (std::string_view& cell : cells.views) {
    if (cell.size() > limits::kCellBytes || !IsUtf8(cell)) cell = {};
  }
  std::vector<ColumnBuilder> builders = Builders(1);
  AddVerbatim(line, cells.views, builders);
  const Indices features = options_.schema
                               ? Locate(*options_.schema, format_.names, format_.named, source_)
                               : Iota(types_.size());
  for (const std::size_t i : features) cells.views[i] = {};
  for (std::size_t i = 0; i < types_.size(); ++i)
    AddCell(line, i, requests_[i].type == ColumnType::kCategory ? cells.views[i] : "", builders[i]);
  return Finish(builders);
}

std::vector<ColumnBuilder> RowParser::Builders(std::size_t rows) const {
  std::vector<ColumnBuilder> builders;
  builders.reserve(types_.size() + verbatim_.size());
  for (std::size_t i = 0; i < types_.size(); ++i)
    builders.emplace_back(format_.names[i], types_[i]).Reserve(rows);
  for (const std::size_t i : verbatim_)
    builders.emplace_back(format_.names[i], ColumnType::kCategory).Reserve(rows);
  if (options_.all_verbatim)
    builders.emplace_back(std::string(ReadOptions::kLineColumn), ColumnType::kCategory);
  return builders;
}

Table RowParser::Finish(std::vector<ColumnBuilder>& builders) const {
  const auto finish = [&](std::size_t first, std::size_t count) {
    return Map(Iota(count), [&](std::size_t i) { return builders[first + i].Finish(); });
  };
  return Table(finish(0, types_.size()), source_, format_.named)
      .WithVerbatim(finish(types_.size(), builders.size() - types_.size()));
}

std::string RowParser::Place(const Line& line, std::size_t column) const {
  return fmt::format("{}, line {}, column {}", source_, line.number, Quoted(format_.names[column]));
}

void RowParser::CheckText(const Line& line, std::size_t column, std::string_view cell) const {
  if (cell.size() > limits::kCellBytes) {
    Fail<DataError>("{}: the cell is over {} bytes long. Look for an unclosed quote.",
                    Place(line, column), limits::kCellBytes);
  }
  if (!IsUtf8(cell)) {
    Fail<DataError>("{}: the text is not UTF-8. Name its encoding, as in {}.", Place(line, column),
                    Mention(&ReadOptions::encoding, "latin1"));
  }
}

}  // namespace poolwise
