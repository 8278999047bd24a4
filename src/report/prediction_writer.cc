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

// Writes a row's value and its interval, if it has one, and returns how many cells that made. They
// are written in full, so that every interface gives the same numbers.
std::ptrdiff_t AppendValues(const Predictions& predictions, std::size_t row,
                            std::span<const std::string> leads, std::string& out) {
  std::ptrdiff_t cells = 0;
  for (const auto* values : {&predictions.values, &predictions.lows, &predictions.highs}) {
    if (values->empty()) continue;
    out += leads[cells++];
    fmt::format_to(std::back_inserter(out), FMT_COMPILE("{}"), (*values)[row]);
  }
  return cells;
}

// Returns what goes before each cell of a line.
std::vector<std::string> LeadsOf(const std::vector<std::string>& names, bool json) {
  return Map(Iota(names.size()), [&](std::size_t k) -> std::string {
    if (!json) return k == 0 ? "" : ",";
    return (k == 0 ? "{" : ",") + Dump(names[k]) + ":";
  });
}

// A row that no model had a say in has no probability for any class.
bool HasAnswer(const Predictions& predictions, std::size_t row) {
  if (predictions.regresses()) return !std::isnan(predictions.values[row]);
  return !predictions.classes.empty() &&
         (predictions.probabilities.empty() || Sum(predictions.probabilities_of(row)) > 0);
}

// The likeliest class comes first. In CSV, bars separate the classes.
std::string SetCell(const Predictions& predictions, std::size_t row, bool json) {
  Indices set =
      Where(predictions.classes.size(), [&](std::size_t c) { return predictions.InSet(row, c); });
  std::ranges::stable_sort(set, std::greater<>(),
                           [&](std::size_t c) { return predictions.probabilities_of(row)[c]; });
  const std::vector<std::string> names = Gather(predictions.classes, set);
  return json ? Dump(names) : CsvCell(fmt::to_string(fmt::join(names, "|")));
}

// Formats texts, numbers and nulls as a line of CSV, or as a JSON object.
std::string FormatLine(const std::vector<std::string>& names, const std::vector<Json>& cells,
                       bool json) {
  if (json) {
    Json object = Json::object();
    for (std::size_t k = 0; k < names.size(); ++k) object[names[k]] = cells[k];
    return Dump(object) + '\n';
  }
  const auto spell = [](const Json& cell) {
    return cell.is_string() ? CsvCell(cell.get<std::string>()) : cell.is_null() ? "" : Dump(cell);
  };
  return fmt::format("{}\n", fmt::join(Map(cells, spell), ","));
}

std::vector<std::string> ColumnNames(std::span<const Column> kept,
                                     const std::vector<std::string>& coverage, bool with_model,
                                     const std::vector<std::string>& classes) {
  std::vector<std::string> names = Map(kept, [](const Column& column) { return column.name(); });
  names.emplace_back("prediction");
  names.append_range(coverage);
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
  const std::vector<std::string> names =
      ColumnNames(kept, coverage_columns_, with_models, classes_);
  return options_.json ? "" : fmt::format("{}\n", fmt::join(Map(names, CsvCell), ","));
}

std::string PredictionWriter::Format(const Predictions& predictions, std::span<const Column> kept,
                                     std::span<const std::string> models) {
  const bool json = options_.json;
  if (!predictions.set_floors.empty()) coverage_columns_ = {"set"};
  if (!predictions.lows.empty()) coverage_columns_ = {"low", "high"};
  const auto cell = [&](const std::string& text) { return json ? Dump(text) : CsvCell(text); };
  const std::string nothing = json ? "null" : "";
  std::string out = json || !started_ ? Header(predictions.classes, kept, !models.empty()) : "";
  const std::vector<std::string> names =
      ColumnNames(kept, coverage_columns_, !models.empty(), classes_);
  const std::vector<std::string> leads = LeadsOf(names, json);
  const auto labels = Map(predictions.classes, cell);
  const auto columns =
      Map(classes_, [&](const std::string& name) { return IndexOf(predictions.classes, name); });
  for (std::size_t row = 0; row < predictions.rows(); ++row) {
    auto lead = leads.begin();
    for (const Column& column : kept)
      out.append(*lead++).append(column.missing(row) ? nothing : cell(column.text(row)));
    const bool routed = models.empty() || !models[row].empty();
    const bool predicted = routed && HasAnswer(predictions, row);
    if (predicted && predictions.regresses()) {
      lead += AppendValues(predictions, row, {lead, leads.end()}, out);
    } else {
      out.append(*lead++).append(predicted ? labels[predictions.labels[row]] : nothing);
    }
    if (!predictions.set_floors.empty())
      out.append(*lead++).append(SetCell(predictions, row, json));
    if (!models.empty()) out.append(*lead++).append(routed ? cell(models[row]) : nothing);
    for (const std::size_t column : columns) {
      out.append(*lead++).append(predicted ? "" : nothing);
      if (predicted) AppendProbability(predictions.probabilities_of(row), column, out);
    }
    out += json ? "}\n" : "\n";
  }
  return out;
}

std::string FormatContributions(const Explanation& explanation, std::span<const Column> kept,
                                bool json) {
  const Predictions& predictions = explanation.predictions;
  std::vector<std::string> names = ColumnNames(kept, {}, false, {});
  if (!predictions.regresses()) names.emplace_back("probability");
  names.emplace_back("baseline");
  for (const std::string& column : explanation.columns) names.push_back("from_" + column);
  std::string out = json ? "" : fmt::format("{}\n", fmt::join(Map(names, CsvCell), ","));
  for (std::size_t row = 0; row < predictions.rows(); ++row) {
    std::vector<Json> cells = Map(
        kept, [&](const Column& one) { return one.missing(row) ? Json() : Json(one.text(row)); });
    if (!predictions.regresses()) cells.emplace_back(predictions.label(row));
    cells.emplace_back(
        predictions.Output(row, predictions.regresses() ? 0 : predictions.labels[row]));
    cells.emplace_back(explanation.baselines[row]);
    const std::size_t width = explanation.columns.size();
    cells.append_range(std::span(explanation.contributions).subspan(row * width, width));
    out += FormatLine(names, cells, json);
  }
  return out;
}

std::string FormatForLabelling(const Table& table, std::span<const std::size_t> rows,
                               const std::string& label, bool json) {
  std::vector<Column> columns = table.verbatim();
  std::optional<Column> lines;
  if (!columns.empty() && columns.back().name() == ReadOptions::kLineColumn) {
    lines = columns.back();
    columns.pop_back();
  }
  std::vector<std::string> names = Map(columns, [](const Column& column) { return column.name(); });
  const auto unused = [&](std::string name) {
    while (Contains(names, name)) name += '_';
    return name;
  };
  names.insert(names.begin(), unused(lines ? "line" : "row"));
  if (label.empty()) names.push_back(unused("label"));

  std::string out = json ? "" : fmt::format("{}\n", fmt::join(Map(names, CsvCell), ","));
  for (const std::size_t row : rows) {
    std::vector<Json> cells(1, lines ? std::stoull(lines->text(row)) : row + 1);
    for (const Column& column : columns)
      cells.push_back(column.missing(row) ? Json() : Json(column.text(row)));
    cells.resize(names.size());
    out += FormatLine(names, cells, json);
  }
  return out;
}

}  // namespace poolwise
