#include <cstring>

#include "base/random.h"
#include "base/record.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

TEST(ModelFile, GivesTheRightAnswerOrNone) {
  const Dataset data = Blobs(40, 3, 3, 1);
  ExpectRightOrRefused(Train(data).Serialize(), [&](const std::string& bytes) {
    return Model::Parse(bytes).Predict(data.features).probabilities;
  });
}

// The checksum is made again after each change, so only the loaders' own checks stand in the way.
TEST(ModelFile, RefusesOrSurvivesForgedBoostedTrees) {
  const Dataset data = Shops(300, 40, 1);
  const std::string bytes = Train(data, TrainOptions::Fast()).Serialize();
  constexpr std::size_t kHeaderBytes = 24;
  Random random(1);
  std::size_t refused = 0;
  for (int attempt = 0; attempt < 1000; ++attempt) {
    std::string forged = bytes;
    forged[kHeaderBytes + random.Below(bytes.size() - kHeaderBytes)] =
        static_cast<char>(random.Bits());
    const std::uint64_t checksum = Hash(std::string_view(forged).substr(kHeaderBytes));
    std::memcpy(&forged[kHeaderBytes - sizeof checksum], &checksum, sizeof checksum);
    try {
      EXPECT_EQ(Model::Parse(forged).Predict(data.features).rows(), 300);
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

}  // namespace
}  // namespace poolwise::test
