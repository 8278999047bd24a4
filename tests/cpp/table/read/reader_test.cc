#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include "base/sequence.h"
#include "poolwise/report.h"
#include "scenarios.h"
#include "table/schema.h"

namespace poolwise::test {
namespace {

using testing::HasSubstr;

constexpr const char* kClean = "size,depth,kind\n1.5,2,a\n-3,4.25,b\n1200.5,6,a\n";

TEST(Read, JoinsLiveBlocksWhoseColumnTurnsOutToBeText) {
  ReadOptions options;
  options.live = true;
  EXPECT_EQ(Cells(Read("size,kind\n1,\n2,a", options)), "#1|2 $|a");
}

TEST(Read, QuotesATitleAfterAnOpenQuoteMadeItReadAhead) {
  ReadOptions options;
  options.live = true;
  std::string notices;
  Runtime runtime;
  runtime.notice = [&](std::string_view text) { notices += text; };
  Read("Site-01-02;\"x \"\"y\"\"\r\n2.000,5;?;z\r\n", options, runtime);
  EXPECT_THAT(notices, HasSubstr("Site-01-02"));
}

TEST(Read, GivesOneTableHoweverItWasSaved) {
  const Table clean = Read(kClean);
  ASSERT_EQ(Cells(clean), "#1.5|-3|1200.5 #2|4.25|6 $a|b|a");
  for (const char* text : {
           "size;depth;kind\r\n1,5;2;a\r\n-3;4,25;b\r\n1.200,5;6;a\r\n",
           "size\tdepth\tkind\n1.5\t2\ta\n-3\t4.25\tb\n1,200.5\t6\ta",
           "  size  depth kind\n   1.5      2    a\n    -3   4.25    b\n1200.5      6    a\n",
           "\xEF\xBB\xBF\"size\",\"depth\",\"kind\"\r\"1.5\",\"2\",\"a\"\r\"-3\",\"4.25\","
           "\"b\"\r\"1200.5\",\"6\",\"a\"\r",
           "size,depth,kind\n\"1,5\",2,a\n-3,\"4,25\",b\n\"1200,5\",6,a\n",
           "Readings,,\nfrom the north site\n\nsize, depth , kind\n1.5, 2, a\n,,\n\n-3, 4.25, "
           "b\n1200.5, +6, a\n\n",
           "sep=;\nsize;depth;kind;\n1.5;2;a;\n-3;4.25;b;\n1.2005e3;6;a;\n",
           "# size|depth|kind\n1.5|2|a\n-3|4.25|b\n1200.5|6|a\n",
           "% a comment\n@RELATION r\n@attribute size real\n@attribute 'depth' numeric\n@attribute "
           "kind {a,b}\n@data\n1.5,2,'a'\n% more\n-3,4.25,b\n{0 1200.5, 1 6}\n",
       }) {
    const Table table = Read(text);
    EXPECT_EQ(Cells(table), Cells(clean)) << text;
    EXPECT_EQ(table.names(), clean.names()) << text;
  }
  const Table headerless = Read("1.5,2,a\n-3,4.25,b\n1200.5,6,a\n");
  EXPECT_EQ(Cells(headerless), Cells(clean));
  EXPECT_FALSE(headerless.named());
}

TEST(Read, TakesLibsvmText) {
  EXPECT_EQ(Cells(Read("+1 1:0.5 3:2\r\n-1 2:7 # why\n")), "$+1|-1 #0.5|0 #0|7 #2|0");
}

TEST(Read, KnowsMissingNumbersFromCategoriesThatAreSpelledAlike) {
  EXPECT_EQ(Cells(Read("x,y\n1,NA\n,None\n?,a\nNA,?\nNaN,b\nnull,a\n2,\n")),
            "#1||||||2 $NA|None|a||b|a|");
  EXPECT_EQ(Cells(Read("x,y\n1,a\n-999,b\n", {.missing = {"-999"}})), "#1| $a|b");
}

TEST(Read, TellsCodedCategoriesFromStrayWords) {
  std::string doors = "x,doors\n";
  std::string numbers = "x,y\n";
  for (int i = 0; i < 120; ++i) {
    doors += fmt::format("{},{}\n", i, i < 90 ? std::to_string(i / 30 + 2) : "5more");
    numbers += fmt::format("{},{}\n", i, i == 70 ? "broken" : std::to_string(i % 3));
  }
  EXPECT_EQ(Read(doors).at("doors").type(), ColumnType::kCategory);
  EXPECT_THAT(
      [&] { Read(numbers); },
      FailsWith<DataError>("data.csv, line 72, column \"y\": expected a number, found \"broken\""));
  EXPECT_EQ(Read(numbers, {.categorical = {"2"}}).at("y").text(70), "broken");
}

TEST(Read, NamesTheCauseOfWhatItCannotRead) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "no rows"},
      {"x,y\n", "no rows"},
      {"x,y\n1,2\n3,inf\n", "line 3, column \"y\""},
      {"x,y\n1,2\n3,4\n5\n6,7\n", "line 4: found 1 cell"},
      {"x,y\n1,a\n2,\"b\n3,c\n", "never closes"},
      {"x;y\n1,234;1\n5,678;2\n", "`decimal`"},
      {"1,oops,3\n4,5,6\n7,8,9\n", "`header`"},
      {"x,y\n1,caf\xE9\n", "`encoding = "},
      {std::string("\xFF\xFEx\0,\0y\0", 8), "`encoding = "},
      {"PK\x03\x04....", "spreadsheet"},
      {"x,y\n1,\"" + std::string(1'100'000, 'z') + "\"\n", "bytes long"},
      {"x,y\n" + std::string(17'000'000, '1'), "no row ends"},
      {"1,3 1:2 4:1\n2 1:1\n", "several labels"},
      {"1 1:2 999999999:1\n", "limit"}};
  for (const auto& one : cases)
    EXPECT_THAT([&] { Read(one.first); }, FailsWith<DataError>(one.second)) << one.second;
  EXPECT_EQ(Cells(Read("x,y\n1,caf\xE9\n", {.encoding = "latin1"})), "#1 $caf\u00E9");
  EXPECT_EQ(Cells(Read("x;y\n1,234;1\n5,678;2\n", {.decimal = ','})), "#1.234|5.678 #1|2");
}

