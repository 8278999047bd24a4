#include "store/scrubbing_vfs.h"

#include "support.h"

namespace poolwise::test {
namespace {

TEST(ScrubPage, ZeroesOnlyTheUnusedMiddleOfALeaf) {
  std::vector<unsigned char> page(512, 'x');
  // It has two cells, whose content starts at byte 300.
  std::ranges::copy(std::array<unsigned char, 8>{13, 0, 0, 0, 2, 1, 44, 0}, page.begin());
  std::vector<unsigned char> expected = page;
  std::fill(expected.begin() + 12, expected.begin() + 300, 0);
  std::vector<unsigned char> overflow = page;
  overflow[0] = 0;
  const std::vector<unsigned char> untouched = overflow;
  ScrubPage(page);
  ScrubPage(overflow);
  EXPECT_EQ(page, expected);
  EXPECT_EQ(overflow, untouched);
}

}  // namespace
}  // namespace poolwise::test
