#include "support.h"

namespace poolwise::test {
namespace {

TEST(Rank, AppliesTheSizeCorrection) {
  const Rows stored = Noise(20, 2, 1);
  const Rows batch = Noise(30, 2, 2);
  Pool pool({.kernel = Kernel{.gamma = 1}, .standardize = false});
  pool.Add("a", Dataset(ToTable(stored)));
  const double self = ReferenceMmd(stored, {{1e9, 1e9}}, Gaussian({1})) - 1;
  EXPECT_NEAR(pool.Rank(ToTable(batch)).models[0].mmd2,
              ReferenceMmd(stored, batch, Gaussian({1})) - 0.4 * (1 - self) * 0.1 / 0.95, 1e-6);
}

}  // namespace
}  // namespace poolwise::test
