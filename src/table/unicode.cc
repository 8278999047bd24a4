#include "table/unicode.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <memory>

namespace poolwise {
namespace {

enum class Role : std::uint8_t { kGap, kInWord, kAlone };

const utf8proc_uint8_t* Bytes(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

// Returns the first character and its length. A byte that starts none counts as a blank.
std::pair<utf8proc_int32_t, std::size_t> FirstCharacter(std::string_view text) {
  utf8proc_int32_t character = 0;
  const utf8proc_ssize_t length = utf8proc_iterate(Bytes(text), std::ssize(text), &character);
  if (length <= 0) return {' ', 1};
  return {character, length};
}

Role RoleOf(utf8proc_int32_t character) {
  const utf8proc_property_t& property = *utf8proc_get_property(character);
  const auto category = static_cast<utf8proc_category_t>(property.category);
  // Wide letters are ideographs and kana, apart from the parts of Korean syllables.
  if (category == UTF8PROC_CATEGORY_LO && property.charwidth == 2 &&
      property.boundclass != UTF8PROC_BOUNDCLASS_L)
    return Role::kAlone;
  if (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO) return Role::kInWord;
  const bool symbol = category >= UTF8PROC_CATEGORY_SM && category <= UTF8PROC_CATEGORY_SO;
  return symbol || character == '!' || character == '?' ? Role::kAlone : Role::kGap;
}

struct AsciiLetter {
  char folded;
  Role role;
};

const std::array<AsciiLetter, 128>& AsciiLetters() {
  static const auto letters = [] {
    std::array<AsciiLetter, 128> all{};
    for (int i = 0; i < std::ssize(all); ++i)
      all[i] = {static_cast<char>(utf8proc_tolower(i)), RoleOf(i)};
    return all;
  }();
  return letters;
}

}  // namespace

std::size_t CurrencySignBytes(std::string_view text) {
  if (text.empty() || IsAscii(text.front())) return text.starts_with('$') ? 1 : 0;
  const auto [character, length] = FirstCharacter(text);
  return utf8proc_category(character) == UTF8PROC_CATEGORY_SC ? length : 0;
}

std::string Composed(std::string_view text) {
  if (std::ranges::all_of(text, IsAscii)) return std::string(text);
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(Bytes(text), std::ssize(text), &bytes, UTF8PROC_COMPOSE);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(bytes, &std::free);
  return size < 0 ? std::string(text) : std::string(bytes, bytes + size);
}

std::span<const std::string_view> WordSplitter::Split(std::string_view text) {
  // Unicode bounds how much folding can lengthen a text, so the buffer never moves under the views.
  constexpr std::size_t kMaxGrowth = 11;
  constexpr std::size_t kMaxParts = 18;
  folded_.resize(std::max(folded_.size(), kMaxGrowth * text.size() + kReadableBytes));
  const auto& ascii = AsciiLetters();
  std::size_t count = 0;
  char* word = folded_.data();
  char* end = word;
  // Takes in a character of `size` bytes that has been written at `end`. No branch could predict
  // where words end, so each view is written, and then kept or not.
  const auto take = [&](Role role, std::size_t size) {
    if (words_.size() < count + 2) [[unlikely]]
      words_.resize(2 * count + 64);
    const bool ends = role != Role::kInWord;
    words_[count] = {word, end};
    count += static_cast<std::size_t>(ends) & static_cast<std::size_t>(end != word);
    if (role == Role::kAlone) [[unlikely]]
      words_[count++] = {end, size};
    end += size;
    word = ends ? end : word;
  };
  for (std::size_t at = 0; at < text.size();) {
    if (IsAscii(text[at])) {
      const AsciiLetter letter = ascii[static_cast<unsigned char>(text[at++])];
      *end = letter.folded;
      take(letter.role, 1);
      continue;
    }
    const auto [character, length] = FirstCharacter(text.substr(at));
    at += length;
    std::array<utf8proc_int32_t, kMaxParts> parts{};
    const auto options = static_cast<utf8proc_option_t>(  // NOLINT(*EnumCastOutOfRange): flags
        UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
    const utf8proc_ssize_t count =
        utf8proc_decompose_char(character, parts.data(), kMaxParts, options, nullptr);
    for (utf8proc_ssize_t k = 0; k < std::min(count, std::ssize(parts)); ++k) {
      take(RoleOf(parts[k]),
           utf8proc_encode_char(parts[k], reinterpret_cast<utf8proc_uint8_t*>(end)));
    }
  }
  take(Role::kGap, 0);
  return std::span(words_).first(count);
}

}  // namespace poolwise
