// These are the findings about a batch's columns, which rankings and assessments both report.
#pragma once

#include "report/document.h"

namespace poolwise {

using ColumnDifferences = std::span<const Diagnosis::ColumnDifference>;

Section AlarmsSection(const Novelty& novelty);
Section DifferencesSection(ColumnDifferences differences, const std::string& member);
Json FindingsJson(const Novelty& novelty, ColumnDifferences differences);

}  // namespace poolwise
