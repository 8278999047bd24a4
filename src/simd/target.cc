#include "simd/target.h"

#include <strings.h>

#include <cstdint>
#include <cstdlib>

#include "base/sequence.h"
#include "poolwise/runtime.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/target.cc"
#include <hwy/foreach_target.h>

#include "simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace poolwise::simd::HWY_NAMESPACE {

// This is dispatched as the kernels are, so it tells which of their copies runs.
std::int64_t RunningTarget() { return HWY_TARGET; }

}  // namespace poolwise::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace poolwise::simd {
namespace {

// Highway is asked only once, because asking also resets its choice to the best target.
const std::vector<std::int64_t>& Targets() {
  static const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

std::size_t FindTarget(const std::string& name) {
  const auto named = [&](std::int64_t target) {
    return strcasecmp(hwy::TargetName(target), name.c_str()) == 0;
  };
  return std::ranges::find_if(Targets(), named) - Targets().begin();
}

}  // namespace

std::vector<std::string> InstructionSets() {
  return Map(Targets(), [](std::int64_t target) { return std::string(hwy::TargetName(target)); });
}

void LimitInstructionSet(std::string_view name) {
  std::size_t index = FindTarget(std::string(name));
  const char* limit = std::getenv("POOLWISE_SIMD");  // NOLINT(concurrency-mt-unsafe): only read
  if (index == Targets().size() && limit != nullptr) index = FindTarget(limit);
  hwy::GetChosenTarget().Update(Targets()[index == Targets().size() ? 0 : index]);
}

HWY_EXPORT(RunningTarget);

}  // namespace poolwise::simd

std::string_view poolwise::InstructionSet() {
  using namespace simd;  // NOLINT(google-build-using-namespace): the macro needs plain names
  return hwy::TargetName(HWY_DYNAMIC_DISPATCH(RunningTarget)());
}
#endif