TEST(Read, PrefersATrueDelimiterOrAKnownHeaderToBlanks) {
  EXPECT_EQ(Cells(Read("term,grade\n36 months,A\n60 months,B\n")), "#36|60 $A|B");
  EXPECT_EQ(Cells(Read("a b\n1,5 2,5\n3,5 4,5\n")), "#1.5|3.5 #2.5|4.5");
  EXPECT_EQ(Cells(Read("v;k;y\n7,61;a;hi\n5,26;b;hi\n")), "#7.61|5.26 $a|b $hi|hi");
  const Schema towns = SchemaOf(Table({Words({"Ulm"})}));
  EXPECT_EQ(Cells(Read("x\nRoute 66\nPier 39\n", {.schema = towns})), "$Route 66|Pier 39");
}

TEST(Read, KnowsAHeaderThatIsRepeatedOrNumeric) {
  EXPECT_EQ(Cells(Read("x,y\n1,a\nx,y\n2,b\n")), "#1|2 $a|b");
  std::string rows;
  for (int i = 0; i < 20; ++i) rows += fmt::format("{},{},{}\n", i % 7, i % 5, "ab"[i % 2]);
  EXPECT_THAT(Read("2019,2020,kind\n" + rows).names(),
              testing::ElementsAre("2019", "2020", "kind"));
  EXPECT_FALSE(Read("1,3,rare\n" + rows).named());
}

