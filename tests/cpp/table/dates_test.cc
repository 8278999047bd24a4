#include "table/dates.h"
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <ctime>
#include "scenarios.h"

namespace poolwise::test {
namespace {

// The C library, which shares no code with the parser, writes the dates.
RC_GTEST_PROP(Dates, ComeBackFromEachUsualSpelling, ()) {
  const std::time_t seconds =
      *rc::gen::resize(100, rc::gen::inRange<std::time_t>(0, 3'000'000'000));
  std::tm fields{};
  gmtime_r(&seconds, &fields);
  DateParser parser;
  for (const std::string day : {"%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%d.%m.%Y", "%d-%m-%y",
                                "%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%a, %d %b %Y", "%m/%d/%Y"}) {
    for (const char* time : {" %H:%M:%S", "T%H:%M:%SZ", " %I:%M:%S %p", " %H:%M:%S.000 +0000"}) {
      std::array<char, 64> cell{};
      RC_ASSERT(std::strftime(cell.data(), cell.size(), (day + time).c_str(), &fields) > 0U);
      const DateOrder order = day.starts_with("%m") ? DateOrder::kMonthFirst : DateOrder::kDayFirst;
      RC_LOG() << cell.data();
      RC_ASSERT(parser.ParseDate(cell.data()).value_or(Date()).Under(order) == seconds);
    }
  }
  const CalendarDay at(static_cast<double>(seconds));
  RC_ASSERT(std::cmp_equal(at.month, fields.tm_mon + 1) &&
            std::cmp_equal(at.weekday % 7, fields.tm_wday));
}

TEST(Dates, MayMixDaysTimesAndOffsetsInOneColumn) {
  const Column dates = Words({"2024-03-01", "2024-03-01T12:30:00+02:00", "2024-03-01 01:00-05:30",
                              "Mar 2024", "unknown", "20240302"})
                           .As(ColumnType::kDate);
  EXPECT_EQ(Cells(Table({dates})),
            "#2024-03-01|2024-03-01 10:30:00|2024-03-01 06:30:00|2024-03-01||2024-03-02");
  for (const char* cell : {"1.2.10", "2-10", "2024-02-30", "1234-05", "May", "B-727-200"})
    EXPECT_FALSE(LooksLikeDate(cell)) << cell;
}

TEST(Dates, HaveFurtherForms) {
  for (const char* cell :
       {"2023-10-22 21:21:07 EST", "2023-10-22 21:21:07 +0000 UTC", "2023-10-22 21:21:07,123",
        "20231022T212107Z", "Sun Oct 22 21:21:07 2023", "October 22nd, 2023 at 09:21:07 PM",
        "20231022212107"})
    EXPECT_EQ(Words({cell}).As(ColumnType::kDate).text(0), "2023-10-22 21:21:07") << cell;
  for (const char* cell : {"2023-Q4", "2023Q4", "202310", "10/2023"})
    EXPECT_EQ(Words({cell}).As(ColumnType::kDate).text(0), "2023-10-01") << cell;
  const auto year_first =
      Map(Iota(28), [](std::size_t day) { return "23/10/" + std::to_string(101 + day).substr(1); });
  EXPECT_THAT([&] { Words(year_first).As(ColumnType::kDate); }, FailsWith<DataError>("year first"));
}

TEST(Times, AreSeconds) {
  const std::vector<std::pair<const char*, double>> cases = {
      {"14:30", 52'200},  {"12:15 AM", 900},          {"36:10:05", 130'205},
      {"1h 30m", 5400},   {"3 days", 259'200},        {"PT1H30M", 5400},
      {"P1DT1S", 86'401}, {"1 day, 0:00:01", 86'401}, {"-1 days +23:00:00", -3600}};
  DateParser parser;
  for (const auto& [cell, seconds] : cases) EXPECT_EQ(parser.ParseTime(cell), seconds) << cell;
  for (const char* cell : {"5 m", "P1M", "3:1", "10:75", "7"})
    EXPECT_FALSE(parser.ParseTime(cell)) << cell;
}

}  // namespace
}  // namespace poolwise::test
