#include "pool/member.h"

#include <mutex>

namespace poolwise {
namespace {

// The biased self term penalises small fingerprints, and the unbiased one over-corrects herded
// ones. This goes part of the way; the share is empirical.
double SizeCorrection(const SelfTerm& self, std::size_t training_rows) {
  constexpr double kShare = 0.4;
  const double q = self.squared_weights;
  if (q > 1 - 1e-9) return 0;
  return kShare * (1 - self.biased) * (q + 1 / static_cast<double>(training_rows)) / (1 - q);
}

}  // namespace

Member::Member(Fingerprint fingerprint, const Space& space, const PoolOptions& options, bool pinned,
               const Context& context)
    : weights(std::move(fingerprint.weights)),
      classes(std::move(fingerprint.classes)),
      class_ends(std::move(fingerprint.class_ends)),
      training_rows(fingerprint.training_rows),
      self(fingerprint.moments_self),
      moments(std::move(fingerprint.moments)) {
  if (!has_rows()) return;
  points = space.Embed(fingerprint.cells, context);
  targets = TargetSet(points);
  for (std::size_t c = 0; c < class_count(); ++c) {
    class_shares.push_back(Sum(std::span(weights).first(class_ends[c]).subspan(class_begin(c))));
  }
  self = space.engine().Self(SourceSet(points, weights), Context(context, 0));
  if (*options.size_correction && space.engine().bounded())
    correction = SizeCorrection(self, training_rows);
  profiles = Map(fingerprint.cells.columns(), [](const Column& one) { return ColumnProfile(one); });
  for (std::size_t k = 0; k < fingerprint.repeats.size(); ++k)
    profiles[k].repeat_share = fingerprint.repeats[k];
  if (pinned) stats = StatsOf(fingerprint.cells);
}

SourceSet Member::ClassSet(std::size_t c) const {
  SourceSet set(points.Rows(class_begin(c), class_ends[c]),
                std::span(weights).first(class_ends[c]).subspan(class_begin(c)));
  set.scale /= class_shares[c];
  return set;
}

std::vector<double> Member::ClassMeans(std::span<const double> values) const {
  std::vector<double> means(class_count());
  for (std::size_t c = 0, row = 0; c < means.size(); ++c) {
    for (; row < class_ends[c]; ++row) means[c] += weights[row] * values[row];
    means[c] /= class_shares[c];
  }
  return means;
}

Space SpaceOf(const PoolOptions& options, std::span<const std::uint64_t> hashes,
              const std::function<Fingerprint(std::size_t)>& load, const Context& context) {
  // Members fill the sample in the order of their hashes. Each has a limit, so that a large one
  // cannot crowd out the rest.
  const Indices order = OrderBy(hashes.size(), [&](std::size_t i) { return hashes[i]; });
  const std::size_t max_rows_each = Space::kSampleRows / std::min<std::size_t>(hashes.size(), 32);
  TableStats stats;
  std::mutex stats_mutex;
  const auto note = [&](const Fingerprint& fingerprint) {
    RequireStored(fingerprint.moments.empty(), "space");  // Only a pinned pool holds moments.
    const TableStats own = StatsOf(fingerprint.cells);
    const std::scoped_lock lock(stats_mutex);
    stats.resize(own.size());
    for (std::size_t k = 0; k < own.size(); ++k) stats[k].Merge(own[k]);
  };
  TableBuilder sample;
  Indices groups;
  std::size_t sampled = 0;
  for (; sampled < order.size() && groups.size() < Space::kSampleRows; ++sampled) {
    context.Check();
    const Fingerprint fingerprint = load(order[sampled]);
    note(fingerprint);
    const Indices rows =
        Random(hashes[order[sampled]]).Sample(fingerprint.cells.rows(), max_rows_each);
    sample.Append(fingerprint.cells.Take(rows));
    const std::size_t first_group = groups.empty() ? 0 : groups.back() + 1;
    for (const std::size_t row : rows) {
      groups.push_back(first_group + (std::ranges::upper_bound(fingerprint.class_ends, row) -
                                      fingerprint.class_ends.begin()));
    }
  }
  context.ForSteps(order.size() - sampled,
                   [&](std::size_t i, const Context&) { note(load(order[sampled + i])); });
  if (!*options.weigh_columns) groups.clear();
  return {*options.kernel, *options.standardize, std::move(stats), sample.Finish(), context,
          groups};
}

}  // namespace poolwise
