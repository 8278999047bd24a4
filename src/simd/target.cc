#include "simd/target.h"

#include <hwy/targets.h>

#include <cstdint>
#include <cstdlib>

#include "base/sequence.h"
#include "poolwise/runtime.h"

namespace poolwise::simd {
namespace {

const std::vector<std::int64_t>& Targets() {
  static const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

[[maybe_unused]] const bool kLimitedByEnvironment = []() noexcept {
  const char* name = std::getenv("POOLWISE_SIMD");  // NOLINT(concurrency-mt-unsafe): before main
  if (name != nullptr) LimitInstructionSet(name);
  return name != nullptr;
}();

}  // namespace

std::vector<std::string> InstructionSets() {
  return Map(Targets(), [](std::int64_t target) { return std::string(hwy::TargetName(target)); });
}

void LimitInstructionSet(std::string_view name) {
  const std::size_t index = IndexOf(InstructionSets(), name);
  // Better targets have lower bits.
  hwy::DisableTargets(index < Targets().size() ? Targets()[index] - 1 : 0);
  hwy::GetChosenTarget().Update(hwy::SupportedTargets());
}

}  // namespace poolwise::simd

std::string_view poolwise::InstructionSet() {
  return hwy::TargetName(hwy::SupportedAndGeneratedTargets().front());
}
