#include <thread>
#include "scenarios.h"

namespace poolwise::test {
namespace {

using testing::ElementsAre;

// With one thread a call never enters oneTBB, so ThreadSanitizer can follow this test.
TEST(Sharing, ThreadsRankAndPredictWhileOthersChangeThePool) {
  const Scratch scratch;
  const Runtime alone{.threads = 1};
  Pool shared(scratch / "pool");
  const Dataset batch = Blobs(40, 3, 2, 9);
  shared.Add("home", Blobs(100, 3, 2, 1), Quickly(), alone);
  const Model model = shared.Export("home");
  const std::vector<double> expected = model.Predict(batch.features, alone).probabilities;
  std::vector<std::thread> threads;
  for (const int id : {1, 2}) {
    threads.emplace_back([&, id] {
      Pool own = id == 1 ? shared : Pool(scratch / "pool");
      for (int i = 0; i < 15; ++i) {
        own.Add(std::to_string(id), Blobs(30, 3, 2, i, 3, 5), Quickly(), alone);
        if (i < 14) own.Remove({std::to_string(id)});
      }
    });
    threads.emplace_back([&] {
      for (int i = 0; i < 40; ++i) {
        EXPECT_EQ(Names(shared.Rank(batch.features, {}, alone)).front(), "home");
        EXPECT_GT(Accuracy(shared.Predict(batch.features, {}, alone), batch), 0.9);
        EXPECT_EQ(model.Predict(batch.features, alone).probabilities, expected);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_THAT(Members(shared), ElementsAre("1", "2", "home"));
}

}  // namespace
}  // namespace poolwise::test
