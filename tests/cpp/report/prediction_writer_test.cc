#include <gtest/gtest.h>
#include "poolwise/report.h"
#include "support.h"

namespace poolwise::test {
namespace {

using testing::HasSubstr;

TEST(Output, KeepsHostileTextAsText) {
  const Predictions predictions{{"=1+1", "-1", "+1", "@a,b"}, {0, 1, 2, 3}, std::vector(16, 0.25)};
  EXPECT_EQ(PredictionWriter({}).Format(predictions, {}), "prediction\n'=1+1\n-1\n+1\n\"'@a,b\"\n");
  EXPECT_THAT(PredictionWriter({.json = true}).Format(predictions, {}),
              testing::StartsWith("{\"prediction\":\"=1+1\"}\n"));
  const Report report =
      Describe(Train(Dataset(ToTable(Noise(2, 2, 1)), Labels({"<script>", "\x1b[2J"}))));
  EXPECT_THAT(report.Html(),
              testing::AllOf(HasSubstr("&lt;script&gt;"), testing::Not(HasSubstr("<script>"))));
  EXPECT_THAT(report.Text(),
              testing::AllOf(HasSubstr("\\x1b[2J"), testing::Not(HasSubstr("\x1b"))));
}

}  // namespace
}  // namespace poolwise::test
