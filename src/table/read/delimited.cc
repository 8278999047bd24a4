// Works out how a delimited file was saved: its delimiter, title lines, header and decimal mark.
#include <algorithm>
#include <map>

#include "base/fail.h"
#include "base/sequence.h"
#include "table/amounts.h"
#include "table/cells.h"
#include "table/column_finder.h"
#include "table/read/format.h"

namespace poolwise {
namespace {

constexpr std::size_t kSampleLines = 200;

struct Row {
  std::size_t Filled() const { return cells.size() - std::ranges::count(cells, ""); }

  std::vector<std::string> cells;
  std::string text;  // a copy, because peeking again may move the input's buffer
  std::size_t line;
};

// The first records, cut at one delimiter.
struct Sample {
  Sample(Input& input, char delimiter, const ReadOptions& options) : delimiter(delimiter) {
    std::map<std::size_t, std::size_t> rows_by_width;
    Cells cells;
    for (const Line& line : PeekLines(input, {delimiter, false, !options.tolerant},
                                      options.live ? 1 : 4 * kHeadBytes, kSampleLines)) {
      cells.Clear();
      try {
        SplitCells(line.text, {delimiter}, cells);
      } catch (const DataError&) {
        cells.views = {line.text};  // this delimiter is wrong, or the line will be reported later
      }
      if (cells.Filled() == 0) continue;
      rows.push_back(
          {{cells.views.begin(), cells.views.end()}, std::string(line.text), line.number});
      ++rows_by_width[cells.views.size()];
    }
    for (const auto& [candidate, count] : rows_by_width) {
      if (count >= regular_rows) std::tie(width, regular_rows) = std::pair(candidate, count);
    }
  }

  // Regular rows count most; names and numbers settle it where two delimiters both give regular
  // rows.
  double Fitness() const {
    if (width < 2) return 0;
    const std::vector<std::string>& last = rows.back().cells;
    const auto numbers = std::ranges::count_if(last, [](const std::string& cell) {
      return !cell.ends_with(',') && (ParseNumber(cell) || ParseNumber(cell, ','));
    });
    return static_cast<double>(regular_rows) / static_cast<double>(rows.size()) +
           0.5 * static_cast<double>(numbers) / static_cast<double>(last.size()) +
           (Regular() && StartsWithNames() ? 0.5 : 0);
  }

  // Decimal commas can give regular rows too, but the first of those is no row of names.
  bool StartsWithNames() const {
    const auto first =
        std::ranges::find(rows, width, [](const Row& row) { return row.cells.size(); });
    return delimiter != ' ' && std::ranges::none_of(first->cells, [](const std::string& cell) {
             return LooksNumeric(cell) || cell.find_first_of(";\t|") != std::string::npos;
           });
  }

  bool Regular() const { return width > 1 && 10 * regular_rows >= 9 * rows.size(); }

  // Returns whether the first row is a header that names every stored column.
  bool Names(const std::optional<Schema>& schema) const {
    if (!schema || !schema->named || rows.empty()) return false;
    const ColumnFinder finder(rows.front().cells);
    return std::ranges::all_of(
        schema->fields, [&](const auto& field) { return finder.Find(field.name).has_value(); });
  }

  char delimiter;
  std::vector<Row> rows;
  std::size_t width = 0;  // This is the most common number of cells in a row.
  std::size_t regular_rows = 0;
};

// Blanks also stand inside cells, as in "36 months", so they need more evidence than a delimiter.
bool BlanksWin(const Sample& blanks, const Sample& other) {
  if (blanks.Fitness() <= other.Fitness()) return false;
  const auto numbers = [](const Row& row) { return std::ranges::all_of(row.cells, LooksNumeric); };
  if (other.Regular())
    return blanks.Regular() && numbers(blanks.rows.back()) && !numbers(other.rows.back());
  // A lone column of text has a short header over rows of any number of words.
  return 2 * blanks.regular_rows > blanks.rows.size() &&
         (other.width > 1 || blanks.rows.front().cells.size() + 1 >= blanks.width ||
          std::ranges::any_of(blanks.rows.back().cells, LooksNumeric));
}

Sample BestSample(Input& input, const ReadOptions& options) {
  if (options.delimiter) return {input, *options.delimiter, options};
  const std::string_view head = input.held();
  if (head.size() > 5 && head.starts_with("sep=") && (head[5] == '\r' || head[5] == '\n')) {
    Sample named(input, head[4], options);  // Excel names the delimiter in a "sep=" line.
    named.rows.erase(named.rows.begin());
    return named;
  }
  Sample best(input, ',', options);
  for (const char delimiter : {';', '\t', '|', ' '}) {
    if (best.Names(options.schema)) break;
    if (!input.held().substr(0, 4 * kHeadBytes).contains(delimiter)) continue;
    Sample sample(input, delimiter, options);
    const bool better =
        delimiter == ' ' ? BlanksWin(sample, best) : sample.Fitness() > best.Fitness();
    if (better || sample.Names(options.schema)) best = std::move(sample);
  }
  return best;
}

bool IsWord(const std::string& cell) { return !IsMissingNumber(cell) && !LooksNumeric(cell); }

// How a row compares with the columns of the rows under it.
struct Contrast {
  explicit Contrast(std::span<const Row> rows) {
    const std::vector<std::string>& first = rows.front().cells;
    const std::span<const Row> body = rows.subspan(1);
    for (std::size_t i = 0; i < first.size(); ++i) {
      int lead = 0;  // of numbers over words
      bool recurs = false;
      for (std::size_t r = 0; r < body.size(); ++r) {
        if (i >= body[r].cells.size() || IsMissingNumber(body[r].cells[i])) continue;
        if (r < 20) lead += LooksNumeric(body[r].cells[i]) ? 1 : -1;
        recurs = recurs || body[r].cells[i] == first[i];
      }
      if (lead > 0 && !first[i].empty()) ++(IsWord(first[i]) ? words_over_numbers : plain_numbers);
      if (lead < 0 && recurs) ++recurring_words;
    }
  }
  bool IsHeader() const { return words_over_numbers > 0 && words_over_numbers >= plain_numbers; }

