#include "predict/trial_folds.h"

#include "base/record.h"
#include "poolwise/pool.h"
#include "table/domains.h"

namespace poolwise {

TrialFolds::TrialFolds(std::span<const std::string> names, const Indices& sizes,
                       const std::vector<std::string>& order) {
  constexpr std::size_t kMaxStudied = 24;
  constexpr std::size_t kMaxFolds = 8;
  constexpr std::size_t kMinRows = 10;
  const std::optional<Indices> timeline = OrderOfDomains(names, order);
  ordered = timeline.has_value();
  Indices sequence =
      timeline.value_or(OrderBy(names.size(), [&](std::size_t d) { return Hash(names[d]); }));
  std::erase_if(sequence, [&](std::size_t d) { return sizes[d] == 0; });
  studied = sequence;
  std::erase_if(studied, [&](std::size_t d) { return sizes[d] < kMinRows; });
  if (studied.size() < FitSummary::kMinDomains) return;
  studied.erase(studied.begin(),
                studied.end() - std::min<std::ptrdiff_t>(std::ssize(studied), kMaxStudied));

  // One earlier domain says nothing of how domains differ, so a pool that can spare two does.
  const std::size_t untested = !ordered ? 0 : studied.size() < 2 * FitSummary::kMinDomains ? 1 : 2;
  const std::span<const std::size_t> tested = std::span(studied).subspan(untested);
  folds.resize(std::min(tested.size(), kMaxFolds));
  for (std::size_t i = 0; i < tested.size(); ++i)
    folds[i * folds.size() / tested.size()].tested.push_back(tested[i]);
  for (Fold& fold : folds) {
    fold.known = sequence;
    if (ordered) fold.known.resize(IndexOf(sequence, fold.tested.front()));
    std::erase_if(fold.known, [&](std::size_t d) { return Contains(fold.tested, d); });
    std::ranges::sort(fold.known);
  }
  std::ranges::sort(studied);
}

}  // namespace poolwise
