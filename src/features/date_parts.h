// The steps that read dates.
#pragma once

#include "features/step.h"

namespace poolwise {

// Gives the parts of a date that come round again: its month, day, weekday and hour.
FittedStep FitCalendar(const Table& table, std::size_t source, const Context& context);
// Gives the time itself.
FittedStep FitTrend(const Table& table, std::size_t source, const Context& context);
// Gives the time from the date in `start` to the one in `source`.
FittedStep FitInterval(const Table& table, std::size_t source, std::size_t start,
                       const Context& context);

StepPtr LoadDateParts(const Record& record, const Schema& schema);

}  // namespace poolwise
