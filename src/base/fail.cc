#include "base/fail.h"

#include <algorithm>
#include <optional>

namespace poolwise {
namespace {

// `Quoted` writes out control characters, so a user's text cannot be taken for these.
constexpr char kPhraseStart = '\x1C';
constexpr char kNextSpelling = '\x1D';
constexpr char kPhraseEnd = '\x1E';

// The length of the control character that `text` starts with, or zero. Beside the ASCII ones there
// are U+0080 to U+009F, and the marks that override the direction of writing.
std::size_t ControlBytes(std::string_view text) {
  const auto within = [&](std::string_view low, std::string_view high) {
    return text.substr(0, low.size()) >= low && text.substr(0, low.size()) <= high;
  };
  if (text.front() != '\n' && (within({"\0", 1}, "\x1F") || text.front() == '\x7F')) return 1;
  if (within("\xC2\x80", "\xC2\x9F")) return 2;
  // NOLINTNEXTLINE(misc-misleading-bidirectional)
  if (within("\xE2\x80\xAA", "\xE2\x80\xAE") || within("\xE2\x81\xA6", "\xE2\x81\xA9")) return 3;
  return 0;
}

}  // namespace

std::string Abbreviated(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  while (bytes > 0 && (static_cast<unsigned char>(text[bytes]) & 0xC0U) == 0x80U)
    --bytes;  // mid-letter
  return fmt::format("{}...", text.substr(0, bytes));
}

std::string Printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const std::size_t size = ControlBytes(text);
    for (const unsigned char byte : text.substr(0, size)) safe += fmt::format("\\x{:02x}", byte);
    if (size == 0) safe += text.front();
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return safe;
}

std::string Spelled(std::string_view command_line, std::string_view python, std::string_view cpp) {
  return fmt::format("{0}{3}{1}{4}{1}{5}{2}", kPhraseStart, kNextSpelling, kPhraseEnd, command_line,
                     python, cpp);
}

std::string Render(std::string_view message, Spelling spelling) {
  std::string text;
  std::optional<int> current;  // The spelling that is being read, inside a phrase.
  for (const char letter : message) {
    if (letter == kPhraseStart) {
      current = 0;
    } else if (current && letter == kNextSpelling) {
      ++*current;
    } else if (current && letter == kPhraseEnd) {
      current.reset();
    } else if (!current || *current == static_cast<int>(spelling)) {
      text += letter;
    }
  }
  return Printable(text);
}

std::string GiveLabels() {
  return Spelled("name their column with --target", "pass them as y", "give them with the rows");
}

std::string OneLine(std::string_view text) {
  std::string line;
  for (const char letter : Printable(text)) line += letter == '\n' ? "\\n" : std::string(1, letter);
  return line;
}

std::string Quoted(std::string_view text) {
  constexpr std::size_t kMaxBytes = 60;
  return fmt::format("\"{}\"", OneLine(Abbreviated(text, kMaxBytes)));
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
