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

// The end of a message that asks for labels.
std::string GiveLabels();

std::string Abbreviated(std::string_view text, std::size_t bytes);
// `Printable`, with line feeds written out too.
std::string OneLine(std::string_view text);
// A user's text in quotes, cut to a readable length.
std::string Quoted(std::string_view text);

// The first few of `names`, quoted, and how many more there are.
std::string QuotedList(std::span<const std::string> names);

// "1 row", "2 rows", "3 classes".
std::string Counted(std::size_t count, std::string_view noun);

}  // namespace poolwise
