#include "features/date_parts.h"

#include <cmath>

#include "table/calendar.h"
#include "table/column_stats.h"

namespace poolwise {
namespace {

// Files store these by number.
enum Part : std::uint8_t { kMonth, kDay, kWeekday, kHour, kTime, kInterval, kPartCount };

class DateParts : public Step {
 public:
  DateParts(std::size_t source, std::size_t start, Indices parts)
      : Step(source), start_(start), parts_(std::move(parts)) {}
  DateParts(const Record& record, const Schema& schema)
      : Step(record, schema, {ColumnType::kDate}),
        start_(record.GetCount("start", schema.fields.size() - 1)),
        parts_(record.GetIndices("parts", kPartCount)) {
    RequireStored(schema.fields[start_].type == ColumnType::kDate, "step");
  }

  std::vector<Column> Apply(const Table& table, EncodingTally& /*tally*/,
                            const Context& /*context*/) const override {
    constexpr double kSecondsPerHour = 3600;
    const Column& dates = table.columns()[source()];
    std::vector values(parts_.size(), std::vector(dates.size(), std::nan("")));
    for (std::size_t row = 0; row < dates.size(); ++row) {
      if (dates.missing(row)) continue;
      const double seconds = dates.number(row);
      const CalendarDay at(seconds);
      const std::array<double, kPartCount> parts = {
          static_cast<double>(at.month),
          static_cast<double>(at.day),
          static_cast<double>(at.weekday),
          at.seconds_of_day / kSecondsPerHour,
          seconds / kSecondsPerDay,
          (seconds - table.columns()[start_].number(row)) / kSecondsPerDay};
      for (std::size_t k = 0; k < parts_.size(); ++k) values[k][row] = parts[parts_[k]];
    }
    return Map(Iota(parts_.size()),
               [&](std::size_t k) { return Column::Numbers("", std::move(values[k])); });
  }

  Record Save() const override {
    return RecordOfKind("date").PutCount("start", start_).PutIndices("parts", parts_);
  }

 private:
  std::size_t start_;
  Indices parts_;
};

// Keeps the parts that vary.
FittedStep Fit(const Table& table, std::size_t source, std::size_t start, const Indices& parts,
               const Context& context) {
  EncodingTally unused;
  const std::vector<Column> columns = DateParts(source, start, parts).Apply(table, unused, context);
  const Indices kept = Where(parts.size(), [&](std::size_t k) {
    ColumnStats stats;
    stats.Add(columns[k]);
    return stats.min < stats.max;
  });
  return {std::make_shared<DateParts>(source, start, Gather(parts, kept)), Gather(columns, kept)};
}

}  // namespace

FittedStep FitCalendar(const Table& table, std::size_t source, const Context& context) {
  return Fit(table, source, source, {kMonth, kDay, kWeekday, kHour}, context);
}

FittedStep FitTrend(const Table& table, std::size_t source, const Context& context) {
  return Fit(table, source, source, {kTime}, context);
}

FittedStep FitInterval(const Table& table, std::size_t source, std::size_t start,
                       const Context& context) {
  return Fit(table, source, start, {kInterval}, context);
}

StepPtr LoadDateParts(const Record& record, const Schema& schema) {
  return std::make_shared<DateParts>(record, schema);
}

}  // namespace poolwise
