#pragma once

#include <filesystem>
#include <optional>

namespace poolwise {

// Returns a control group's CPU quota in cores, rounded up, if `folder` sets one.
std::optional<int> QuotaCores(const std::filesystem::path& folder);

// Counts the cores in the process's affinity mask, limited by every quota that applies to it.
// oneTBB ignores quotas.
int UsableCores();

}  // namespace poolwise
