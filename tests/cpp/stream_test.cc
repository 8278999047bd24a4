#include "poolwise/stream.h"

#include <cmath>

#include "base/sequence.h"
#include "support.h"
#include "table/builder.h"

namespace poolwise::test {
namespace {

using Kind = StreamEvent::Kind;

// A run of rows at each level. A flipped run has its two labels swapped.
Dataset Runs(const std::vector<double>& levels, std::size_t length, std::size_t flipped_from = 99) {
  TableBuilder rows;
  std::vector<std::string> labels;
  for (std::size_t run = 0; run < levels.size(); ++run) {
    rows.Append(Blobs(length, 3, 2, 100 + run, 5, levels[run]).features);
    for (std::size_t i = 0; i < length; ++i)
      labels.push_back(std::to_string((i + (run >= flipped_from ? 1 : 0)) % 2));
  }
  return Dataset(rows.Finish(), Labels(labels));
}

Dataset Part(const Dataset& data, std::size_t begin, std::size_t end) {
  return Dataset(data.features.Slice(begin, end), data.labels->Slice(begin, end));
}

Pool TwoStates(const PoolOptions& options = {}) {
  Pool pool(options);
  pool.Add("low", Blobs(100, 3, 2, 1, 5, 0), Quickly());
  pool.Add("high", Blobs(100, 3, 2, 2, 5, 6), Quickly());
  return pool;
}

// Everything that a user sees of the rows, one string each.
std::vector<std::string> Lines(const StreamOutput& output) {
  std::vector<std::string> lines = output.models;
  for (std::size_t row = 0; row < lines.size(); ++row) {
    if (!lines[row].empty())
      lines[row] +=
          output.predictions.label(row) +
          testing::PrintToString(std::ranges::max(output.predictions.probabilities_of(row)));
  }
  return lines;
}

TEST(Stream, ReportsOneEventForEachChangeAndPredictsThroughIt) {
  const Dataset data = Runs({0, 6, 0}, 400);
  Stream stream(TwoStates());
  const StreamOutput output = stream.Process(data);
  ASSERT_THAT(Map(output.events, [](const StreamEvent& one) { return one.model; }),
              testing::ElementsAre("high", "low"));
  EXPECT_NEAR(output.events[0].row, 490, 10);
  EXPECT_EQ(output.models[700], "high");
  EXPECT_GT(Accuracy(output.predictions, data), 0.96);
}

TEST(Stream, KeepsTheWindowsExactScores) {
  const Dataset data = Runs({0, 3}, 330);
  const Pool pool = TwoStates();
  Stream stream(pool, {.window = 70});
  stream.Process(data);
  const Ranking ranking = pool.Rank(data.features.Slice(590, 660));
  for (const std::size_t i : {0, 1})
    EXPECT_NEAR(stream.Scores()[i].mmd2, ranking.models[i].mmd2, 1e-6);
}

TEST(Stream, SoundsOneAlarmForANewState) {
  const StreamOutput output = Stream(TwoStates()).Process(Runs({6, 40, 40}, 300));
  EXPECT_EQ(std::ranges::count(output.events, Kind::kNovel, &StreamEvent::kind), 1);
}

TEST(Stream, GivesTheSameOutputInAnyPiecesAndAcrossCheckpoints) {
  const Dataset data = Runs({0, 6, 12}, 150, 2);
  for (const bool learn : {false, true}) {
    const StreamOptions options{.window = 40,
                                .learn = learn,
                                .label_delay = 7,
                                .most_learned = 2,
                                .train = Quickly().train};
    const auto fresh_pool = [&] { return learn ? Pool() : TwoStates(); };
    const std::vector<std::string> whole = Lines(Stream(fresh_pool(), options).Process(data));
    const Pool pool = fresh_pool();
    Stream stream(pool, options);
    std::vector<std::string> pieces;
    for (std::size_t begin = 0, step = 1; begin < 450; begin += step, step += 3) {
      std::ranges::copy(
          Lines(stream.Process(Part(data, begin, std::min<std::size_t>(450, begin + step)))),
          std::back_inserter(pieces));
      stream = Stream(pool, options, stream.Checkpoint());
    }
    EXPECT_EQ(pieces, whole);
  }
}

TEST(Stream, SkipsARowWithNoUsableCell) {
  const StreamOutput output =
      Stream(TwoStates()).Process(Dataset(ToTable({{5, 0, 0}, {NAN, NAN, NAN}, {0, 5, 0}})));
  EXPECT_THAT(output.models, testing::ElementsAre("low", "", "low"));
  EXPECT_EQ(output.predictions.label(2), "1");
}

TEST(Stream, LearnsNothingWhileThePoolFits) {
  const Pool pool = TwoStates();
  Stream(pool, {.learn = true}).Process(Runs({0, 6}, 400));
  EXPECT_EQ(pool.Info().models.size(), 2);
}

TEST(Stream, LearnsAChangeOfRuleAndRemovesOnlyItsOwnModels) {
  const Dataset data = Runs({0, 0, 0}, 500, 1);
  const Pool pool = TwoStates();
  Stream stream(pool, {.learn = true, .most_learned = 1});
  stream.Process(Part(data, 0, 1000));
  const Dataset last = Part(data, 1000, 1500);
  EXPECT_GT(Accuracy(stream.Process(last).predictions, last), 0.95);
  EXPECT_GT(stream.summary().models_added, 0);
  EXPECT_THAT(Map(pool.Info().models, [](const MemberInfo& one) { return one.name; }),
              testing::ElementsAre("high", testing::StartsWith("learned"), "low"));
}

// The label changes every 30 rows and the rows say nothing, so only the latest labels can help.
TEST(Stream, FollowsTheLatestLabelsOnlyIfTheyComeInTime) {
  const Dataset data(
      ToTable(Noise(1500, 2, 1)),
      Labels(Map(Iota(1500), [](std::size_t row) { return std::to_string(row / 30 % 3); })));
  const auto accuracy = [&](std::size_t delay) {
    Stream stream(Pool(), {.learn = true, .label_delay = delay});
    stream.Process(Part(data, 0, 600));
    const Dataset rest = Part(data, 600, 1500);
    return Accuracy(stream.Process(rest).predictions, rest);
  };
  EXPECT_GT(accuracy(0), 0.65);
  EXPECT_NEAR(accuracy(30), 1.0 / 3, 0.08);  // following them then would always be wrong
}

TEST(Stream, UsesNoLabelBeforeItIsDue) {
  const StreamOutput output =
      Stream(Pool(), {.learn = true, .label_delay = 200}).Process(Runs({0}, 300));
  EXPECT_EQ(output.models[209], "");
  EXPECT_NE(output.models[210], "");
}

}  // namespace
}  // namespace poolwise::test
