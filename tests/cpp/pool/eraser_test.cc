#include "poolwise/file.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

using testing::HasSubstr;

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

}  // namespace
}  // namespace poolwise::test
