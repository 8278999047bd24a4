#include "table/domains.h"

#include "poolwise/types.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

TEST(Periods, AreNamedAsIsoNamesThem) {
  const Column days = Words({"2021-01-03", "2024-12-30", "2024-03-31 23:59:59", ""});
  const auto names = [&](Period period) {
    const Column named = Periods(days, period);
    return Map(Iota(named.size()), [&](std::size_t row) { return named.text(row); });
  };
  using testing::ElementsAre;
  EXPECT_THAT(names(Period::kDay), ElementsAre("2021-01-03", "2024-12-30", "2024-03-31", ""));
  EXPECT_THAT(names(Period::kWeek), ElementsAre("2020-W53", "2025-W01", "2024-W13", ""));
  EXPECT_THAT(names(Period::kMonth), ElementsAre("2021-01", "2024-12", "2024-03", ""));
  EXPECT_THAT(names(Period::kQuarter), ElementsAre("2021-Q1", "2024-Q4", "2024-Q1", ""));
  EXPECT_THAT(names(Period::kYear), ElementsAre("2021", "2024", "2024", ""));
  EXPECT_THAT([] { Periods(Words({"north"}), Period::kDay); }, FailsWith<DataError>("no dates"));
  EXPECT_EQ(DomainColumn("a:b").name, "a:b");
  EXPECT_EQ(DomainColumn("a:b:week").name, "a:b");
}

TEST(Domains, HaveAnOrderOnlyIfTheyAreDatesOrAreGivenOne) {
  using List = std::vector<std::string>;
  for (const List& names : std::vector<List>{
           {"01/2024", "11/2023", "12/2023"},
           {"Jan 2024", "Nov 2023", "Dec 2023"},
           {"2024-W02", "2023-W09", "2023-W10"},
           {"Q1 2024", "Q3 2023", "2023Q4"},
           {"2001", "1999", "2000"},
           {"202401", "202311", "202312"},
           {"01/02/2024", "30/12/2023", "02/01/2024"},
           {"2024-01-08/2024-01-14", "2023-12-25/2023-12-31", "2024-01-01/2024-01-07"}}) {
    EXPECT_EQ(OrderByDate(names), Indices({1, 2, 0})) << names.front();
  }
  for (const List& names : std::vector<List>{{"1", "2", "3"},
                                             {"1203", "1417"},
                                             {"jan", "feb"},
                                             {"2024", "north"},
                                             {"01/02/2024", "02/01/2024"}})
    EXPECT_EQ(OrderByDate(names), std::nullopt) << names.front();
  EXPECT_EQ(OrderOfDomains(List{"a", "10", "b", "9"}, {"b", "a"}), Indices({2, 0, 3, 1}));
  EXPECT_THAT([] { CheckOrder({"a", "c"}, {"a", "b"}); }, FailsWith<OptionError>("\"c\""));
  EXPECT_THAT([] { CheckOrder({"a", "a"}, {"a", "b"}); }, FailsWith<OptionError>("twice"));
}

}  // namespace
}  // namespace poolwise::test
