#include "table/unicode.h"
#include <fmt/format.h>
#include "scenarios.h"

namespace poolwise::test {
namespace {

TEST(WordSplitter, FoldsAndCutsAnyScript) {
  WordSplitter splitter;
  const auto words = [&](std::string_view text) {
    return fmt::to_string(fmt::join(splitter.Split(text), "|"));
  };
  EXPECT_EQ(words("Don't PAY $5, ok?!"), "don|t|pay|$|5|ok|?|!");
  EXPECT_EQ(words("STRASSE \u041C\u0418\u0420 \uFF21\uFF22"),
            words("Stra\u00DFe \u043C\u0438\u0440 ab"));
  EXPECT_EQ(words("caf\u00E9"), words("cafe\u0301"));
  EXPECT_EQ(words("\u5F88\u597Dok\U0001F600"), "\u5F88|\u597D|ok|\U0001F600");
  EXPECT_EQ(splitter.Split("\uD55C\uAD6D\uC5B4 \u0939\u093F\u0928\u094D\u0926\u0940").size(), 2);
  EXPECT_EQ(words("a\xFF"
                  "b"),
            "a|b");
  // Of all characters, this one grows the most.
  std::string long_ones;
  for (int i = 0; i < 100; ++i) long_ones += "\uFDFA ";
  EXPECT_EQ(splitter.Split(long_ones).size(), 400);
}

}  // namespace
}  // namespace poolwise::test
