#include "table/suspects.h"
#include <fmt/format.h>
#include "scenarios.h"

namespace poolwise::test {
namespace {

TEST(FillValues, AreFarRepeatedExtremes) {
  const auto with = [](double value, std::size_t every) {
    const Rows rows = Altered(Noise(600, 1, 0), [&](std::size_t i, auto& row) {
      if (i % every == 0) row[0] = value;
    });
    return FillValues(ToTable(rows).columns().front());
  };
  EXPECT_THAT(with(-9999, 30), testing::ElementsAre(-9999));
  EXPECT_THAT(with(9.96921e36, 2), testing::ElementsAre(9.96921e36));
  EXPECT_THAT(with(1e6, 600), testing::IsEmpty());
  EXPECT_THAT(with(10, 30), testing::IsEmpty());
}

TEST(FillValues, BlindNeitherTrainingNorRanking) {
  const auto spoiled = [](Rows rows) {
    return Altered(std::move(rows),
                   [](std::size_t i, auto& row) { row[0] = i % 30 == 0 ? 9.96921e36 : row[0]; });
  };
  const auto positive = [](const auto& row) { return row[0] > 0; };
  Listener listener;
  const Model model = Train(LabelledBy(spoiled(Noise(600, 2, 0)), positive), {.learners = {"svm"}},
                            listener.runtime());
  const Dataset test = LabelledBy(Noise(300, 2, 1), positive);
  EXPECT_GT(Accuracy(model.Predict(test.features), test), 0.9);
  EXPECT_THAT(listener.heard, testing::HasSubstr("missing = {\"9.96921e+36\"}"));

  const auto site = [&](double level, std::uint64_t seed) {
    return ToTable(
        spoiled(Altered(Noise(300, 2, seed), [&](auto, auto& row) { row[0] += 3 * level; })));
  };
  Pool pool;
  for (const int k : {0, 1, 2, 3}) pool.Add(std::to_string(k), Dataset(site(k, k)), WithoutModel());
  for (const int k : {0, 1, 2, 3})
    EXPECT_EQ(Names(pool.Rank(site(k, 9))).front(), std::to_string(k));
}

TEST(CopyOfTarget, GetsAWarningAndAnIdOfItIsLeftOut) {
  std::string text = "x,code,kind_id,kind\n";
  for (int i = 0; i < 30; ++i) text += fmt::format("{0},{1},{1},k{1}\n", i % 7, 1 + i % 3);
  Listener listener;
  const Dataset data = AssignRoles(Read(text), {.target = "kind"});
  Train(data, {.learners = {"lda"}}, listener.runtime());
  EXPECT_THAT(data.features.names(), testing::ElementsAre("x", "code"));
  EXPECT_THAT(listener.heard, testing::StartsWith("column \"code\" gives the label away"));
}

}  // namespace
}  // namespace poolwise::test
