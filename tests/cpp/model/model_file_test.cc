#include "scenarios.h"

namespace poolwise::test {
namespace {

TEST(ModelFile, GivesTheRightAnswerOrNone) {
  const Dataset data = Blobs(40, 3, 3, 1);
  ExpectRightOrRefused(Train(data).Serialize(), [&](const std::string& bytes) {
    return Model::Parse(bytes).Predict(data.features).probabilities;
  });
}

}  // namespace
}  // namespace poolwise::test
