#include <fmt/compile.h>

#include <set>

#include "base/fail.h"
#include "base/sequence.h"
#include "report/document.h"
#include "table/amounts.h"
#include "table/cells.h"

namespace poolwise {
namespace {

// A spreadsheet runs a cell that starts like a formula, even in quotes or after white space. In
// some languages the full-width signs count too.
bool StartsLikeFormula(std::string_view text) {
  constexpr std::array<std::string_view, 8> kSigns = {"=",      "+",      "-",      "@",
                                                      "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"};
  const std::string_view rest =
      text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  const auto leads = [&](std::string_view sign) { return rest.starts_with(sign) && rest != sign; };
  return std::ranges::any_of(kSigns, leads) && !ParseNumber(rest) && !ParseNumber(rest, ',');
}

std::string CsvCell(std::string_view text) {
  const bool formula = StartsLikeFormula(text);
  const bool quoted =
      text.find_first_of(",;\t\"\r\n") != std::string_view::npos || Trim(text) != text;
  std::string cell = quoted ? "\"" : "";
  if (formula) cell += '\'';
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return quoted ? cell + '"' : cell;
}

// Models compute in float, whose shortest form is also the quickest to write.
void AppendProbability(std::span<const double> row, std::size_t column, std::string& out) {
  std::array<char, 32> digits{};
  const auto probability = static_cast<float>(column < row.size() ? row[column] : 0);
  out.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), probability));
}

std::vector<std::string> ColumnNames(std::span<const Column> kept, bool with_model,
                                     const std::vector<std::string>& classes) {
  std::vector<std::string> names = Map(kept, [](const Column& column) { return column.name(); });
  names.emplace_back("prediction");
  if (with_model) names.emplace_back("model");
  for (const std::string& name : classes) names.push_back("p_" + name);
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second)
      Fail<OptionError>("the output would have two columns {}; rename one", Quoted(name));
  }
  return names;
}

}  // namespace

std::string PredictionWriter::Header(const std::vector<std::string>& classes,
                                     std::span<const Column> kept, bool with_models) {
  started_ = true;
  if (options_.probabilities) classes_ = classes;
  const std::vector<std::string> names = ColumnNames(kept, with_models, classes_);
  return options_.json ? "" : fmt::format("{}\n", fmt::join(Map(names, CsvCell), ","));
}

std::string PredictionWriter::Format(const Predictions& predictions, std::span<const Column> kept,
                                     std::span<const std::string> models) {
  const bool json = options_.json;
  const auto cell = [&](const std::string& text) { return json ? Dump(text) : CsvCell(text); };
  const std::string nothing = json ? "null" : "";
  std::string out = json || !started_ ? Header(predictions.classes, kept, !models.empty()) : "";
  const std::vector<std::string> names = ColumnNames(kept, !models.empty(), classes_);
  // What goes before each cell of a line.
  const auto leads = Map(Iota(names.size()), [&](std::size_t k) -> std::string {
    if (!json) return k == 0 ? "" : ",";
    return (k == 0 ? "{" : ",") + Dump(names[k]) + ":";
  });
  const auto labels = Map(predictions.classes, cell);
  const auto columns =
      Map(classes_, [&](const std::string& name) { return IndexOf(predictions.classes, name); });
  for (std::size_t row = 0; row < predictions.rows(); ++row) {
    auto lead = leads.begin();
    for (const Column& column : kept)
      out.append(*lead++).append(column.missing(row) ? nothing : cell(column.text(row)));
    const bool routed = models.empty() || !models[row].empty();
    const bool predicted = routed && !labels.empty() &&
                           (predictions.probabilities.empty() ||
                            predictions.probabilities_of(row)[predictions.labels[row]] > 0);
    out.append(*lead++).append(predicted ? labels[predictions.labels[row]] : nothing);
    if (!models.empty()) out.append(*lead++).append(routed ? cell(models[row]) : nothing);
    for (const std::size_t column : columns) {
      out.append(*lead++).append(predicted ? "" : nothing);
      if (predicted) AppendProbability(predictions.probabilities_of(row), column, out);
    }
    out += json ? "}\n" : "\n";
  }
  return out;
}

}  // namespace poolwise
