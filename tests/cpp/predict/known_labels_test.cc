#include "scenarios.h"

namespace poolwise::test {
namespace {

Column OnlyAt(const Indices& rows, const Column& labels) {
  return Labels(Map(Iota(labels.size()),
                    [&](std::size_t row) { return Contains(rows, row) ? labels.text(row) : ""; }));
}

Pool PoolOfBlobs() {
  Pool pool;
  pool.Add("a", Blobs(600, 4, 3, 1, 2.5), Quickly());
  return pool;
}

Dataset Relabelled(Dataset data, const std::map<std::string, std::string>& names) {
  data.labels = Labels(Map(Iota(data.labels->size()), [&](std::size_t row) {
    const std::string label = data.labels->text(row);
    return names.contains(label) ? names.at(label) : label;
  }));
  return data;
}

TEST(KnownLabels, TeachAChangedRuleOrANewClassAndAreKeptAsGiven) {
  const Pool pool = PoolOfBlobs();
  const std::vector<std::string> classes = pool.classes();
  using Names = std::map<std::string, std::string>;
  for (const Names& names :
       {Names{{classes[0], classes[1]}, {classes[1], classes[0]}}, Names{{classes[0], "new"}}}) {
    const Dataset batch = Relabelled(Blobs(600, 4, 3, 2, 2.5), names);
    const Indices asked = pool.Suggest(batch.features, {}, {30});
    const Predictions taught =
        pool.PredictBy(batch.features, {.known = OnlyAt(asked, *batch.labels)}).predictions;
    ExpectProper(taught);
    EXPECT_LT(Accuracy(pool.Predict(batch.features), batch), 0.67);
    EXPECT_GT(Accuracy(taught, batch), 0.8);
    for (const std::size_t row : asked) EXPECT_EQ(taught.label(row), batch.labels->text(row));
  }
}

TEST(KnownLabels, ChangeLittleWhereThePoolIsAlreadyRight) {
  const Pool pool = PoolOfBlobs();
  const Dataset batch = Blobs(3000, 4, 3, 2, 2.5);
  const Predictions plain = pool.Predict(batch.features);
  const auto with = [&](const Indices& rows, int threads) {
    return pool.PredictBy(batch.features, {.known = OnlyAt(rows, *batch.labels)}, {}, {threads})
        .predictions;
  };
  EXPECT_EQ(with({}, 0).probabilities, plain.probabilities);
  EXPECT_GT(Accuracy(with(Iota(20), 0), batch), Accuracy(plain, batch) - 0.01);
  EXPECT_EQ(with(Iota(300), 1).probabilities, with(Iota(300), 2).probabilities);
}

TEST(Suggest, SpreadsOverTheBatchAndSkipsKnownRows) {
  const Pool pool = PoolOfBlobs();
  const Dataset batch = Blobs(90, 4, 3, 2, 6);
  const Indices first = pool.Suggest(batch.features, {}, {3});
  EXPECT_THAT(Map(first, [](std::size_t row) { return row % 3; }),
              testing::UnorderedElementsAre(0, 1, 2));
  Indices all = pool.Suggest(batch.features, {.known = OnlyAt(first, *batch.labels)}, {1000});
  all.insert(all.end(), first.begin(), first.end());
  EXPECT_THAT(all, testing::UnorderedElementsAreArray(Iota(90)));
  EXPECT_THAT([&] { pool.Suggest(batch.features, {}, {0}); }, FailsWith<OptionError>("count"));
}

}  // namespace
}  // namespace poolwise::test
