#include "table/amounts.h"
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include "scenarios.h"

namespace poolwise::test {
namespace {

TEST(Amounts, AreReadAsPeopleWriteThem) {
  const std::vector<std::tuple<const char*, double, const char*>> cases = {
      {"$5,750.81", 5750.81, "$"}, {"-$5.5", -5.5, "$"},
      {"$-5.5", -5.5, "$"},        {"(203.54)", -203.54, ""},
      {"($2.50)", -2.5, "$"},      {"12.5-", -12.5, ""},
      {"$1.5M", 1.5e6, "$"},       {"<0.5", 0.5, ""},
      {"72 m2", 72, "m2"},         {"575 kg", 575, "kg"},
      {"2 months", 2, "month"},    {"USD 7", 7, "USD"},
      {"R$ 7", 7, "R$"},           {"\u20B91,23,456.5", 123456.5, "\u20B9"},
      {"1'234.5", 1234.5, ""},     {"12.5%", 0.125, ""},
      {"\u22123e2", -300, ""},     {"21.5\u00B0C", 21.5, "\u00B0C"}};
  for (const auto& [cell, value, unit] : cases) {
    const Amount amount = ParseAmount(cell).value_or(Amount());
    EXPECT_EQ(amount.point, value) << cell;
    EXPECT_EQ(amount.unit, unit) << cell;
  }
  EXPECT_EQ(ParseAmount("1.234,5 \u20AC").value_or(Amount()).comma, 1234.5);
  for (const char* cell :
       {"A11", "PC 17599", "1.2.3", "12,34,5", "2-10", "10 Main St", "inf", "(5", ""})
    EXPECT_FALSE(ParseAmount(cell)) << cell;
}

RC_GTEST_PROP(Amounts, ComeBackUnderEitherMark, (std::int32_t cents, bool comma)) {
  std::string cell = fmt::format("{:.2f}", std::abs(cents / 100.0));
  cell[cell.size() - 3] = comma ? ',' : '.';
  for (auto at = std::ssize(cell) - 6; at > 0; at -= 3) cell.insert(at, comma ? "." : ",");
  RC_ASSERT(ParseNumber(cents < 0 ? "(" + cell + ")" : cell, comma ? ',' : '.') == cents / 100.0);
}

}  // namespace
}  // namespace poolwise::test
