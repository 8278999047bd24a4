#include "base/fail.h"

#include <algorithm>

namespace poolwise {

std::string Quoted(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  if (text.size() <= kLongest) return fmt::format("\"{}\"", text);
  std::size_t cut = kLongest;
  while (cut > 0 && (static_cast<unsigned char>(text[cut]) & 0xC0U) == 0x80U) --cut;  // mid-letter
  return fmt::format("\"{}...\"", text.substr(0, cut));
}

std::string QuotedList(std::span<const std::string> names) {
  const std::size_t shown = std::min<std::size_t>(names.size(), 8);
  std::string list;
  for (std::size_t i = 0; i < shown; ++i) list += (i > 0 ? ", " : "") + Quoted(names[i]);
  return shown < names.size() ? fmt::format("{} and {} more", list, names.size() - shown) : list;
}

std::string Counted(std::size_t count, std::string_view noun) {
  const char* plural = noun.ends_with('s') || noun.ends_with("ch") ? "es" : "s";
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : plural);
}

}  // namespace poolwise
