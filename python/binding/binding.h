// The parts of the extension share these helpers. They only convert, and hold no algorithm.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <functional>
#include <optional>
#include <string>
#include <type_traits>

#include "poolwise/runtime.h"
#include "poolwise/table.h"

namespace poolwise::python {

namespace nb = nanobind;

// Says how Python wants a call to be run.
struct Call {
  int threads = 0;
  std::optional<std::function<void(double)>> progress;
};

enum class Length : std::uint8_t {
  kShortSteps,  // The work runs on the calling thread, which looks for signals between steps.
  kLongSteps,   // The work runs on another thread, while the calling one looks for signals.
};

// Runs `work` without the GIL. Ctrl-C cancels it, and its notices become warnings.
void RunReleased(const Call& call, Length length, const std::function<void(const Runtime&)>& work);

template <typename Work>
auto Run(const Call& call, Work work, Length length = Length::kShortSteps) {
  using Result = decltype(work(Runtime()));
  if constexpr (std::is_void_v<Result>) {
    RunReleased(call, length, work);
  } else {
    std::optional<Result> result;
    RunReleased(call, length, [&](const Runtime& runtime) { result.emplace(work(runtime)); });
    return std::move(result).value();
  }
}

// Messages may quote a path or a cell that is not UTF-8.
inline nb::str ToText(std::string_view text) {
  return nb::steal<nb::str>(
      PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}
inline nb::bytes ToBytes(const std::string& bytes) { return nb::bytes(bytes.data(), bytes.size()); }
inline std::string_view ViewOf(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

template <typename T>
using Vector = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

// A sparse matrix is one column of vectors, but it is as wide as they are long.
std::size_t WidthOf(const Schema& schema);

void BindDatasets(nb::module_& module);
void BindTables(nb::module_& module);
void BindOptions(nb::module_& module);
void BindModels(nb::module_& module);
void BindPools(nb::module_& module);
void BindStreams(nb::module_& module);

}  // namespace poolwise::python