  std::size_t words_over_numbers = 0;
  std::size_t plain_numbers = 0;
  std::size_t recurring_words = 0;
};

bool IsTitle(std::span<const Row> rows, std::size_t width) {
  const Row& row = rows.front();
  if (rows.size() < 2) return false;
  if (row.cells.size() != width && row.cells[0].starts_with('#')) return true;
  const bool sparse = 2 * row.Filled() <= width && IsWord(row.cells[0]);
  if (sparse && (row.cells.size() != width || row.Filled() == 1)) return true;
  // A longer title gives itself away by the header, or the further title, under it.
  const std::span<const Row> rest = rows.subspan(1);
  return (sparse || row.cells.size() != width || row.cells[0].starts_with('#')) &&
         rest.size() > 1 && (Contrast(rest).IsHeader() || IsTitle(rest, width));
}

// pandas gives an array's columns the header 0, 1, 2 and so on.
bool CountsFromZero(std::span<const Row> rows) {
  std::span<const std::string> cells = rows.front().cells;
  if (cells.front().empty()) cells = cells.subspan(1);
  if (!cells.empty() && IsWord(cells.back())) cells = cells.first(cells.size() - 1);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] != std::to_string(i)) return false;
  }
  const auto fraction = [](const std::string& cell) { return Contains(cell, '.'); };
  return cells.size() >= 5 ||
         (cells.size() >= 2 && std::ranges::any_of(rows.back().cells, fraction));
}

// Years or wavelengths may name columns. They rise or fall along the row, they are unlike the cells
// under them, and any word beside them does not recur.
bool HasNumbersForNames(std::span<const Row> rows) {
  constexpr std::size_t kMinRows = 10;
  const std::vector<std::string>& first = rows.front().cells;
  std::vector<double> numbers;
  std::size_t outside = 0;
  for (std::size_t i = 0; i < first.size(); ++i) {
    const std::optional<double> name = ParseNumber(first[i]);
    if (!name) continue;
    numbers.push_back(*name);
    const auto cell = [&](const Row& row) {
      return ParseNumber(i < row.cells.size() ? row.cells[i] : "").value_or(std::nan(""));
    };
    const auto [low, high] = std::ranges::minmax(Map(rows.subspan(1), cell));
    outside += *name < low || *name > high ? 1 : 0;
  }
  const auto steps = Map(Iota(numbers.size() - std::min<std::size_t>(numbers.size(), 1)),
                         [&](std::size_t i) { return numbers[i + 1] - numbers[i]; });
  if (rows.size() < kMinRows || steps.empty() || Contrast(rows).recurring_words > 0) return false;
  const auto [least, most] = std::ranges::minmax(steps);
  const bool has_word = numbers.size() < first.size();
  const bool unlike = outside == numbers.size() && (has_word || steps.size() > 2);
  return least * most > 0 && (unlike || (has_word && least == most && steps.size() > 1));
}

