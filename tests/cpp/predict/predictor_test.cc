#include <gtest/gtest.h>
#include "support.h"

namespace poolwise::test {
namespace {

using testing::ElementsAre;

TEST(Blend, AlignsClassesByName) {
  Pool pool;
  const Table rows = ToTable(Noise(4, 2, 1));
  pool.Add("first", Dataset(rows, Labels({"b", "b", "b", "b"})), Quickly());
  pool.Add("second", Dataset(rows, Labels({"a", "c", "c", "a"})), Quickly());
  const Predictions predictions = pool.Predict(rows, {Combine::kUniform});
  EXPECT_THAT(predictions.classes, ElementsAre("a", "b", "c"));
  EXPECT_DOUBLE_EQ(predictions.probabilities_of(2)[1], 0.5);
}

}  // namespace
}  // namespace poolwise::test
