// Weka's attribute-relation format, dense and sparse.
#include <charconv>

#include "base/fail.h"
#include "table/amounts.h"
#include "table/builder.h"
#include "table/cells.h"
#include "table/limits.h"
#include "table/read/format.h"

namespace poolwise {
namespace {

constexpr Quoting kValues{',', true};

struct Attribute {
  // A sparse row leaves out zeros, and for a category zero is the first declared level.
  std::string zero;
  Dictionary levels;
};

// Returns the position of the first of `letters` that is outside quotes, or else the size.
std::size_t FindUnquoted(std::string_view text, std::string_view letters) {
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool starts_value = i == 0 || Contains(std::string_view(" \t,{"), text[i - 1]);
    if (quote != 0 && text[i] == '\\') {
      ++i;
    } else if (quote != 0) {
      if (text[i] == quote) quote = 0;
    } else if (Contains(letters, text[i])) {
      return i;
    } else if (starts_value && (text[i] == '\'' || text[i] == '"')) {
      quote = text[i];
    }
  }
  return text.size();
}

// Removes a comment. A percent sign at the end of a word, as in 5%, is taken for part of it.
std::string_view WithoutComment(std::string_view line) {
  for (std::size_t at = 0; (at += FindUnquoted(line.substr(at), "%")) < line.size(); ++at) {
    const bool ends_word =
        at > 0 && IsDigit(line[at - 1]) &&
        (at + 1 == line.size() || Contains(std::string_view(",}"), line[at + 1]));
    if (!ends_word) return Trim(line.substr(0, at));
  }
  return Trim(line);
}

// Commas divide values, and so do tabs, or blanks in a row that has neither.
void SplitValues(std::string_view text, Cells& cells) {
  const std::string_view dividers = FindUnquoted(text, ",\t") < text.size() ? ",\t" : " ";
  for (std::size_t end = 0; !text.empty();
       text = Trim(text.substr(std::min(end + 1, text.size())))) {
    end = FindUnquoted(text, dividers);
    SplitCells(text.substr(0, end), kValues, cells);
    if (Trim(text.substr(end)).starts_with(',')) end = text.find(',', end);
  }
}

Attribute AddAttribute(std::string_view declaration, TextFormat& format) {
  declaration = Trim(declaration);
  const std::size_t end = FindUnquoted(declaration, " \t{");
  if (end >= declaration.size()) Fail<DataError>("the attribute has no type.");
  Cells cells;
  SplitCells(declaration.substr(0, end), {'\n', true}, cells);
  format.names.emplace_back(cells.views.front());

  const std::string_view type = Trim(declaration.substr(end));
  const std::string word = Lowercase(type);
  if (word.starts_with("numeric") || word.starts_with("real") || word.starts_with("integer")) {
    format.declared.push_back({ColumnType::kNumber});
    return {"0"};
  }
  if (word.starts_with("string") || word.starts_with("date")) {
    // The cells show what these are. A date's pattern also says whether its day comes first.
    const std::string_view pattern = type.substr(4);
    const bool ordered = word.starts_with("date") && pattern.find('y') > pattern.find('M');
    const DateOrder order =
        pattern.find('d') < pattern.find('M') ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
    format.declared.push_back({.format = {.date_order = ordered ? order : DateOrder::kUnknown}});
    return {};
  }
  if (!type.starts_with('{'))
    Fail<DataError>("the type {} is not numeric, nominal, string or date.", Quoted(type));
  format.declared.push_back({ColumnType::kCategory, {.reason = "the file lists its levels"}});
  cells.Clear();
  SplitValues(Trim(type.substr(1, type.rfind('}') - 1)), cells);
  if (cells.views.empty()) Fail<DataError>("the attribute has no levels.");
  return {std::string(cells.views.front()), Dictionary({cells.views.begin(), cells.views.end()})};
}

// Each entry is an index, a blank and a value that may be quoted.
void SplitSparse(std::string_view record, std::span<const Attribute> attributes, Cells& cells) {
  if (!record.ends_with('}')) Fail<DataError>("a sparse row has no closing brace.");
  auto row = Map(attributes, [](const Attribute& one) { return std::string_view(one.zero); });
  std::string_view rest = Trim(record.substr(1, record.size() - 2));
  while (!rest.empty()) {
    std::size_t index = 0;
    const auto [stop, error] = std::from_chars(rest.data(), rest.data() + rest.size(), index);
    if (error != std::errc() || index >= row.size()) {
      Fail<DataError>("expected an index below {}, found {}.", row.size(), Quoted(rest));
    }
    rest = Trim(rest.substr(stop - rest.data()));
    const std::size_t end = FindUnquoted(rest, ",");
    SplitCells(rest.substr(0, end), kValues, cells);
    row[index] = cells.views.back();
    rest = Trim(rest.substr(std::min(end + 1, rest.size())));
  }
  cells.views = std::move(row);
}

// Takes a weight such as {5} off the end of a row.
std::optional<std::string_view> TakeWeight(std::string_view& row) {
  const std::size_t brace = row.rfind('{');
  if (!row.ends_with('}') || brace == 0 || brace == std::string_view::npos) return std::nullopt;
  const std::string_view weight = row.substr(brace + 1, row.size() - brace - 2);
  if (!ParseNumber(weight)) return std::nullopt;
  row = Trim(row.substr(0, brace));
  if (RemoveSuffix(row, ",")) row = Trim(row);
  return weight;
}

void SplitRow(std::string_view record, std::span<const Attribute> attributes, bool weighted,
              Cells& cells) {
  record = WithoutComment(record);
  if (record.empty()) return;
  const std::optional<std::string_view> weight = TakeWeight(record);
  record.starts_with('{') ? SplitSparse(record, attributes, cells) : SplitValues(record, cells);
  for (std::size_t i = 0; i < attributes.size() && cells.views.size() == attributes.size(); ++i) {
    const Dictionary& levels = attributes[i].levels;
    if (levels.levels().empty() || IsBlank(cells.views[i]) ||
        levels.Find(cells.views[i]) != Column::kMissing)
      continue;
    Fail<DataError>("attribute {} is {}, but its declared levels are {}.", i + 1,
                    Quoted(cells.views[i]), QuotedList(levels.levels()));
  }
  if (weight && !weighted)
    Fail<DataError>(
        "the row has a weight, but none of the first rows has. Give the first row one.");
  if (weighted) cells.views.push_back(weight.value_or("1"));
}

}  // namespace

