#include <gtest/gtest.h>
#include "scenarios.h"

namespace poolwise::test {
namespace {

using testing::HasSubstr;

TEST(Encoding, CountsMissingCellsAndUnseenCategories) {
  const Model model =
      Train(AssignRoles(Read("x,c,label\n1,a,p\n2,b,q\n3,a,p\n4,b,q\n"), {.target = "label"}));
  Listener listener;
  model.Predict(Read("x,c\n,z\n2,z\n"), listener.runtime());
  EXPECT_THAT(listener.heard,
              testing::AllOf(HasSubstr("1 missing cell"), HasSubstr("2 cells with a category")));
}

}  // namespace
}  // namespace poolwise::test
