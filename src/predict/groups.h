// The calls that take a whole table, in which each group of rows is a batch of its own.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "predict/predictor.h"
#include "rank/diagnosis.h"

namespace poolwise {

// Holds one group of a table's rows, and what the pool has made of it.
struct PredictedGroup {
  const std::string& name;
  const Indices& places;  // These are the places of its rows in the table.
  const Table& rows;
  const std::optional<Column>& known;
  const Plan& plan;
  const DecisionRule& rule;
  Novelty novelty;
  Predictions predictions;  // The known labels have been used.
};

// Checks the columns' lengths, and spells their labels as the pool's classes are spelled.
BatchColumns SpelledAsClasses(BatchColumns columns, const Table& table, const Snapshot& snapshot,
                              const Context& context);

// Gives `visit` each group in turn, in the natural order of their names.
void ForEachGroup(const SnapshotPtr& snapshot, const Table& table, const BatchColumns& columns,
                  const BlendOptions& options, Outputs outputs, const Context& context,
                  const std::function<void(PredictedGroup)>& visit);

GroupedPredictions PredictGroups(const SnapshotPtr& snapshot, const Table& table,
                                 const BatchColumns& columns, const BlendOptions& options,
                                 Outputs outputs, const Context& context);

Indices SuggestInGroups(const SnapshotPtr& snapshot, const Table& table,
                        const BatchColumns& columns, const SuggestOptions& suggest,
                        const BlendOptions& options, const Context& context);

}  // namespace poolwise
