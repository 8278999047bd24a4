#include "base/sequence.h"
#include "support.h"

namespace poolwise::test {
namespace {

using testing::ElementsAre;

TEST(Rank, LabelledScoresSeeAChangeOfRule) {
  const Dataset data = Blobs(200, 2, 2, 1);
  const Dataset swapped(
      data.features,
      Labels(Map(Iota(200), [](std::size_t row) { return std::to_string((row + 1) % 2); })));
  Pool pool(PlainPool({.gamma = 0.5}));
  pool.Add("a", swapped, Quickly());
  pool.Add("b", data, Quickly());
  const Dataset batch = Blobs(60, 2, 2, 2);
  const Ranking joint = pool.Rank({batch.features, batch.labels}, {.score = Score::kJoint});
  const auto with_label =
      [](const Dataset& own) {  // so far apart that the kernel between labels is zero
        return Map(Iota(own.features.rows()), [&](std::size_t row) {
          return std::vector{own.features.columns()[0].number(row),
                             own.features.columns()[1].number(row),
                             100 * std::stod(own.labels->text(row))};
        });
      };
  EXPECT_THAT(Names(joint), ElementsAre("b", "a"));
  EXPECT_NEAR(joint.models[1].mmd2,
              ReferenceMmd(with_label(swapped), with_label(batch), Gaussian({0.5})), 1e-6);
  const Ranking accuracy = pool.Rank({batch.features, batch.labels}, {.score = Score::kAccuracy});
  EXPECT_EQ(accuracy.models[0].accuracy, Accuracy(pool.Export("b").Predict(batch.features), batch));
  EXPECT_THAT([&] { pool.Rank(batch.features, {.score = Score::kJoint}); },
              FailsWith<OptionError>("need the batch's labels"));
}

TEST(Rank, TheClasswiseScoreIgnoresClassShares) {
  Pool pool;
  pool.Add("own", Blobs(300, 3, 3, 1, 5), WithoutModel());
  pool.Add("other", Blobs(300, 3, 1, 2, 4, 0.5), WithoutModel());
  const Table one_class = Blobs(100, 3, 1, 3, 5).features;
  EXPECT_EQ(Names(pool.Rank(one_class))[0], "other");
  EXPECT_EQ(Names(pool.Rank(one_class, {.score = Score::kClasswise}))[0], "own");
}

}  // namespace
}  // namespace poolwise::test
