#include "adapt/opinions.h"

#include <cmath>

#include "adapt/class_shares.h"

namespace poolwise {
namespace {

Probabilities ProductOf(Probabilities left, const Probabilities& right) {
  constexpr float kFloor = 0.01F;
  std::ranges::transform(left.cells(), right.cells(), left.data(),
                         [](float a, float b) { return (a + kFloor) * (b + kFloor); });
  for (std::size_t row = 0; row < left.rows(); ++row) {
    const auto scale = static_cast<float>(1 / Sum(left[row]));
    for (float& value : left[row]) value *= scale;
  }
  return left;
}

// Returns how much surer the first model is than the second, and how much more it agrees with the
// blend. Aligning a skewed batch as if it were not blurs its classes and contradicts the blend.
std::array<double, 2> Contrast(const Probabilities& first, const Probabilities& second,
                               const Probabilities& blended) {
  constexpr double kScale = 10;  // This brings both to about the size of the other signs.
  std::array<double, 2> sums{};
  for (std::size_t row = 0; row < blended.rows(); ++row) {
    sums[0] += std::ranges::max(first[row]) - std::ranges::max(second[row]);
    sums[1] += Dot(first[row], blended[row]) - Dot(second[row], blended[row]);
  }
  for (double& sum : sums) sum *= kScale / static_cast<double>(blended.rows());
  return sums;
}

}  // namespace

Reference::Reference(LabelledPoints data, const Indices& movable)
    : shares(ColumnMeans(data.OneHot())),
      shifts(data),
      aligner(data, movable),
      aligned_model(data) {
  for (double& share : shares) share += 0.5 / static_cast<double>(data.size());
  Normalize(shares);
}

Reference::Reference(const Record& record, std::size_t classes, std::size_t width)
    : shares(record.Get<double>("shares", classes)),
      shifts(record.GetOne<Record>("shifts"), classes, width),
      aligner(record.GetOne<Record>("aligner"), classes, width),
      aligned_model(record.GetOne<Record>("aligned_model"), classes, width) {}

Record Reference::Save() const {
  Record record;
  record.Put("shares", shares)
      .PutOne("shifts", shifts.Save())
      .PutOne("aligner", aligner.Save())
      .PutOne("aligned_model", aligned_model.Save());
  return record;
}

std::vector<double> Reference::Rebalance(std::span<const double> wanted) {
  constexpr double kMaxFactor = 4;  // A class that was hardly seen cannot be made up for.
  std::vector<double> factors(shares.size());
  for (std::size_t c = 0; c < shares.size(); ++c) {
    factors[c] = std::min(wanted[c] / shares[c], kMaxFactor);
    shares[c] *= factors[c];
  }
  Normalize(shares);
  aligned_model.Reweight(factors);
  return factors;
}

BatchView::BatchView(const Reference& reference, const Points& batch, const Probabilities& blended,
                     const Probabilities& guess)
    : reference_(&reference),
      guessed_shares_(ColumnMeans(guess)),
      likeliest_shares_(LikeliestShares(blended, reference.shares)),
      balance_(BalancingFactors(blended, reference.shares)),
      as_usual_(reference.aligner.For(batch, reference.shares)),
      as_guessed_(reference.aligner.For(batch, guessed_shares_)),
      neighbors_(batch, guess) {
  // This is one round of EM. More would only confirm the first guess's mistakes.
  const Points projected = reference.shifts.Project(batch);
  memberships_ = ProductOf(
      guess, ShiftModel::Likelihoods(projected, reference.shifts.Locate(projected, guess), guess));
  classes_ = reference.shifts.Locate(projected, memberships_);
}

Opinions BatchView::Of(const Points& points, const Probabilities& blended) const {
  using enum Opinions::Kind;
  const std::vector<double>& usual = reference_->shares;
  const Indices twins = neighbors_.Twins(points);
  Probabilities own(points.rows(), usual.size());
  for (std::size_t row = 0; row < points.rows(); ++row) {
    if (twins[row] < memberships_.rows())
      std::ranges::copy(memberships_[twins[row]], own[row].begin());
  }
  Opinions opinions{{blended, reference_->aligned_model.Predict(as_usual_.Apply(points)),
                     reference_->aligned_model.Predict(as_guessed_.Apply(points)),
                     ShiftModel::Likelihoods(reference_->shifts.Project(points), classes_, own),
                     neighbors_.Vote(points, twins)}};
  auto& scores = opinions.scores;
  constexpr double kMinDivergence = 0.01;
  const auto [surer, closer] =
      Contrast(scores[kAlignedAsUsual], scores[kAlignedAsGuessed], blended);
  opinions.signs = {std::log(Divergence(ColumnMeans(memberships_), usual) + kMinDivergence),
                    std::log(Divergence(likeliest_shares_, usual) + 2 * kMinDivergence), surer,
                    closer};
  for (Matrix<float>& one : std::span(scores).first(kLikeliestShares))
    one = FlooredLog(std::move(one));

  const auto for_all_rows = [&](Opinions::Kind kind, auto score) {
    const auto values =
        Map(Iota(usual.size()), [&](std::size_t c) { return static_cast<float>(score(c)); });
    scores[kind] = Matrix<float>(points.rows(), usual.size());
    for (std::size_t row = 0; row < points.rows(); ++row)
      std::ranges::copy(values, scores[kind][row].begin());
  };
  constexpr double kMinRatio = 0.02;
  // A difference in shares times this is about the difference in log-odds between two even classes.
  constexpr double kShareScale = 4;
  for_all_rows(kLikeliestShares, [&](std::size_t c) {
    return std::log(likeliest_shares_[c] / usual[c] + kMinRatio);
  });
  for_all_rows(kGuessedShares,
               [&](std::size_t c) { return kShareScale * (guessed_shares_[c] - usual[c]); });
  for_all_rows(kUsualShares, [&](std::size_t c) { return std::log(usual[c]); });
  for_all_rows(kBalance, [&](std::size_t c) { return std::log(balance_[c]); });
  return opinions;
}

}  // namespace poolwise
