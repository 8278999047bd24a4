#include <fmt/format.h>
#include <gtest/gtest.h>
#include "scenarios.h"

namespace poolwise::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Roles, LeaveOutWhatOnlyNamesRowsUnlessIncluded) {
  std::string text = ",n,user,when,part_id,x,valid,label\n";
  for (int i = 0; i < 12; ++i)
    text += fmt::format("{},{},u{},2024-01-{:02},{},{},{},a\n", 3 * i, i + 1, i, i % 3 + 1, i % 4,
                        i % 5, i % 3);
  Listener listener;
  EXPECT_THAT(AssignRoles(Read(text), {.target = "8"}, listener.runtime()).features.names(),
              ElementsAre("when", "part_id", "x", "valid"));
  EXPECT_THAT(listener.heard, testing::AllOf(HasSubstr("\"user\", which looks like an id"),
                                             HasSubstr("Roles::include")));
  EXPECT_THAT(AssignRoles(Read(text), {.target = "label", .ignore = {"x"}, .include = {"n"}})
                  .features.names(),
              ElementsAre("n", "when", "part_id", "valid"));
}

}  // namespace
}  // namespace poolwise::test
