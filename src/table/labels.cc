#include "table/labels.h"

#include <cmath>

#include "base/fail.h"
#include "poolwise/types.h"
#include "table/amounts.h"
#include "table/builder.h"
#include "table/column_stats.h"
#include "table/limits.h"

namespace poolwise {
namespace {

[[noreturn]] void FailOnTarget(std::string_view target, const std::string& evidence) {
  Fail<DataError>(
      "the target {} has {}, so it looks like a regression target or an id. Choose a column of at "
      "most {} classes, or predict it as a number with {}.",
      Quoted(target), evidence, limits::kClasses,
      Spelled("--task regress", "Regressor", "`Dataset::SetTargets`"));
}

// Returns what shows that `classes` are not those of a classification, or nothing.
std::string EvidenceAgainst(std::span<const std::string> classes, std::optional<std::size_t> rows) {
  constexpr std::size_t kMaxSingletons = 50;
  if (rows && classes.size() > kMaxSingletons && 2 * classes.size() > *rows)
    return fmt::format("{} distinct values in {} rows", classes.size(), *rows);
  // Ratings such as 3.5 are classes, but no rating has this many steps.
  constexpr std::size_t kMaxRatings = 20;
  const auto fractional =
      static_cast<std::size_t>(std::ranges::count_if(classes, [](const auto& name) {
        const double value = ParseNumber(name).value_or(ParseNumber(name, ',').value_or(0));
        return value != std::floor(value);
      }));
  const bool too_many = (2 * fractional > classes.size() && classes.size() > kMaxRatings) ||
                        classes.size() > limits::kClasses;
  return too_many ? Counted(classes.size(), "distinct value") : "";
}

}  // namespace

void RequireClasses(std::span<const std::string> classes, std::string_view target,
                    std::optional<std::size_t> rows) {
  if (const std::string evidence = EvidenceAgainst(classes, rows); !evidence.empty())
    FailOnTarget(target, evidence);
}

bool LookLikeClasses(const Column& labels) {
  return EvidenceAgainst(Gather(labels.levels(), UsedCodes(labels)), labels.size()).empty();
}

Column AsTargets(const Column& targets) {
  Column numbers = targets.As(ColumnType::kNumber);
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    if (std::abs(numbers.number(row)) > limits::kTarget) {
      Fail<DataError>(
          "row {}: the target {} is {}; give a number whose size is at most {}, or leave the cell "
          "empty.",
          row + 1, Quoted(targets.name()), numbers.number(row), limits::kTarget);
    }
  }
  return numbers;
}

void SortClasses(std::vector<std::string>& classes, LabelType type) {
  SortUnique(classes);
  if (type == LabelType::kInteger || type == LabelType::kReal) SortNaturally(classes);
}

Factor::Factor(const Column& column) {
  const Column text = column.As(ColumnType::kCategory);
  std::vector<bool> seen(text.levels().size());
  for (std::size_t row = 0; row < text.size(); ++row) {
    if (!text.missing(row)) seen[text.code(row)] = true;
  }
  values = Gather(text.levels(), Where(seen.size(), [&](std::size_t i) { return seen[i]; }));
  SortUnique(values);
  SortNaturally(values);
  const Dictionary places(values);
  const auto place = Map(text.levels(), [&](const auto& level) { return places.Find(level); });
  codes.resize(text.size(), kMissing);
  for (std::size_t row = 0; row < text.size(); ++row) {
    if (!text.missing(row)) codes[row] = place[text.code(row)];
  }
}

std::vector<Indices> Factor::RowsByValue() const {
  std::vector<Indices> rows(values.size());
  for (std::size_t row = 0; row < codes.size(); ++row) {
    if (codes[row] != kMissing) rows[codes[row]].push_back(row);
  }
  return rows;
}

void CheckDataset(const Dataset& data) {
  const std::size_t rows = data.features.rows();
  const std::string& source = data.features.source();
  if (data.features.columns().empty()) Fail<DataError>("{} has no feature columns.", source);
  if (rows == 0) Fail<DataError>("{} has no rows.", source);
  const auto check_size = [&](std::size_t size, std::string_view noun) {
    if (size == rows) return;
    Fail<DataError>("{} has {} but {}.", source, Counted(rows, "row"), Counted(size, noun));
  };
  if (data.labels) check_size(data.labels->size(), "label");
  if (data.groups) check_size(data.groups->size(), "group value");
  if (data.domains) check_size(data.domains->size(), "domain value");
  if (!data.weights.empty()) check_size(data.weights.size(), "weight");
  for (std::size_t row = 0; row < data.weights.size(); ++row) {
    if (!std::isfinite(data.weights[row]) || data.weights[row] < 0) {
      Fail<DataError>("{}, row {}: the weight is {}; give a number that is zero or more.", source,
                      row + 1, data.weights[row]);
    }
  }
  if (!data.labels) return;
  if (data.task() == Task::kRegress) {
    if (!data.labels->holds_numbers())
      Fail<DataError>("a regression needs targets that are numbers.");
    AsTargets(*data.labels);
    return;
  }
  if (const std::size_t classes = Factor(*data.labels).values.size(); classes > limits::kClasses)
    FailOnTarget(data.labels->name(), Counted(classes, "distinct value"));
}

Indices UsableRows(const Dataset& data, const Context& context) {
  const std::string& source = data.features.source();
  Indices rows = Where(data.features.rows(),
                       [&](std::size_t row) { return !data.labels || !data.labels->missing(row); });
  if (rows.empty()) Fail<DataError>("{} has no row with a label.", source);
  if (const std::size_t unlabelled = data.features.rows() - rows.size(); unlabelled > 0) {
    context.Notice(fmt::format("left out {} with no label", Counted(unlabelled, "row")));
  }
  if (data.weights.empty()) return rows;
  std::erase_if(rows, [&](std::size_t row) { return data.weights[row] == 0; });
  if (rows.empty()) Fail<DataError>("{}: every weight is zero. Give some row a weight.", source);
  return rows;
}

}  // namespace poolwise
