#include "support.h"

namespace poolwise::test {
namespace {

TEST(PoolFile, IsMadeOnlyByAnAddThatSucceeds) {
  const Scratch scratch;
  Pool pool(scratch / "pool");
  EXPECT_THAT([&] { pool.Rank(ToTable({{1}})); }, FailsWith<FileError>("there is no pool"));
  EXPECT_THAT([&] { pool.Add("a", Dataset(ToTable({{1}, {INFINITY}}))); },
              FailsWith<DataError>("infinity"));
  EXPECT_FALSE(std::filesystem::exists(scratch / "pool"));
}

}  // namespace
}  // namespace poolwise::test
