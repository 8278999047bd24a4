// Weka's attribute-relation format, dense and sparse.
#include <charconv>

#include "base/fail.h"
#include "table/limits.h"
#include "table/read/format.h"

namespace poolwise {
namespace {

constexpr Quoting kValues{',', true};

// A sparse row leaves out zeros, and for a category zero is the first declared level.
void AddAttribute(std::string_view declaration, TextFormat& format,
                  std::vector<std::string>& zeros) {
  declaration = Trim(declaration);
  std::size_t end = declaration.find_first_of(" \t{");
  if (declaration.starts_with('\'') || declaration.starts_with('"')) {
    for (end = 1; end < declaration.size() && declaration[end] != declaration.front(); ++end) {
      if (declaration[end] == '\\') ++end;
    }
    ++end;
  }
  if (end >= declaration.size()) Fail<DataError>("the attribute has no type.");
  Cells cells;
  SplitCells(declaration.substr(0, end), {'\n', true}, cells);
  format.names.emplace_back(cells.views.front());

  const std::string_view type = Trim(declaration.substr(end));
  const std::string word = Lowercase(type);
  const bool number =
      word.starts_with("numeric") || word.starts_with("real") || word.starts_with("integer");
  format.declared_types.push_back(number ? ColumnType::kNumber : ColumnType::kCategory);
  zeros.emplace_back(number ? "0" : "");
  if (type.starts_with('{')) {
    cells.Clear();
    SplitCells(type.substr(1, type.rfind('}') - 1), kValues, cells);
    zeros.back() = cells.views.front();
  } else if (!number && !word.starts_with("string") && !word.starts_with("date")) {
    Fail<DataError>("the type {} is not numeric, nominal, string or date.", Quoted(type));
  }
}

// Each entry is an index, a blank and a value that may be quoted.
void SplitSparse(std::string_view record, const std::vector<std::string>& zeros, Cells& cells) {
  if (!record.ends_with('}')) Fail<DataError>("a sparse row has no closing brace.");
  std::vector<std::string_view> row(zeros.begin(), zeros.end());
  std::string_view rest = Trim(record.substr(1, record.size() - 2));
  while (!rest.empty()) {
    std::size_t index = 0;
    const auto [stop, error] = std::from_chars(rest.data(), rest.data() + rest.size(), index);
    if (error != std::errc() || index >= row.size()) {
      Fail<DataError>("expected an index below {}, found {}.", row.size(), Quoted(rest));
    }
    rest = Trim(rest.substr(stop - rest.data()));
    const bool quoted = rest.starts_with('\'') || rest.starts_with('"');
    std::size_t end = quoted ? 1 : 0;
    while (quoted && end < rest.size() && rest[end] != rest.front())
      end += rest[end] == '\\' ? 2 : 1;
    end = std::min(rest.find(',', end), rest.size());
    SplitCells(rest.substr(0, end), kValues, cells);
    row[index] = cells.views.back();
    rest = Trim(rest.substr(std::min(end + 1, rest.size())));
  }
  cells.views = std::move(row);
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

TextFormat OpenArff(Input& input) {
  TextFormat format;
  format.layout.format = "arff";
  format.quoting = kValues;
  std::vector<std::string> zeros;
  while (true) {
    const std::vector<Line> lines = TakeLines(input, kValues, 1, 1, format.next_line);
    if (lines.empty()) Fail<DataError>("{} has no @data line.", input.name());
    const std::string_view text = Trim(lines.front().text);
    const std::string keyword = Lowercase(text.substr(0, text.find_first_of(" \t")));
    if (keyword == "@data" && !zeros.empty()) break;
    if (keyword == "@relation" || keyword.starts_with('%')) continue;
    try {
      if (keyword != "@attribute") Fail<DataError>("expected @attribute, found {}.", Quoted(text));
      if (zeros.size() == limits::kColumns) Fail<DataError>("over {} columns.", limits::kColumns);
      AddAttribute(text.substr(keyword.size()), format, zeros);
    } catch (const DataError& error) {
      Fail<DataError>("{}, line {}: {}", input.name(), lines.front().number, error.message());
    }
  }
  const std::vector<Line> first = PeekLines(input, kValues, 1, 1);
  format.sparse = !first.empty() && Trim(first.front().text).starts_with('{');
  format.split = [zeros = std::move(zeros)](std::string_view record, Cells& cells) {
    record = Trim(record);
    if (record.starts_with('{')) {
      SplitSparse(record, zeros, cells);
    } else if (!record.starts_with('%')) {
      SplitCells(record, kValues, cells);
    }
  };
  return format;
}

}  // namespace poolwise
