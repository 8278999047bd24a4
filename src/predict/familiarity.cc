#include "predict/familiarity.h"

#include <cmath>

#include "adapt/dense.h"

namespace poolwise {
namespace {

// The last sign is left out for a mix of domains, whose weight is spread as a new domain's is.
constexpr std::size_t kSigns = 4;

std::vector<double> SignsOf(const Match& match, std::size_t count) {
  // The misfit is measured against the rows' own spread, so that it means the same in any space.
  constexpr double kFloor = 1e-3;
  // Each sign's scale sets how far the prior lets it count.
  constexpr double kDistanceScale = 4;
  constexpr double kConcentrationScale = 4;
  const double misfit = std::max(match.misfit, 0.0);
  std::vector<double> signs = {std::log(misfit / (match.variance + misfit + 1e-12) + kFloor),
                               std::log(static_cast<double>(match.rows)),
                               kDistanceScale * match.log_distance,
                               kConcentrationScale * match.concentration};
  signs.resize(count);
  return signs;
}

LogOdds Against(Familiarity::Source source, std::span<const Familiarity::Example> examples,
                std::size_t signs) {
  std::vector<LogOdds::Example> chosen;
  for (const auto& [match, own] : examples) {
    if (own == source || own == Familiarity::Source::kNew)
      chosen.push_back({SignsOf(match, signs), own == source});
  }
  return LogOdds::Fit(chosen, signs);
}

// The trials' batches have many rows that are stored ones, so no row is measured against itself.
double MeanLogDistance(const Points& points, std::span<const MemberPtr> members) {
  constexpr float kSameRow = 1e-5F;
  constexpr float kFar = 1e4F;
  std::vector<float> nearest(points.rows(), kFar);
  for (const MemberPtr& member : members) {
    std::ranges::transform(nearest,
                           NearestSquaredDistances(points, Cast<float>(member->points), kSameRow),
                           nearest.begin(), [](float a, float b) { return b < a ? b : a; });
  }
  return Sum(Map(nearest, [](float distance) { return std::log(distance); })) /
         static_cast<double>(nearest.size());
}

}  // namespace

Match::Match(const ClassMixer& mixer, std::span<const Voter> voters, const Table& batch,
             const Context& context)
    : rows(batch.rows()) {
  const Snapshot& snapshot = mixer.snapshot();
  const KernelEngine& engine = snapshot.space().engine();
  const Matrix<double> points = snapshot.space().Embed(batch, context);
  const SourceSet set(points);
  const SelfTerm self = engine.Self(set, Context(context, 0));
  variance = std::max(self.diagonal / self.squared_weights - self.biased, 0.0);
  misfit = self.biased + mixer.SelfTermOf(voters);
  std::vector<MemberPtr> members;
  for (const Voter& voter : voters) {
    const Member& member = *members.emplace_back(snapshot.member(voter.member, context));
    misfit -=
        2 * Dot(voter.class_weights, member.ClassMeans(engine.Means(set, member.targets, context)));
    concentration += voter.weight * voter.weight;
  }
  log_distance = MeanLogDistance(Cast<float>(points), members);
}

Familiarity::Familiarity(std::span<const Example> examples)
    : known_(Against(Source::kKnown, examples, kSigns)),
      mixed_(Against(Source::kMixed, examples, kSigns - 1)) {}

Familiarity::Familiarity(const Record& record)
    : known_{record.Get<double>("known", kSigns + 1)},
      mixed_{record.Get<double>("mixed", kSigns)} {}

Record Familiarity::Save() const {
  Record record;
  record.Put("known", known_.weights).Put("mixed", mixed_.weights);
  return record;
}

double Familiarity::Chance(const Match& match) const {
  const double chance =
      std::max(known_.Chance(SignsOf(match, kSigns)), mixed_.Chance(SignsOf(match, kSigns - 1)));
  return std::isnan(chance) ? 0.5 : chance;  // Unscaled values may overflow a float.
}

}  // namespace poolwise
