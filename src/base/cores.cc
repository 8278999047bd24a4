#include "base/cores.h"

#include <oneapi/tbb/info.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>

namespace poolwise {

std::optional<int> QuotaCores(const std::filesystem::path& folder) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {  // version 2, then version 1
    std::ifstream(folder / "cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>(std::ceil(quota / period));
}

int UsableCores() {
  static const int usable = [] {
    std::filesystem::path folder = "/sys/fs/cgroup";
    int cores = tbb::info::default_concurrency();
    cores = std::min(cores, QuotaCores(folder).value_or(cores));
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
      if (!line.starts_with("0::/")) continue;
      for (const auto& part : std::filesystem::path(line.substr(4))) {
        cores = std::min(cores, QuotaCores(folder /= part).value_or(cores));
      }
    }
    return cores;
  }();
  return usable;
}

}  // namespace poolwise