bool IsArff(std::string_view head) {
  std::vector<Line> lines;
  std::size_t number = 1;
  SplitLines(head, true, kValues, head.size(), number, lines);
  for (const Line& line : lines) {
    const std::string_view text = Trim(line.text);
    if (!text.starts_with('%')) return Lowercase(text.substr(0, 9)) == "@relation";
  }
  return false;
}

TextFormat OpenArff(Input& input, const ReadOptions& options) {
  TextFormat format;
  format.layout.format = "arff";
  format.quoting = kValues;
  std::vector<Attribute> attributes;
  while (true) {
    const std::vector<Line> lines = TakeLines(input, kValues, 1, 1, format.next_line);
    if (lines.empty()) Fail<DataError>("{} has no @data line.", input.name());
    const std::string_view text = WithoutComment(lines.front().text);
    const std::string keyword = Lowercase(text.substr(0, text.find_first_of(" \t")));
    if (keyword == "@data" && !attributes.empty()) break;
    if (keyword == "@relation" || keyword.empty()) continue;
    try {
      if (keyword != "@attribute") Fail<DataError>("expected @attribute, found {}.", Quoted(text));
      if (attributes.size() == limits::kColumns)
        Fail<DataError>("over {} columns.", limits::kColumns);
      attributes.push_back(AddAttribute(text.substr(keyword.size()), format));
    } catch (const DataError& error) {
      Fail<DataError>("{}, line {}: {}", input.name(), lines.front().number, error.message());
    }
  }
  constexpr std::size_t kSampleBytes = std::size_t{4} << 20U;
  const std::vector<Line> first =
      PeekLines(input, kValues, options.live ? 1 : kSampleBytes, kSampleBytes);
  format.sparse = !first.empty() && Trim(first.front().text).starts_with('{');
  const bool weighted = std::ranges::any_of(first, [](const Line& line) {
    std::string_view row = Contains(line.text, '{') ? WithoutComment(line.text) : "";
    return TakeWeight(row).has_value();
  });
  if (weighted) {
    format.names.emplace_back(kArffWeight);
    format.declared.push_back({ColumnType::kNumber, {.declared = true}});
  }
  format.split = [attributes = std::move(attributes), weighted](std::string_view record,
                                                                Cells& cells) {
    SplitRow(record, attributes, weighted, cells);
  };
  return format;
}

}  // namespace poolwise
