#include "pool/sample.h"

#include <thread>

#include "poolwise/file.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

TEST(Sample, KeepsEveryClassAndTheSourceOrder) {
  const Dataset data(
      ToTable(
          Map(Iota(1000), [](std::size_t row) { return std::vector{static_cast<double>(row)}; })),
      Labels(Map(Iota(1000), [](std::size_t row) {
        return std::string(row == 500 ? "rare" : row % 4 == 0 ? "a" : "b");
      })));
  const Sample sample(Record::Parse(Sample(data, 41, {}).Save().Serialize()), data.schema,
                      LabelType::kText);
  const auto kept =
      Map(Iota(41), [&](std::size_t row) { return sample.data.features.columns()[0].number(row); });
  EXPECT_TRUE(std::ranges::is_sorted(kept));
  EXPECT_THAT(kept, testing::Contains(500));
  EXPECT_EQ(Where(41, [&](std::size_t row) { return sample.data.labels->text(row) == "a"; }).size(),
            10U);
}

Indices SampleRows(const Pool& pool) {
  return Map(pool.Info().models, [](const MemberInfo& one) { return one.sample_rows; });
}

TEST(Sample, IsKeptAsTheStoredSettingsSay) {
  const Dataset data = Blobs(60, 3, 2, 1);
  Pool pool;
  pool.Add("a", data, Quickly());
  pool.Add("b", data, {.source = AddOptions::Source::kGiven, .model = pool.Export("a")});
  pool.Add("c", data, {.source = AddOptions::Source::kNone, .keep_rows = 20});
  pool.Add("d", data, Quickly());
  pool.Add("e", data, WithoutModel());
  pool.Configure({.keep_rows = 0});
  pool.Add("f", data, Quickly());
  EXPECT_THAT(SampleRows(pool), testing::ElementsAre(60, 0, 20, 20, 0, 0));
  Pool paper(PoolOptions::Paper());
  paper.Add("a", data, Quickly());
  EXPECT_THAT(SampleRows(paper), testing::ElementsAre(0));
}

TEST(Sample, AppendingIsAsIfTheRowsHadComeTogether) {
  const Dataset data = Blobs(90, 3, 2, 1);
  Pool whole;
  whole.Add("a", data, Quickly());
  Pool pool;
  pool.Add("a", Part(data, 0, 50), Quickly());
  EXPECT_THAT([&] { pool.Add("a", data); }, FailsWith<DataError>("`append = true`"));
  pool.Add("a", Part(data, 50, 90), {.append = true});  // It is trained as it was before.
  EXPECT_EQ(pool.Export("a").Predict(data.features).probabilities,
            whole.Export("a").Predict(data.features).probabilities);
  pool.Add("bare", data, WithoutModel());
  EXPECT_THAT([&] { pool.Add("bare", data, {.append = true}); },
              FailsWith<DataError>("`replace = true`"));
}

TEST(Sharing, LosesNoRowsThatAreAppendedAtOnce) {
  Pool pool;
  AddOptions options = Quickly();
  options.append = true;
  {
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int i = 0; i < 4; ++i)
      threads.emplace_back([&, i] { pool.Add("a", Blobs(30, 3, 2, i), options); });
  }
  EXPECT_THAT(SampleRows(pool), testing::ElementsAre(120));
}

TEST(Sample, GoesWithItsMemberAndIsInNoCopyForPredicting) {
  const Scratch scratch;
  Pool pool(scratch / "pool", {.fingerprint_size = 3});
  const Dataset data = Drifting(Iota(4), 120, 1);
  pool.AddByDomain(data, Quickly());
  const auto rows_in = [&](const std::string& bytes, std::size_t domain) {
    return Where(120,
                 [&](std::size_t row) {
                   const auto cell = std::bit_cast<std::array<char, 8>>(
                       data.features.columns()[0].number(120 * domain + row));
                   return bytes.contains(std::string_view(cell.data(), cell.size()));
                 })
        .size();
  };
  // A cell that straddles two of the file's pages is not found.
  EXPECT_GT(rows_in(pool.Serialize(), 3), 115U);
  const std::string copy = pool.SerializeWithoutSamples(/*fitted=*/true);
  EXPECT_LE(rows_in(copy, 3), 3U);
  const Table batch = Drifting({7}, 60, 2).features;
  EXPECT_EQ(Pool::Parse(copy).Predict(batch).probabilities, pool.Predict(batch).probabilities);
  pool.Remove({"d3"});
  EXPECT_EQ(rows_in(ReadFile(scratch / "pool"), 3), 0U);
  EXPECT_GT(rows_in(ReadFile(scratch / "pool"), 2), 115U);
}

}  // namespace
}  // namespace poolwise::test
