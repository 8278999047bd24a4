// Model and pool files: nothing is lost, and damage never gives a wrong answer.
#include <thread>

#include "base/cores.h"
#include "base/random.h"
#include "poolwise/file.h"
#include "support.h"

namespace poolwise::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> Members(const Pool& pool) {
  return Map(pool.Info().models, [](const MemberInfo& one) { return one.name; });
}

// Flips a bit or cuts the end, a thousand times. `answer` gives the right one or throws FileError.
void ExpectRightOrRefused(const std::string& bytes,
                          const std::function<std::vector<double>(const std::string&)>& answer) {
  const std::vector<double> right = answer(bytes);
  Random random(1);
  int refused = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    std::string damaged = bytes;
    char& byte = damaged[random.Below(trial % 3 == 0 ? std::min<std::size_t>(bytes.size(), 5000)
                                                     : bytes.size())];
    byte = static_cast<char>(static_cast<unsigned char>(byte) ^ (1U << random.Below(8)));
    if (trial % 10 == 0) damaged = bytes.substr(0, 100 + random.Below(bytes.size() - 100));
    try {
      ASSERT_EQ(answer(damaged), right) << trial;
    } catch (const FileError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

TEST(ModelFile, GivesTheRightAnswerOrNone) {
  const Dataset data = Blobs(40, 3, 3, 1);
  ExpectRightOrRefused(Train(data).Serialize(), [&](const std::string& bytes) {
    return Model::Parse(bytes).Predict(data.features).probabilities;
  });
}

TEST(PoolFile, GivesTheRightAnswerOrNone) {
  Pool pool;
  for (const int i : {0, 1, 2}) pool.Add(std::to_string(i), Blobs(40, 3, 2, i, 3, i), Quickly());
  pool.Index();
  const Table batch = Blobs(10, 3, 2, 9, 3, 0.5).features;
  ExpectRightOrRefused(pool.Serialize(), [&](const std::string& bytes) {
    return Pool::Parse(bytes).Predict(batch).probabilities;
  });
}

TEST(StoredFiles, NameAForeignOrNewerFileAndLeaveItAlone) {
  const Scratch scratch;
  const std::string text = scratch.Write("table.csv", std::string(500, 'x'));
  EXPECT_THAT([&] { Model::Load(text); }, FailsWith<FileError>("not a poolwise model"));
  EXPECT_THAT([&] { Pool(std::filesystem::path(text)).Add("a", Blobs(9, 2, 2, 1)); },
              FailsWith<FileError>("not a poolwise pool"));
  EXPECT_EQ(ReadFile(text), std::string(500, 'x'));
  std::string model = ReadFile(POOLWISE_FIXTURES "/version1.model");
  model[8] = 9;
  EXPECT_THAT([&] { Model::Parse(model); }, FailsWith<FileError>("format version 9"));
  std::string pool = ReadFile(POOLWISE_FIXTURES "/version1.pool");
  pool[63] = 9;  // the last byte of SQLite's user version
  EXPECT_THAT([&] { Pool::Parse(pool); }, FailsWith<FileError>("format version 9"));
}

TEST(StoredFiles, OfVersionOneStillPredictAsTheyDid) {
  const auto expect = [](const std::string& name, const Predictions& predictions) {
    const Table expected = ReadTable(POOLWISE_FIXTURES "/" + name + ".csv");
    ASSERT_EQ(expected.rows(), predictions.rows());
    for (std::size_t i = 0; i < predictions.probabilities.size(); ++i) {
      const std::size_t classes = predictions.classes.size();
      EXPECT_NEAR(predictions.probabilities[i],
                  expected.at("p_" + predictions.classes[i % classes]).number(i / classes), 1e-4)
          << name;
    }
  };
  const Table batch = ReadTable(POOLWISE_FIXTURES "/batch.csv");
  for (const std::string name : {"version1.model", "version1-odoao.model"})
    expect(name, Model::Load(POOLWISE_FIXTURES "/" + name).Predict(batch));
  expect("version1.pool", Pool::Parse(ReadFile(POOLWISE_FIXTURES "/version1.pool")).Predict(batch));
}

TEST(PoolFile, IsMadeOnlyByAnAddThatSucceeds) {
  const Scratch scratch;
  Pool pool(scratch / "pool");
  EXPECT_THAT([&] { pool.Rank(ToTable({{1}})); }, FailsWith<FileError>("there is no pool"));
  EXPECT_THAT([&] { pool.Add("a", Dataset(ToTable({{1}, {INFINITY}}))); },
              FailsWith<DataError>("infinity"));
  EXPECT_FALSE(std::filesystem::exists(scratch / "pool"));
}

TEST(PoolFile, RefusesConflictsAndStaysAsItWas) {
  const Scratch scratch;
  const Dataset data = Blobs(30, 3, 2, 1);
  Pool(scratch / "pool").Add("a", data, Quickly());
  const std::string before = ReadFile(scratch / "pool");
  Pool pool(scratch / "pool");
  EXPECT_THAT([&] { pool.Add("a", data); }, FailsWith<DataError>("--replace"));
  EXPECT_THAT([&] { pool.Add("b", Blobs(30, 5, 2, 1)); }, FailsWith<DataError>("5 columns"));
  EXPECT_THAT([&] { pool.Remove({"a", "b"}); }, FailsWith<DataError>("no member \"b\""));
  EXPECT_THAT([&] { Pool(scratch / "pool", {.standardize = false}); },
              FailsWith<OptionError>("scaling"));
  EXPECT_THAT([&] { Pool(scratch / "pool", {.kernel = Kernel{.gamma = 1}}); },
              FailsWith<OptionError>("kernel"));
  EXPECT_EQ(ReadFile(scratch / "pool"), before);
}

TEST(PoolFile, ErasesARemovedMembersRows) {
  const Scratch scratch;
  Pool pool(scratch / "pool");
  for (const std::string name : {"kept", "secret"}) {
    pool.Add(name + "'); DROP TABLE members; --",
             Dataset(Table({Labels({name + " cell", "other"})})));
  }
  pool.Index();
  pool.Remove({Members(pool).back()});
  EXPECT_THAT(ReadFile(scratch / "pool"),
              testing::AllOf(HasSubstr("kept cell"), testing::Not(HasSubstr("secret"))));
}

TEST(PoolFile, PinningKeepsScoresComparable) {
  Pool pool;
  pool.Add("a", Blobs(50, 3, 2, 1), WithoutModel());
  const Table batch = Blobs(50, 3, 2, 2).features;
  const double before = pool.Rank(batch).models[0].mmd2;
  pool.Pin();
  pool.Add("b", Blobs(50, 3, 2, 3, 3, 40), WithoutModel());
  EXPECT_EQ(pool.Rank(batch).models[0].mmd2, before);
  EXPECT_FALSE(pool.Rank(Blobs(50, 3, 2, 4, 3, 40).features).check_novelty({}).alarm());
  pool.Pin(false);
  EXPECT_NE(pool.Rank(batch).models[0].mmd2, before);
}

TEST(PoolFile, MergesIntoWhatOnePoolWouldBe) {
  Pool whole;
  std::array<Pool, 2> halves = {Pool(), Pool()};
  for (const int i : {0, 1, 2, 3}) {
    for (Pool* pool : {&whole, &halves.at(i % 2)})
      pool->Add(std::to_string(i), Blobs(150, 3, 2, i, 3, i), Quickly());
  }
  halves[0].Merge(halves[1]);
  const Table batch = Blobs(30, 3, 2, 9, 3, 1.5).features;
  EXPECT_EQ(halves[0].Predict(batch).probabilities, whole.Predict(batch).probabilities);
  EXPECT_EQ(halves[0].Export("1").Serialize(), whole.Export("1").Serialize());
  EXPECT_THAT([&] { halves[0].Merge(halves[1]); }, FailsWith<DataError>("already has"));
  Pool unscaled({.standardize = false});
  unscaled.Add("x", Blobs(20, 3, 2, 1), WithoutModel());
  EXPECT_THAT([&] { whole.Merge(unscaled); }, FailsWith<OptionError>("scaling"));
}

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

TEST(Cores, FollowAContainersQuota) {
  const Scratch scratch;
  scratch.Write("cpu.max", "max 100000\n");
  EXPECT_EQ(QuotaCores(scratch / ""), std::nullopt);
  scratch.Write("cpu.max", "250000 100000\n");
  EXPECT_EQ(QuotaCores(scratch / ""), 3);
}

}  // namespace
}  // namespace poolwise::test
