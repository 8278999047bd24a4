#include "base/cores.h"
#include "support.h"

namespace poolwise::test {
namespace {

TEST(Cores, FollowAContainersQuota) {
  const Scratch scratch;
  scratch.Write("cpu.max", "max 100000\n");
  EXPECT_EQ(QuotaCores(scratch / ""), std::nullopt);
  scratch.Write("cpu.max", "250000 100000\n");
  EXPECT_EQ(QuotaCores(scratch / ""), 3);
}

}  // namespace
}  // namespace poolwise::test
