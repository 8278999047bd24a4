#include "table/spellings.h"
#include "poolwise/types.h"
#include "scenarios.h"
#include "table/schema.h"

namespace poolwise::test {
namespace {

std::string AsInTraining(const std::vector<std::string>& trained, const Column& batch) {
  const Schema schema = AssignRoles(Table({Words(trained)}), {}).schema;
  return Cells(Conform(LoadSchema(SaveSchema(schema)), Table({batch})));
}

TEST(Spellings, OfOneCategoryAreOneLevel) {
  EXPECT_EQ(AsInTraining({"01010", "x", "caf\u00E9", "1"},
                         Words({"1010", "01010.0", " x\u00A0", "cafe\u0301", "TRUE", "None"})),
            "$1010|1010|x|caf\u00E9|1|");
  EXPECT_EQ(AsInTraining({"01010", "x"}, Column::Numbers("x", {1010})), "$1010");
  EXPECT_EQ(AsInTraining({"True", "False"}, Column::Numbers("x", {0, 1})), "#0|1");
}

TEST(Spellings, ThatTrainingToldApartStayApart) {
  EXPECT_EQ(AsInTraining({"007", "7", "x"}, Words({"007", "7.0", "X"})), "$007|7|X");
  EXPECT_EQ(AsInTraining({"None", "", "x"}, Words({"None", ""})), "$None|");
}

TEST(Labels, HaveOneSpellingForEachValue) {
  const auto known = [](const std::vector<std::string>& labels,
                        const std::vector<std::string>& classes) {
    return Cells(Table({KnownLabels(Words(labels), classes)}));
  };
  EXPECT_EQ(known({"1.0", "1", "True", "0.0", "NA"}, {}), "$1|1|1|0.0|");
  EXPECT_EQ(known({"007", "7", "hid", "hId", "NA"}, {}), "$007|7|hid|hId|NA");
  EXPECT_EQ(known({"1.0", "0", "2"}, {"False", "True"}), "$True|False|2");
  EXPECT_EQ(known({"7", "8"}, {"007", "008"}), "$007|008");
  EXPECT_EQ(known({"07"}, {"007", "7"}), "$07");
  EXPECT_EQ(known({"NA"}, {"0", "1"}), "$");
}

TEST(Labels, ThatMatchNoClassGetANoticeWithBothSpellings) {
  Listener listener;
  Pool pool = PoolOfSites(1);
  Dataset later = Sites({1}, 30, 1);
  later.labels = Labels(std::vector<std::string>(30, "Yes"));
  pool.Add("later", later, Quickly(), listener.runtime());
  EXPECT_THAT(listener.heard, testing::HasSubstr("they are \"Yes\", and the classes are \""));
}

TEST(MissingMarks, MatchByValueAndAreStored) {
  const Scratch scratch;
  const std::string path = scratch.Write("a.csv", "x,c,y\n-999.0,-999,a\n2,u,b\n3,v,-999.0\n");
  const Dataset data = ReadDataset(path, {.target = "y"}, {.missing = {"-999"}});
  EXPECT_EQ(Cells(data.features) + Cells(Table({data.labels.value()})), "#|2|3 $|u|v$a|b|");
  const Table frame({Column::Numbers("x", {-999}), Column::Numbers("c", {-999})});
  EXPECT_EQ(Cells(Conform(LoadSchema(SaveSchema(data.schema)), frame)), "# $");
}

}  // namespace
}  // namespace poolwise::test
