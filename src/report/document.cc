// The text and JSON forms.
#include "report/document.h"

#include <algorithm>

#include "base/fail.h"
#include "base/sequence.h"
#include "table/amounts.h"

namespace poolwise {
namespace {

std::size_t Letters(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
}

std::string Align(const Section& section) {
  const auto rows = Map(section.table, [](const auto& row) { return Map(row, OneLine); });
  const std::vector<bool> numbers = NumberColumns(section);
  Indices widths(numbers.size());
  for (const auto& row : rows) {
    for (std::size_t k = 0; k < row.size(); ++k) widths[k] = std::max(widths[k], Letters(row[k]));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t k = 0; k < row.size(); ++k) {
      const std::string padding(widths[k] - Letters(row[k]), ' ');
      line += (numbers[k] ? padding + row[k] : row[k] + padding) + "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace

std::string Percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

void Shorten(Section& section, std::size_t limit) {
  if (section.table.size() <= limit + 1) return;
  section.notes.push_back(fmt::format("The first {} of {}; the JSON form has them all.", limit,
                                      section.table.size() - 1));
  section.table.resize(limit + 1);
}

std::vector<bool> NumberColumns(const Section& section) {
  std::vector<bool> numbers(section.table.empty() ? 0 : section.table.front().size(), true);
  for (std::size_t row = 1; row < section.table.size(); ++row) {
    for (std::size_t k = 0; k < numbers.size(); ++k) {
      const std::string& cell = section.table[row][k];
      numbers[k] = numbers[k] && (cell.empty() || ParseNumber(cell));
    }
  }
  return numbers;
}

std::string Dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

const std::string& Report::Conclusion() const { return content_->conclusion; }

std::string Report::Text() const {
  std::string text = OneLine(content_->conclusion) + '\n';
  for (const Section& section : content_->sections) {
    if (section.shown == Section::Shown::kOnPage ||
        (section.table.size() < 2 && section.notes.empty()))
      continue;
    text += '\n';
    if (!section.heading.empty()) text += OneLine(section.heading) + '\n';
    if (section.table.size() > 1) text += Align(section);
    for (const std::string& note : section.notes) text += OneLine(note) + '\n';
  }
  return text;
}

std::string Report::Json() const { return Dump(content_->json, 2) + '\n'; }

}  // namespace poolwise
