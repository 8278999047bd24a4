// What the letters of UTF-8 text are, in any script. utf8proc supplies the facts.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace poolwise {

constexpr bool IsAscii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }
constexpr bool StartsLetter(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80;
}

// Returns the length of the currency sign that `text` starts with, or zero.
std::size_t CurrencySignBytes(std::string_view text);

// Returns the text in Unicode's composed form (NFC), in which an accent has one spelling.
std::string Composed(std::string_view text);

// Cuts texts into words, and folds away case and variant forms (NFKD).
//
// A word is a run of letters, marks and digits. A symbol, an exclamation mark or a question mark is
// a word by itself, and so is each character of Chinese and Japanese, which use no blanks.
class WordSplitter {
 public:
  // This many bytes can be read from the start of any word, however short it is.
  static constexpr std::size_t kReadableBytes = 8;

  // The views last until the next call.
  std::span<const std::string_view> Split(std::string_view text);

 private:
  std::string folded_;
  std::vector<std::string_view> words_;
};

}  // namespace poolwise
