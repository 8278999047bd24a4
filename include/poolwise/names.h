// Gives enumerators the names that they have on the command line, in Python and in JSON.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace poolwise {

// Each named enum specialises this beside its definition, in the order of its enumerators.
template <typename Enum>
inline constexpr std::array<const char*, 0> kNames{};

namespace detail {

// GCC and Clang write a template argument that no enumerator has as a cast, such as "(Method)6".
template <auto Value>
constexpr bool IsEnumerator() {
  return !std::string_view(__PRETTY_FUNCTION__).contains("= (");
}

template <typename Enum, std::size_t Count = 0>
constexpr std::size_t CountEnumerators() {
  if constexpr (IsEnumerator<static_cast<Enum>(Count)>()) {
    return CountEnumerators<Enum, Count + 1>();
  } else {
    return Count;
  }
}

}  // namespace detail

// The count is read from the enum itself, whose enumerators must count up from zero.
template <typename Enum>
inline constexpr std::size_t kEnumeratorCount = detail::CountEnumerators<Enum>();

template <typename Enum>
constexpr const auto& NamesOf() {
  static_assert(kNames<Enum>.size() == kEnumeratorCount<Enum>, "each enumerator needs a name");
  return kNames<Enum>;
}

template <typename Enum>
constexpr std::string_view NameOf(Enum value) {
  return NamesOf<Enum>().at(static_cast<std::size_t>(value));
}

}  // namespace poolwise