bool HasHeader(std::span<const Row> rows, const ReadOptions& options, const std::string& source) {
  const std::vector<std::string>& first = rows.front().cells;
  const Contrast contrast(rows);
  if (contrast.IsHeader() || CountsFromZero(rows) || (rows.size() > 1 && HasNumbersForNames(rows)))
    return true;
  const ColumnFinder finder(first);
  const auto is_name = [&](const std::string& name) { return IsWord(name) && finder.Find(name); };
  if (std::ranges::any_of(options.categorical, is_name) ||
      std::ranges::any_of(options.verbatim, is_name)) {
    return true;
  }
  if (options.schema && options.schema->named &&
      std::ranges::all_of(options.schema->fields,
                          [&](const auto& field) { return finder.HasExactly(field.name); })) {
    return true;
  }
  if (contrast.words_over_numbers > 0) {
    Fail<DataError>(
        "{}, line {}: {} stands above numbers, but so do numbers, so this line may or may not be a "
        "header. Fix the cell, or say which with {}.",
        source, rows.front().line, Quoted(*std::ranges::find_if(first, IsWord)),
        Spelled("--header or --no-header", "header=True or header=False", "`header`"));
  }
  if (rows.size() == 1) return std::ranges::none_of(first, LooksNumeric);
  return contrast.plain_numbers == 0 && contrast.recurring_words == 0;
}

std::vector<std::string> ColumnNames(std::span<const Row> rows, bool header, std::size_t width) {
  std::vector<std::string> names = header ? rows.front().cells : std::vector<std::string>(width);
  for (std::string& name : names) {
    if (name.starts_with("# "))
      name.erase(0, 2);  // as NumPy starts a header, wherever it has moved
  }
  if (names.front() == "#" && names.size() == width + 1) names.erase(names.begin());
  if (names.size() + 1 == width && rows.size() > 1) {
    // R leaves the column of row names out of the header.
    auto firsts = Map(rows.subspan(1), [](const Row& row) { return row.cells.front(); });
    const bool whole = std::ranges::none_of(firsts, [](const auto& s) { return Contains(s, '.'); });
    SortUnique(firsts);
    if (whole && firsts.size() + 1 == rows.size() && !rows.back().cells.back().empty()) {
      names.emplace(names.begin());
    }
  }
  // Trailing delimiters make no columns.
  const auto last_is_empty = [&](const Row& row) {
    return row.cells.size() < names.size() || row.cells[names.size() - 1].empty();
  };
  while (header && names.size() > 1 && std::ranges::all_of(rows, last_is_empty)) names.pop_back();
  for (std::size_t i = 0; i < names.size(); ++i) {
    names[i] = Trim(names[i]).empty() ? Table::PositionName(i) : std::string(Trim(names[i]));
  }
  return names;
}

// Counts the cells that only one of the marks can explain. "1,234" favours neither.
char ShownDecimalMark(std::span<const Row> rows) {
  std::ptrdiff_t lead = 0;  // This is the lead of points over commas.
  for (const Row& row : rows) {
    for (const std::string& cell : row.cells) {
      if (const std::optional<Amount> amount = ParseAmount(cell); amount && !amount->attached)
        lead += (amount->point ? 1 : 0) - (amount->comma ? 1 : 0);
    }
  }
  return lead > 0 ? '.' : lead < 0 ? ',' : '\0';
}

}  // namespace

TextFormat OpenDelimited(Input& input, const ReadOptions& options, const Context& context) {
  const Sample sample = BestSample(input, options);
  std::span<const Row> rows = sample.rows;
  if (rows.empty()) Fail<DataError>("{} has no rows.", input.name());
  constexpr std::size_t kMaxTitleLines = 50;
  while (!sample.Names(options.schema) && sample.rows.size() - rows.size() < kMaxTitleLines &&
         IsTitle(rows, sample.width)) {
    rows = rows.subspan(1);
  }
  const bool header = options.header ? *options.header : HasHeader(rows, options, input.name());
  const std::size_t titles = sample.rows.size() - rows.size();
  if (titles > 0) {
    context.Notice(fmt::format("{}: skipped {} above the table, starting with {}", input.name(),
                               Counted(titles, "line"), Quoted(sample.rows.front().text)));
  }

  TextFormat format;
  format.names = ColumnNames(rows, header, sample.width);
  format.named = header;
  format.decimal = options.decimal.value_or(ShownDecimalMark(rows.subspan(header ? 1 : 0)));
  format.layout = {"delimited", sample.delimiter, format.decimal == ',' ? ',' : '.', header,
                   titles};
  // A stream must keep its lines in step, and in a lone column a cell may well equal the name.
  if (header && !options.tolerant && format.names.size() > 1) format.header = rows.front().text;
  format.quoting = {sample.delimiter, false, !options.tolerant};
  format.split = [quoting = format.quoting](std::string_view record, Cells& cells) {
    SplitCells(record, quoting, cells);
  };
  while (format.next_line < rows.front().line + (header ? 1 : 0)) {
    // Blank lines are passed on the way to a record, so look before taking one.
    const std::size_t next = PeekLines(input, format.quoting, 1, 1).front().number - 1;
    if (!header && format.next_line + next >= rows.front().line) break;
    TakeLines(input, format.quoting, 1, 1, format.next_line);
  }
  return format;
}

}  // namespace poolwise
