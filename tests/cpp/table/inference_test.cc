#include "table/inference.h"
#include <fmt/format.h>
#include "poolwise/types.h"
#include "scenarios.h"
#include "table/schema.h"

namespace poolwise::test {
namespace {

std::string_view TypeOfCells(const std::function<std::string(std::size_t)>& cell) {
  return NameOf(InferType(Words(Map(Iota(200), std::cref(cell)))).type.value_or(ColumnType::kId));
}

TEST(InferType, FollowsTheCells) {
  const auto each = [](const char* form) {
    return TypeOfCells([&](std::size_t i) { return fmt::format(fmt::runtime(form), i); });
  };
  EXPECT_EQ(each("{} kg"), "number");
  EXPECT_EQ(each("{}kg"), "number");
  EXPECT_EQ(each("{} min"), "time");
  EXPECT_EQ(each("[{}, 0.5]"), "vector");
  EXPECT_EQ(each("A{}"), "category");
  EXPECT_EQ(each("92233720368547758{:03}"), "category");
  EXPECT_EQ(each("ticket {} was closed by the customer"), "text");
  EXPECT_EQ(each("\u8FD9\u4E2A\u4EA7\u54C1\u5F88\u597D{}"), "text");
  EXPECT_EQ(TypeOfCells([](auto i) { return fmt::format("{}{}", i, i % 50 == 0 ? "K" : ""); }),
            "category");
  EXPECT_EQ(TypeOfCells([](auto i) { return fmt::format("{} {}", i, i % 2 == 0 ? "kg" : "lb"); }),
            "category");
}

TEST(Numbers, TakeTheirMarksFromTheColumnThenFromTrainingThenFromTheFile) {
  const std::string thousands = "x;y\n4.268;a\n998;a\n1.500;a\n2.001;a\n3.999;a\n7.000;a\n";
  const Table trained = Read(thousands);
  EXPECT_EQ(Cells(trained.Slice(0, 2)), "#4268|998 $a|a");
  EXPECT_EQ(Cells(Read("x;y\n4.268;a\n", {.schema = SchemaOf(trained)})), "#4268 $a");
  EXPECT_EQ(Cells(Read("x,y\n4.25,a\n4.268,a\n", {.schema = SchemaOf(trained)})),
            "#4.25|4.268 $a|a");
  EXPECT_EQ(Cells(Read("x;y\n4.268;0.5\n")), "#4.268 #0.5");
  EXPECT_EQ(Cells(Read("x,y\n\"5,751\",0.5\n")), "#5751 #0.5");
  const Schema fractions = LoadSchema(SaveSchema(AssignRoles(Read("x,y\n0.5,a\n"), {}).schema));
  EXPECT_EQ(Cells(Read(thousands, {.schema = fractions}).Slice(0, 2)), "#4.268|998 $a|a");
  EXPECT_EQ(Cells(SettleTypes(Table({Words({"1.125", "1.250", "2.375", "1.625", "2.125", "3 "})}))),
            "#1.125|1.25|2.375|1.625|2.125|3");
  EXPECT_THAT([] { Read("x;y\n4.268;a\n"); },
              FailsWith<DataError>("line 2, column \"x\": \"4.268\" may have"));
}

TEST(Numbers, KeepToOneUnit) {
  const Schema schema = SchemaOf(Read("x,y\n5 kg,a\n7 kg,b\n"));
  EXPECT_EQ(Cells(Read("x,y\n6,a\n8 KG,b\n", {.schema = schema})), "#6|8 $a|b");
  EXPECT_THAT([&] { Read("x,y\n6 lb,a\n", {.schema = schema}); },
              FailsWith<DataError>("expected a number of \"kg\", found \"6 lb\""));
}

TEST(Numbers, ThatWerePercentagesMayComeAsSharesButNotWithoutTheirSign) {
  const Schema schema = SchemaOf(Read("x,y\n12%,a\n70%,b\n"));
  EXPECT_EQ(Cells(Conform(schema, Read("x,y\n0.5,a\n250%,b\n", {.schema = schema}))),
            "#0.5|2.5 $a|b");
  EXPECT_THAT([&] { Read("x,y\n12,a\n", {.schema = schema}); },
              FailsWith<DataError>("12% or 0.12"));
  EXPECT_THAT([&] { Conform(schema, Read("x,y\n12,a\n")); }, FailsWith<DataError>("12% or 0.12"));
}

TEST(Pools, KeepTheUnitsAndMissingMarksOfAllTheirMembers) {
  const auto add = [](Pool& pool, const std::string& unit,
                      const std::vector<std::string>& missing) {
    const Scratch scratch;
    const std::string path = scratch.Write("a.csv", fmt::format("x,y\n1 {0},a\n2 {0},b\n", unit));
    pool.Add(unit + "rows", ReadDataset(path, {}, {.missing = missing, .schema = pool.schema()}),
             WithoutModel());
  };
  Pool kilograms;
  Pool pounds;
  add(kilograms, "", {});
  add(kilograms, "kg", {"-99"});
  add(pounds, "lb", {});
  EXPECT_THAT(kilograms.schema().value().missing, testing::ElementsAre("-99"));
  EXPECT_THAT([&] { kilograms.Merge(pounds); }, FailsWith<DataError>("is in \"kg\" in the pool"));
}

TEST(DateOrder, IsSettledOnceOrAskedFor) {
  const Schema schema = SchemaOf(Read("x,y\n1/2/2024,a\n1/13/2024,b\n"));
  EXPECT_EQ(Cells(Read("x,y\n3/4/2024,a\n", {.schema = schema})), "#2024-03-04 $a");
  EXPECT_THAT([&] { Read("x,y\n13/4/2024,a\n", {.schema = schema}); },
              FailsWith<DataError>("its month first"));
  EXPECT_EQ(Cells(Read("x,y\n1/2/2024,13/2/2024\n")), "#2024-02-01 #2024-02-13");
  EXPECT_EQ(Cells(Read("x,y\n01/02/2023,a\n01/03/2024,a\n")), "#2023-02-01|2024-03-01 $a|a");

  const std::string open = "x,y\n1/2/2024,a\n3/4/2024,b\n";
  Listener listener;
  EXPECT_THAT(AssignRoles(Read(open), {}, listener.runtime()).features.names(),
              testing::ElementsAre("y"));
  EXPECT_THAT(listener.heard, testing::HasSubstr("x=date:dmy"));
  EXPECT_THAT([&] { AssignRoles(Read(open), {.include = {"x"}}); },
              FailsWith<DataError>("day or its month"));
  EXPECT_EQ(Cells(Read(open, {.types = {"x=date:mdy"}})), "#2024-01-02|2024-03-04 $a|b");
  EXPECT_THAT([&] { Read(open, {.types = {"x=day"}}); }, FailsWith<OptionError>("date:dmy"));
}

TEST(SettleTypes, ReadsAFrameAsAFile) {
  for (const auto& cells : std::vector<std::vector<std::string>>{{"$1,200.50", "(3.25)", "NA"},
                                                                 {"1 Jan 2024", "", "2024-02-03"},
                                                                 {"2:30 PM", "9:00 AM", "-"}}) {
    const Table file = Read(fmt::format("y;x\n1;{}\n", fmt::join(cells, "\n1;")));
    EXPECT_TRUE(file.at("x").holds_numbers());
    EXPECT_EQ(Cells(SettleTypes(Table({Words(cells)}))), Cells(Table({file.at("x")})));
  }
}

}  // namespace
}  // namespace poolwise::test
