// A dataset's rows as training sees them: numbered classes and checked weights.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/context.h"
#include "base/sequence.h"
#include "poolwise/table.h"

namespace poolwise {

// A factor lists the values that occur in a column, in natural order, and each row's place among
// them.
struct Factor {
  static constexpr std::size_t kMissing = -1;
  explicit Factor(const Column& column);
  // Lists the rows that have each value.
  std::vector<Indices> RowsByValue() const;

  std::vector<std::string> values;
  Indices codes;
};

// Lists the classes that the labels have, in natural order. A regression has none.
inline std::vector<std::string> ClassesOf(const Dataset& data) {
  return data.task() == Task::kRegress ? std::vector<std::string>() : Factor(*data.labels).values;
}

// Throws DataError unless there are rows and columns, everything has one entry for each row, the
// weights are usable, and there are not too many classes.
void CheckDataset(const Dataset& data);

// Throws DataError unless `classes` look like those of a classification. With `rows`, most of many
// classes must also have more than one row.
void RequireClasses(std::span<const std::string> classes, std::string_view target,
                    std::optional<std::size_t> rows = std::nullopt);

// Returns whether `RequireClasses` would let these labels pass.
bool LookLikeClasses(const Column& labels);

// Removes repeats, and sorts as scikit-learn does: numbers by value, and text by its bytes.
void SortClasses(std::vector<std::string>& classes, LabelType type);

// Returns the rows that have a positive weight and, if there are labels, a label. It counts the
// unlabelled ones in a notice, and throws DataError if no row is left.
Indices UsableRows(const Dataset& data, const Context& context);

}  // namespace poolwise
