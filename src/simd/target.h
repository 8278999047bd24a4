// Which instruction set the kernels run on.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace poolwise::simd {

// Those that are compiled in and that this machine can run, the best first.
std::vector<std::string> InstructionSets();

// Uses nothing better than the named set from here on, whatever its case. Any other name goes back
// to the limit in POOLWISE_SIMD, or to none. Not safe while kernels run.
void LimitInstructionSet(std::string_view name);

// Every kernel's source sees this, so the limit holds in any program that links one.
inline const bool kLimitApplied = (LimitInstructionSet(""), true);  // NOLINT(bugprone-throwing-*)

}  // namespace poolwise::simd
