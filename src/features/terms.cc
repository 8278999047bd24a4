#include "features/terms.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "base/random.h"
#include "table/cells.h"

namespace poolwise {
namespace {

// Stored models depend on these hashes. Each kind of term has its own seed.
enum Seed : std::uint8_t { kWord = 1, kPiece, kForm };
static_assert(std::endian::native == std::endian::little);

[[gnu::flatten]] std::uint64_t KeyOf(std::string_view text, Seed seed) {
  // Most words fit in one number, which only needs mixing. The buffers have room to read on.
  if (text.size() >= sizeof(std::uint64_t))
    return XXH3_64bits_withSeed(text.data(), text.size(), seed);
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, text.data(), sizeof bytes);
  return Random((bytes << 8U | seed) << 8U * (sizeof bytes - 1 - text.size())).Bits();
}

std::uint64_t KeyOfPair(std::uint64_t first, std::uint64_t second) {
  return std::rotl(first * 0x9E3779B97F4A7C15U, 31) ^ second;
}

}  // namespace

std::span<const Term> TermFinder::WordsAndPairs(std::string_view text) {
  const std::span<const std::string_view> words = splitter_.Split(text);
  terms_.clear();
  // This is a set of keys, with open addressing, that is at most a quarter full.
  seen_.assign(std::bit_ceil(8 * words.size() + 1), 0);
  const std::size_t mask = seen_.size() - 1;
  const auto add = [&](std::uint64_t key, std::string_view word) {
    std::size_t slot = key & mask;
    while (seen_[slot] != 0 && seen_[slot] != key) slot = (slot + 1) & mask;
    if (std::exchange(seen_[slot], key) != key) terms_.push_back({key, word});
  };
  std::uint64_t last = 0;
  for (const std::string_view word : words) {
    const std::uint64_t key = KeyOf(word, kWord);
    add(key, word);
    if (last != 0) add(KeyOfPair(last, key), {});
    last = key;
  }
  return terms_;
}

std::span<const std::uint64_t> TermFinder::Pieces(std::string_view word) {
  // Thai and Khmer have whole phrases in a word. Anything much longer is not language.
  constexpr std::size_t kMaxBytes = 512;
  constexpr std::size_t kShortest = 3;
  constexpr std::size_t kLongest = 4;
  padded_.assign(" ").append(word.substr(0, kMaxBytes)).push_back(' ');
  pieces_.clear();
  const std::size_t size = padded_.size();
  padded_.append(WordSplitter::kReadableBytes, ' ');
  const std::string_view text(padded_.data(), size);
  for (std::size_t begin = 0; begin < text.size(); ++begin) {
    if (!StartsLetter(text[begin])) continue;
    for (std::size_t end = begin + 1, letters = 0; end <= text.size() && letters < kLongest;
         ++end) {
      if (end < text.size() && !StartsLetter(text[end])) continue;
      if (++letters >= kShortest && end - begin < text.size())
        pieces_.push_back(KeyOf(text.substr(begin, end - begin), kPiece));
    }
  }
  if (std::ranges::any_of(word, IsDigit)) {
    for (char& letter : padded_) letter = IsDigit(letter) ? '0' : 'a';
    pieces_.push_back(KeyOf(text, kForm));
  }
  return pieces_;
}

}  // namespace poolwise
