// The terms of a text are its words, its pairs of neighbouring words, and the pieces of its words.
// Each is known by a hash, so a model holds no text.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "table/unicode.h"

namespace poolwise {

struct Term {
  std::uint64_t key;
  std::string_view word;  // It is empty for a pair.
};

// The results last until the next call of the same method.
class TermFinder {
 public:
  // Returns each word and each pair once.
  std::span<const Term> WordsAndPairs(std::string_view text);
  // Returns the runs of three and of four letters, in which the word's two ends count as letters.
  // A word with digits also has its form, such as 000a for 127b.
  std::span<const std::uint64_t> Pieces(std::string_view word);

 private:
  WordSplitter splitter_;
  std::vector<Term> terms_;
  std::vector<std::uint64_t> seen_;
  std::vector<std::uint64_t> pieces_;
  std::string padded_;
};

}  // namespace poolwise
