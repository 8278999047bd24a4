#include "scenarios.h"

namespace poolwise::test {
namespace {

TEST(MemberModel, AnotherToolsModelGetsTheRowsAndCountsLikeOurOwn) {
  Pool ours;
  Pool mixed;
  AddOptions options = Quickly();
  options.overall = false;
  for (const std::size_t site : {0, 1})
    ours.Add(std::to_string(site), Sites({site}, 100, site), options);
  mixed.Add("0", Sites({0}, 100, 0), Quickly());
  mixed.Add("1", Sites({1}, 100, 1), {.source = AddOptions::Source::kExternal, .uri = "there"});
  const ExternalModels external{
      .predict = [&](const std::string& name, const std::string& uri, const Table& rows) {
        EXPECT_EQ(uri, "there");
        return ours.Export(name).Predict(rows);
      }};
  const Dataset batch = Sites({0, 1, 1}, 40, 7);
  EXPECT_EQ(mixed.Predict(batch.features, {.external = external}).probabilities,
            ours.Predict(batch.features).probabilities);
  const Batch labelled(batch.features, batch.labels);
  EXPECT_EQ(
      mixed.Rank(labelled, {.score = Score::kAccuracy, .external = external}).models[0].accuracy,
      ours.Rank(labelled, {.score = Score::kAccuracy}).models[0].accuracy);
}

}  // namespace
}  // namespace poolwise::test
