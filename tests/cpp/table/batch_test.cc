#include <fmt/format.h>
#include <gtest/gtest.h>
#include "scenarios.h"

namespace poolwise::test {
namespace {

TEST(Read, GivesTheSameRowsInBlocksAndThroughTheSpool) {
  std::string text = "a,b,c,d,e,f,g,h,i,note\n";
  constexpr std::size_t kRows = 420'000;
  for (std::size_t i = 0; i < kRows; ++i)
    text += fmt::format("{},0,0,0,0,0,0,0,0,{}\n", i, i % 1000 == 0 ? "\"two\nlines\"" : "x");
  const Scratch scratch;
  TableReader reader(scratch.Write("long.csv", text), {});
  std::size_t next = 0;
  Batch(reader).ForEachBlock([&](const Table& block) {
    ASSERT_LT(block.rows(), kRows);
    EXPECT_EQ(block.at("a").number(0), next);
    EXPECT_EQ(block.at("note").text((1000 - next % 1000) % 1000), "two\nlines");
    next += block.rows();
  });
  EXPECT_EQ(next, kRows);
}

}  // namespace
}  // namespace poolwise::test
