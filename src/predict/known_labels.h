// Brings a batch's table, its few labels and its predictions to the methods of
// `adapt/few_labels.h`.
#pragma once

#include <optional>

#include "base/context.h"
#include "base/sequence.h"
#include "model/decision_rule.h"
#include "predict/value_rule.h"

namespace poolwise {

// In both, `rows` are conformed, `predictions` have probabilities, and `known` is missing where the
// label is not known.

// Gives the known rows their labels, and corrects the others. A label may be a new class.
void UseKnownLabels(const Table& rows, const Column& known, const DecisionRule& rule,
                    Predictions& predictions, const Context& context);

// Does the same in a regression, whose predictions have spreads. A known row's spread becomes zero.
void UseKnownTargets(const Table& rows, const Column& known, const ValueRule& rule,
                     Predictions& predictions, const Context& context);

// Returns the places of at most `count` rows without labels, the most useful first.
Indices SuggestRows(const Table& rows, const std::optional<Column>& known,
                    const Predictions& predictions, std::size_t count, const Context& context);

}  // namespace poolwise
