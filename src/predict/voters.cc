#include "predict/voters.h"

#include <algorithm>
#include <cmath>

namespace poolwise {

void KeepHeaviest(std::vector<Voter>& voters, std::size_t limit) {
  // A voter with less than this share of the heaviest one's weight is not worth running.
  constexpr double kMinRelativeWeight = 0.01;
  std::ranges::stable_sort(voters, std::greater<>(), &Voter::weight);
  std::erase_if(voters, [min_weight = kMinRelativeWeight * voters.front().weight](
                            const Voter& one) { return one.weight < min_weight; });
  voters.resize(std::min(voters.size(), limit));
  const double total = Sum(Map(voters, [](const Voter& one) { return one.weight; }));
  for (Voter& voter : voters) {
    voter.weight /= total;
    for (double& weight : voter.class_weights) weight /= total;
  }
}

std::vector<Voter> ClassMixer::Fit(const Indices& members,
                                   const std::vector<std::vector<double>>& cross,
                                   const Context& context) {
  // The fit's time grows faster than the number of classes that it uses, so that number is bounded.
  constexpr std::size_t kMaxAtoms = 600;
  // The cache can grow with the square of the members, so it is emptied at this many entries.
  constexpr std::size_t kMaxCachedProducts = 200'000;
  if (products_.size() > kMaxCachedProducts) products_.clear();
  // An atom is one class of one member, given as a place in `members` and a class.
  std::vector<std::pair<std::size_t, std::size_t>> atoms;
  std::vector<double> flat;
  for (std::size_t k = 0; k < members.size(); ++k) {
    for (std::size_t c = 0; c < cross[k].size(); ++c) atoms.emplace_back(k, c);
    std::ranges::copy(cross[k], std::back_inserter(flat));
  }
  const auto loaded = Map(members, [&](std::size_t i) { return snapshot_->member(i, context); });
  const auto column = [&](std::size_t atom) {
    context.Check();
    const auto [own, c] = atoms[atom];
    std::optional<SourceSet> set;
    std::vector<double> values;
    for (std::size_t k = 0; k < members.size(); ++k) {
      std::vector<double>& products = products_[{members[own], c, members[k]}];
      if (products.empty() && !set) set = loaded[own]->ClassSet(c);
      if (products.empty())
        products = loaded[k]->ClassMeans(
            snapshot_->space().engine().Means(*set, loaded[k]->targets, context));
      values.insert(values.end(), products.begin(), products.end());
    }
    return values;
  };
  const Mixture mixture = FitMixture({flat, column, kMaxAtoms});
  std::vector<Voter> voters = Map(members, [](std::size_t i) { return Voter{i}; });
  for (std::size_t atom = 0; atom < atoms.size(); ++atom) {
    Voter& voter = voters[atoms[atom].first];
    voter.class_weights.push_back(mixture.weights[atom]);
    voter.weight += mixture.weights[atom];
  }
  KeepHeaviest(voters, voters.size());
  return voters;
}

double ClassMixer::SelfTermOf(std::span<const Voter> voters) const {
  double sum = 0;
  for (const Voter& voter : voters) {
    for (std::size_t c = 0; c < voter.class_weights.size(); ++c) {
      if (voter.class_weights[c] == 0) continue;
      for (const Voter& other : voters)
        sum += voter.class_weights[c] *
               Dot(other.class_weights, products_.at({voter.member, c, other.member}));
    }
  }
  return sum;
}

std::vector<Voter> VotersByScore(std::span<const Scored> best_first, Combine combine) {
  // The temperature is a quarter of the best score, so twice that score gets e^-4 of the weight.
  constexpr double kTemperatureDivisor = 4;
  // These keep the temperature above zero when the best member is perfect.
  constexpr double kErrorRateOffset = 0.01;
  constexpr double kMinScore = 1e-6;
  // The size correction can take a score to zero or below, so the temperature leaves it out.
  const Scored& best = best_first.front();
  const double temperature =
      std::max(best.accuracy ? best.score() + kErrorRateOffset : best.mmd2 + best.correction,
               kMinScore) /
      kTemperatureDivisor;
  std::vector<Voter> voters;
  for (const Scored& one : best_first) {
    const double weight = combine == Combine::kRank
                              ? 1 / static_cast<double>(voters.size() + 1)
                              : std::exp((best.score() - one.score()) / temperature);
    voters.push_back({one.member, false, combine == Combine::kUniform ? 1 : weight});
  }
  KeepHeaviest(voters, combine == Combine::kBest ? 1 : voters.size());
  return voters;
}

void AddOverallVoters(const Snapshot& snapshot, const std::function<double(const Voter&)>& trust,
                      std::vector<Voter>& voters) {
  const std::size_t locals = voters.size();
  for (std::size_t k = 0; k < locals; ++k) {
    const std::uint64_t overall = snapshot.overall_id(voters[k].member);
    if (overall == 0) continue;
    const auto same = [&](const Voter& one) {
      return one.overall && snapshot.overall_id(one.member) == overall;
    };
    if (std::ranges::none_of(voters, same)) voters.push_back({voters[k].member, true});
    const double kept = trust(voters[k]);
    std::ranges::find_if(voters, same)->weight += (1 - kept) * voters[k].weight;
    voters[k].weight *= kept;
    voters[k].trust = kept;
  }
  std::ranges::stable_sort(voters, std::greater<>(), &Voter::weight);
}

}  // namespace poolwise