TEST(Read, LetsTheWholeFileSettleWhatItsFirstBlockCannot) {
  std::string text = "code,when,note\n";
  for (int i = 0; i < 50'000; ++i) text += fmt::format("{},1/2/2024,{:x<90}\n", i % 30, "");
  const Table table = Read(text + "7K,13/2/2024,x\n8K,1/2/2024,x\n");
  EXPECT_EQ(Cells(table.Slice(49'999, 50'001)).substr(0, 29), "$19|7K #2024-02-01|2024-02-13");
  EXPECT_THAT([&] { Read(text + "broken,1/2/2024,x\n"); }, FailsWith<DataError>("line 50002"));
}

TEST(Read, KeepsTheLastLetterOfAnEncodingThatWaitsForAccents) {
  EXPECT_EQ(Cells(Read("x,y\n1,cafe", {.encoding = "windows-1258"})), "#1 $cafe");
}

TEST(Read, FollowsTheArffSpecification) {
  const std::string head =
      "@relation r % why\n@attribute x real % why\n@attribute y {y,'a\\tb','5%'}\n@data\n";
  EXPECT_EQ(Cells(Read(head + "2,y % checked\n3\t'a\\tb'\n4 , '5%'%\n")), "#2|3|4 $y|a\tb|5%");
  EXPECT_THAT([&] { Read(head + "2,n\n"); }, FailsWith<DataError>("line 5: attribute 2 is \"n\""));
  const Scratch scratch;
  const Dataset data =
      ReadDataset(scratch.Write("w.arff", head + "2,y,{5}\n3,y\n{0 1}, {0.5}\n"), {.target = "y"});
  EXPECT_THAT(data.weights, testing::ElementsAre(5, 1, 0.5));
  EXPECT_EQ(Cells(data.features), "#2|3|1");
  EXPECT_EQ(Cells(Read("@relation r\n@attribute d date \"MM/dd/yyyy\"\n@data\n01/02/2024\n")),
            "#2024-01-02");
}

TEST(Read, AToleratedFaultKeepsItsPlace) {
  Listener listener;
  EXPECT_EQ(
      Cells(Read("x,y\n1,2\n3\n4,\"5\n6,oops\n7,8\n9,9\n", {.tolerant = true}, listener.runtime())),
      "#1||||7|9 #2||||8|9");
  EXPECT_THAT(listener.heard,
              testing::AllOf(HasSubstr("line 3"), HasSubstr("line 4"), HasSubstr("line 5")));
}

TEST(Read, FollowsAStoredSchema) {
  const Scratch scratch;
  const Dataset data =
      ReadDataset(scratch.Write("train.csv", "zip,size,label\nx1,1,007\n02,2,7\nx3,3,7\n"),
                  {.target = "label"});
  EXPECT_EQ(data.labels->text(0), "007");
  const auto batch = [&](const std::string& text) {
    return Cells(
        ReadDataset(scratch.Write("batch.csv", text), {}, {.schema = data.schema}).features);
  };
  EXPECT_EQ(batch("note, SIZE ,zip\nanything,5,02\n1,6,02\n"), "$2|2 #5|6");
  EXPECT_EQ(batch("02,5\n02,6\n"), "$2|2 #5|6");
  EXPECT_THAT([&] { batch("zip,weight\nx1,1\n"); },
              FailsWith<DataError>("lacks the column \"size\""));
  EXPECT_THAT([&] { batch("zip,size,size\nx1,1,2\n"); }, FailsWith<DataError>("both named"));
}

RC_GTEST_PROP(Read, GivesBackWhatTheWriterWrote, ()) {
  const auto word = rc::gen::map(
      rc::gen::container<std::string>(rc::gen::elementOf(std::string("ab,;\" \n\t'|"))),
      [](const std::string& text) { return "w" + text; });
  const auto cells = *rc::gen::nonEmpty(rc::gen::container<std::vector<std::string>>(word));
  const Predictions predictions{{"1.5"}, Indices(cells.size()), std::vector(cells.size(), 1.0)};
  const Table table = Read(PredictionWriter({}).Format(predictions, {{Labels(cells)}}),
                           {.delimiter = ',', .header = true});
  RC_ASSERT(Map(Iota(table.rows()), [&](std::size_t row) { return table.at("label").text(row); }) ==
            cells);
}

// Padding sends every line down the general path, and plain lines take a quicker one.
RC_GTEST_PROP(Read, GivesTheSameForPlainAndPaddedCells, ()) {
  const auto cell = rc::gen::element<std::string>("1", "-2.5", "-0", "1e3", "+4", "5%", "", "?",
                                                  "NA", "--1", "-", "1x", "inf", "\"7\"", "a b");
  const auto rows = *rc::gen::container<std::vector<std::vector<std::string>>>(
      3, rc::gen::container<std::vector<std::string>>(*rc::gen::element(1, 2, 2, 2, 3), cell));
  const auto read = [&](const char* padding) -> std::string {
    std::string text = "x,y\n1,a\n2,a\n3,a\n4,a\n";
    for (const auto& row : rows) text += fmt::format("{}{}\n", padding, fmt::join(row, ","));
    Listener listener;
    const Table table = Read(text,
                             {.delimiter = ',',
                              .header = true,
                              .categorical = {"y"},
                              .numeric = {"x"},
                              .tolerant = true},
                             listener.runtime());
    return Cells(table) + std::to_string(std::ranges::count(listener.heard, '\n'));
  };
  RC_ASSERT(read("") == read(" "));
}

RC_GTEST_PROP(Read, GivesBackEveryNumber, (const std::vector<double>& values)) {
  std::string text = "x;y\n0,5;0\n";
  for (const double value : values) text += fmt::format("{};0\n", value);
  std::ranges::replace(text, '.', ',');
  const Table table = Read(text, {.decimal = ','});
  RC_ASSERT(Map(Iota(values.size()),
                [&](std::size_t row) { return table.at("x").number(row + 1); }) == values);
}

}  // namespace
}  // namespace poolwise::test
