#include "poolwise/file.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

TEST(PoolFile, GivesTheRightAnswerOrNone) {
  Pool pool;
  for (const int i : {0, 1, 2}) pool.Add(std::to_string(i), Blobs(40, 3, 2, i, 3, i), Quickly());
  pool.Index();
  pool.Fit();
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

}  // namespace
}  // namespace poolwise::test
