// Which instruction set the kernels run on.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace poolwise::simd {

// Those that are compiled in and that this machine can run, the best first.
std::vector<std::string> InstructionSets();

// Uses nothing better than the named set from here on; any other name lifts the limit. Not safe
// while kernels run.
void LimitInstructionSet(std::string_view name);

}  // namespace poolwise::simd
