#include <chrono>
#include "support.h"

namespace poolwise::test {
namespace {

TEST(Train, RefusesARegressionTarget) {
  const Table table = ToTable(Noise(300, 2, 1));
  EXPECT_THAT([&] { Train(Dataset(table, table.columns()[0])); },
              FailsWith<DataError>("looks like a regression target"));
}

}  // namespace
}  // namespace poolwise::test
