// These are the parts about a score card, which evaluations, backtests and assessments all report.
#pragma once

#include "report/document.h"

namespace poolwise {

// Names a metric in a sentence, as in "balanced accuracy".
std::string WordsFor(Metric metric);
// Spells an accuracy as a percentage, and any other metric as a number. It is empty for NaN.
std::string SpellScore(Metric metric, double value);
// Returns a sentence that sets the card beside the majority baseline, and names a class that is
// mostly missed.
std::string BesideBaseline(const ScoreCard& card);

// Returns each class's recall, and for a page the calibration and precision-recall curves.
std::vector<Section> ScoreSections(const ScoreCard& card);
Json ScoresJson(const ScoreCard& card);

}  // namespace poolwise
