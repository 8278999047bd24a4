#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "poolwise/error.h"

namespace poolwise {

template <typename ErrorType, typename... Args>
[[noreturn]] void Fail(fmt::format_string<Args...> format, Args&&... args) {
  throw ErrorType(fmt::format(format, std::forward<Args>(args)...));
}

// Returns the end of a message that tells the user how to give labels.
std::string GiveLabels();

std::string Abbreviated(std::string_view text, std::size_t bytes);
// Works as `Printable` does, but escapes line feeds too.
std::string OneLine(std::string_view text);
// Puts a user's text in quotes, cut to a readable length.
std::string Quoted(std::string_view text);

// Quotes the first few of `names`, and says how many more there are.
std::string QuotedList(std::span<const std::string> names);

// Gives a count with its noun, such as "1 row", "2 rows" or "3 classes".
std::string Counted(std::size_t count, std::string_view noun);

}  // namespace poolwise
