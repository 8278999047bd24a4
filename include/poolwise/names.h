// The names that enumerators have on the command line, in Python and in JSON.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "poolwise/backtest.h"
#include "poolwise/stream.h"

namespace poolwise {

// In the order of the enumerators.
template <typename Enum>
inline constexpr std::array<const char*, 0> kNames{};
template <>
inline constexpr std::array kNames<ColumnType>{"number", "category"};
template <>
inline constexpr std::array kNames<LabelType>{"text", "integer", "real", "boolean"};
template <>
inline constexpr std::array kNames<Outputs>{"labels", "probabilities"};
template <>
inline constexpr std::array kNames<Method>{"auto", "odoao", "doao", "vote", "ovo", "ovr"};
template <>
inline constexpr std::array kNames<Kernel::Type>{"gaussian", "laplacian", "linear", "polynomial",
                                                 "custom"};
template <>
inline constexpr std::array kNames<Estimator>{"biased", "unbiased", "linear"};
template <>
inline constexpr std::array kNames<Sampling>{"herded", "random"};
template <>
inline constexpr std::array kNames<Score>{"mmd", "classwise", "joint", "accuracy"};
template <>
inline constexpr std::array kNames<Combine>{"blend", "best", "softmax", "rank", "uniform"};
template <>
inline constexpr std::array kNames<AddOptions::Source>{"train", "given", "external", "none"};
template <>
inline constexpr std::array kNames<Scheme>{"within", "leave-out", "past"};
template <>
inline constexpr std::array kNames<StreamEvent::Kind>{"switched", "novel", "model_added",
                                                      "model_removed"};

template <typename Enum>
constexpr std::string_view NameOf(Enum value) {
  return kNames<Enum>.at(static_cast<std::size_t>(value));
}

}  // namespace poolwise
