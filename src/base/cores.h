#pragma once

#include <filesystem>
#include <optional>

namespace poolwise {

// The cores that a control group's CPU quota pays for, rounded up, if `folder` sets one.
std::optional<int> QuotaCores(const std::filesystem::path& folder);

// The cores in the process's affinity mask, within every quota above it. oneTBB ignores quotas.
int UsableCores();

}  // namespace poolwise
