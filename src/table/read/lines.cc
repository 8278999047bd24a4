#include "table/read/lines.h"

#include <algorithm>

#include "base/fail.h"
#include "base/sequence.h"
#include "table/cells.h"
#include "table/limits.h"

namespace poolwise {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
// In ARFF, a backslash before one of the first letters gives the one below it.
constexpr std::string_view kEscaped = "nrt";
constexpr std::string_view kUnescaped = "\n\r\t";

bool Separates(char letter, Quoting quoting) {
  return letter == quoting.delimiter || (quoting.delimiter == ' ' && letter == '\t');
}

bool IsPadding(char letter, Quoting quoting) {
  return letter == ' ' || (letter == '\t' && quoting.delimiter != '\t');
}

// The end of a record that has quotes. Only a quote that starts a cell opens one, so 5" is text.
std::size_t EndOfQuotedRecord(std::string_view text, char newline, Quoting quoting) {
  bool may_open = true;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == newline) return i;
    if (text[i] == '"' && may_open) {
      i = text.find('"', i + 1);  // a doubled quote closes the cell and opens it again
      if (i == kNowhere) break;
    } else {
      may_open = Separates(text[i], quoting) || (may_open && IsPadding(text[i], quoting));
    }
  }
  return kNowhere;
}

// Reads the quoted cell that `rest` starts with, and moves past it.
std::string_view TakeQuoted(std::string_view& rest, Quoting quoting, Cells& cells) {
  const char quote = rest.front();
  const char escape = quoting.arff ? '\\' : quote;
  std::string* copy = nullptr;
  std::size_t begin = 1;
  for (std::size_t i = 1; i < rest.size(); ++i) {
    if (rest[i] == escape && i + 1 < rest.size() && (quoting.arff || rest[i + 1] == quote)) {
      if (copy == nullptr) copy = &cells.unescaped.emplace_back();
      copy->append(rest.substr(begin, i - begin));
      begin = ++i;
      if (const std::size_t letter = IndexOf(kEscaped, rest[i]);
          quoting.arff && letter < kEscaped.size()) {
        copy->push_back(kUnescaped[letter]);
        ++begin;
      }
    } else if (rest[i] == quote) {
      const std::string_view last = rest.substr(begin, i - begin);
      rest.remove_prefix(i + 1);
      return copy == nullptr ? last : copy->append(last);
    }
  }
  Fail<DataError>("a quote opens at {} and never closes.", Quoted(rest));
}

std::vector<Line> FindLines(Input& input, Quoting quoting, std::size_t bytes, std::size_t limit,
                            std::size_t& next_line, std::size_t& used) {
  const std::size_t first_line = next_line;
  for (input.Fill(bytes);; input.FillMore(/*wait=*/bytes > 1)) {
    std::vector<Line> lines;
    lines.reserve(std::min(limit, input.held().size() / 16));
    next_line = first_line;
    used = SplitLines(input.held(), input.ended(), quoting, limit, next_line, lines);
    if (!lines.empty() || input.ended()) return lines;
    if (input.held().size() > limits::kLineBytes) {
      Fail<DataError>("{}, line {}: no row ends within {} bytes. Look for an unclosed quote.",
                      input.name(), first_line, limits::kLineBytes);
    }
  }
}

}  // namespace

std::size_t SplitLines(std::string_view text, bool at_end, Quoting quoting, std::size_t limit,
                       std::size_t& number, std::vector<Line>& lines) {
  // A lone carriage return ends lines only in a file that has no line feeds.
  const bool old_mac = text.find('\n') == kNowhere && text.find('\r') < text.size() - 1;
  const char newline = old_mac ? '\r' : '\n';
  std::string_view rest = text;
  while (!rest.empty() && lines.size() < limit) {
    std::size_t end = rest.find(newline);
    const bool quoted = quoting.multiline && rest.substr(0, end).find('"') != kNowhere;
    if (quoted) end = EndOfQuotedRecord(rest, newline, quoting);
    if (end == kNowhere && !at_end) break;
    std::string_view record = rest.substr(0, end);
    rest.remove_prefix(std::min(rest.size(), record.size() + 1));
    while (record.ends_with('\r')) record.remove_suffix(1);
    if (!Trim(record).empty()) lines.push_back({record, number});
    number += 1 + (quoted ? std::ranges::count(record, newline) : 0);
  }
  return text.size() - rest.size();
}

std::vector<Line> TakeLines(Input& input, Quoting quoting, std::size_t bytes, std::size_t limit,
                            std::size_t& next_line) {
  std::size_t used = 0;
  std::vector<Line> lines = FindLines(input, quoting, bytes, limit, next_line, used);
  input.Consume(used);
  return lines;
}

std::vector<Line> PeekLines(Input& input, Quoting quoting, std::size_t bytes, std::size_t limit) {
  std::size_t line = 1;
  std::size_t used = 0;
  return FindLines(input, quoting, bytes, limit, line, used);
}

std::size_t Cells::Filled() const {
  return std::ranges::count_if(views, [](std::string_view cell) { return !cell.empty(); });
}

void SplitCells(std::string_view record, Quoting quoting, Cells& cells) {
  const bool aligned = quoting.delimiter == ' ';
  std::string_view rest = aligned ? Trim(record) : record;
  while (true) {
    while (!rest.empty() && IsPadding(rest.front(), quoting)) rest.remove_prefix(1);
    const bool quoted = rest.starts_with('"') || (quoting.arff && rest.starts_with('\''));
    std::string_view cell = quoted ? TakeQuoted(rest, quoting, cells) : std::string_view();
    const std::size_t end = aligned ? rest.find_first_of(" \t") : rest.find(quoting.delimiter);
    std::string_view plain = rest.substr(0, end);
    while (!plain.empty() && IsPadding(plain.back(), quoting)) plain.remove_suffix(1);
    if (!quoted) {
      cell = plain;
    } else if (!plain.empty()) {
      Fail<DataError>("{} follows the closing quote of {}. Double the quotes inside a cell.",
                      Quoted(plain), Quoted(cell));
    }
    cells.views.push_back(cell);
    if (end == kNowhere) return;
    rest.remove_prefix(end + 1);
  }
}

}  // namespace poolwise
