#include "poolwise/stream.h"
#include <cmath>
#include "scenarios.h"

namespace poolwise::test {
namespace {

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

TEST(Stream, GivesTheSameOutputInAnyPiecesAndAcrossCheckpoints) {
  const Dataset data = Runs({0, 6, 12}, 150, 2);
  for (const bool learn : {false, true}) {
    const StreamOptions options{
        .window = 40, .learn = learn, .label_delay = 7, .max_models = 2, .train = Quickly().train};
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

}  // namespace
}  // namespace poolwise::test
