// The machines have the squared hinge loss, and are fitted by dual coordinate descent (Hsieh and
// others 2008). Fetching a feature's weights costs more than using them, so the machines of all the
// folds and settings lie side by side in one cache line, and learn in one pass over the rows.
#include "features/linear_scores.h"

#include <Eigen/Core>
#include <cmath>

namespace poolwise {
namespace {

using Lanes = Eigen::Array<float, simd::kModelLanes, 1>;

struct Setting {
  float cost;
  // Scales each feature by its log-count ratio, as in NBSVM (Wang and Manning 2012).
  bool naive_bayes;
};
constexpr std::array<Setting, 3> kSettings = {{{1, false}, {0.05F, false}, {0.5F, true}}};
constexpr std::size_t kFolds = 5;

constexpr std::size_t kRowsPerCheck = 1024;
constexpr float kBiasValue = 0.5F;
// A score is kept if its correlation with the class is this many standard errors above zero.
constexpr double kMinSignificance = 3;

int LaneOf(std::size_t setting, std::size_t fold) {
  return static_cast<int>(setting * kFolds + fold);
}

// The loss is smooth, so a few passes come close enough. Many rows need fewer.
std::size_t Passes(std::size_t rows) { return rows < 50'000 ? 4 : 3; }

using Feature = simd::LaneFeature;

Eigen::Map<Lanes> View(simd::ModelLanes& lanes) { return Eigen::Map<Lanes>(lanes.data()); }

struct Score {
  std::vector<float> weights;
  std::vector<double> of_rows;
  double significance = 0;
};

// The machines that tell one class from the rest.
class Machines {
 public:
  Machines(const SparseProblem& problem, const FoldedLabels& labels, std::size_t label,
           const Context& context)
      : problem_(problem),
        labels_(labels),
        label_(label),
        context_(context),
        features_(problem.features + 1) {
    for (std::size_t fold = 0; fold < kFolds; ++fold) {
      costs_[fold].setZero();
      for (std::size_t k = 0; k < kSettings.size(); ++k) {
        for (std::size_t other = 0; other < kFolds; ++other)
          costs_[fold][LaneOf(k, other)] = other == fold ? 0 : kSettings[k].cost;
      }
    }
  }

  std::vector<Score> Fit(std::span<const float> overlaps) {
    SetGains();
    std::vector<Lanes> duals(labels_.labels.size(), Lanes::Zero());
    Indices order = Iota(duals.size());
    Random random = labels_.random.Fork(label_);
    for (std::size_t pass = 0; pass < Passes(order.size()); ++pass) {
      random.Shuffle(order);
      for (const std::size_t row : order) Descend(row, overlaps[row], duals[row]);
    }
    return Scores();
  }

 private:
  std::size_t FoldOf(std::size_t row) const {
    return labels_.folds[row] * kFolds / FoldedLabels::kFolds;
  }
  bool IsPositive(std::size_t row) const { return labels_.labels[row] == label_; }

  std::span<const VectorEntry> Read(std::size_t row) {
    if (row % kRowsPerCheck == 0) context_.Check();
    entries_.clear();
    problem_.read(row, entries_);
    entries_.push_back({static_cast<std::uint32_t>(problem_.features), kBiasValue});
    return entries_;
  }

  void SetGains() {
    // For now, `weights` counts a feature's positive rows and `gains` its negative ones.
    Feature all;
    for (std::size_t row = 0; row < labels_.labels.size(); ++row) {
      const Lanes trains = (costs_[FoldOf(row)] > 0).cast<float>();
      const auto counts = IsPositive(row) ? &Feature::weights : &Feature::gains;
      for (const VectorEntry& entry : Read(row)) View(features_[entry.index].*counts) += trains;
      View(all.*counts) += static_cast<float>(entries_.size()) * trains;
    }
    // Each feature gets made-up rows that follow the classes' shares.
    constexpr float kPriorRows = 1;
    const Lanes share = (View(all.weights) + 1) / (View(all.weights) + View(all.gains) + 2);
    Lanes naive = Lanes::Zero();
    for (std::size_t k = 0; k < kSettings.size(); ++k)
      naive.segment<kFolds>(LaneOf(k, 0)).setConstant(kSettings[k].naive_bayes ? 1 : 0);
    for (Feature& feature : features_) {
      const Lanes ratio = (View(feature.weights) / share + kPriorRows) /
                          (View(feature.gains) / (1 - share) + kPriorRows);
      feature.weights.fill(0);
      View(feature.gains) = 1 - naive + naive * ratio.log().square();
    }
    features_.back().gains.fill(1);
  }

  void Descend(std::size_t row, float overlap, Lanes& duals) {
    alignas(64) Lanes margins;
    alignas(64) Lanes squares;
    simd::SumLanes(Read(row), features_.data(), margins.data(), squares.data());
    // Without the hinge, these are the steps of ridge regression.
    const bool hinge = !labels_.regresses();
    const float sign = hinge && !IsPositive(row) ? -1 : 1;
    const float goal = hinge ? 1 : labels_.targets[row];
    const Lanes costs = 2 * labels_.weights[row] * costs_[FoldOf(row)];
    Lanes steps = (costs * (goal - sign * margins) - duals) / (1 + overlap * costs * squares);
    if (hinge) steps = steps.max(-duals);
    if ((steps == 0).all()) return;
    duals += steps;
    alignas(64) const Lanes signed_steps = sign * steps;
    simd::StepLanes(entries_, signed_steps.data(), features_.data());
  }

  std::vector<Score> Scores() {
    std::vector<Score> scores(kSettings.size());
    for (std::size_t row = 0; row < labels_.labels.size(); ++row) {
      alignas(64) Lanes margins;
      alignas(64) Lanes unused;
      simd::SumLanes(Read(row), features_.data(), margins.data(), unused.data());
      for (std::size_t k = 0; k < scores.size(); ++k)
        scores[k].of_rows.push_back(margins[LaneOf(k, FoldOf(row))]);
    }
    // New rows get the mean of the folds' machines.
    for (std::size_t k = 0; k < scores.size(); ++k) {
      scores[k].weights = Map(features_, [&](const Feature& feature) {
        return static_cast<float>(Sum(std::span(feature.weights).subspan(k * kFolds, kFolds)) /
                                  kFolds);
      });
      scores[k].weights.back() *= kBiasValue;
      scores[k].significance = Significance(scores[k].of_rows);
    }
    return scores;
  }

  // Rows are compared within their fold. Between folds, the biases go against the classes' shares.
  double Significance(std::span<const double> scores) const {
    std::array<std::array<double, 3>, kFolds> sums{};
    for (std::size_t row = 0; row < scores.size(); ++row) {
      auto& [count, score, excess] = sums[FoldOf(row)];
      ++count;
      score += scores[row];
      excess += labels_.Excess(row, label_);
    }
    double products = 0;
    double score_squares = 0;
    double label_squares = 0;
    for (std::size_t row = 0; row < scores.size(); ++row) {
      const auto [count, score, excess] = sums[FoldOf(row)];
      const double score_gap = scores[row] - score / count;
      const double label_gap = labels_.Excess(row, label_) - excess / count;
      products += score_gap * label_gap;
      score_squares += score_gap * score_gap;
      label_squares += label_gap * label_gap;
    }
    return products *
           std::sqrt(static_cast<double>(scores.size()) / (score_squares * label_squares + 1e-12));
  }

  const SparseProblem& problem_;
  const FoldedLabels& labels_;
  std::size_t label_;
  const Context& context_;
  std::vector<Feature> features_;    // The last one is the bias.
  std::array<Lanes, kFolds> costs_;  // A fold's rows cost nothing to the machines that hold it out.
  std::vector<VectorEntry> entries_;
};

// Returns the factor by which a row's repeated features lengthen its square. A step that ignored
// them could overshoot.
std::vector<float> Overlaps(const SparseProblem& problem, std::size_t rows,
                            const Context& context) {
  std::vector<float> sums(problem.features);
  std::vector<VectorEntry> entries;
  return Map(Iota(rows), [&](std::size_t row) {
    if (row % kRowsPerCheck == 0) context.Check();
    entries.clear();
    problem.read(row, entries);
    float apart = 1e-9F;
    float joined = 1e-9F;
    for (const auto [index, value] : entries) sums[index] += value;
    for (const auto [index, value] : entries) {
      apart += value * value;
      joined += value * sums[index];
    }
    for (const VectorEntry& entry : entries) sums[entry.index] = 0;
    return joined / apart;
  });
}

}  // namespace

std::size_t MaxLinearFeatures(const FoldedLabels& labels) {
  constexpr std::size_t kMaxFeatures = 1U << 20U;
  constexpr std::size_t kMaxWeights = 1U << 24U;
  return std::min(kMaxFeatures, kMaxWeights / labels.shares.size());
}

LinearScores FitLinearScores(const SparseProblem& problem, const FoldedLabels& labels,
                             const Context& context) {
  const Indices classes = labels.ScoredClasses(labels.shares.size());
  const std::vector<float> overlaps = Overlaps(problem, labels.labels.size(), context);
  std::vector<std::vector<Score>> by_class(classes.size());
  context.For(classes.size(), [&](std::size_t c) {
    std::vector<Score> scores = Machines(problem, labels, classes[c], context).Fit(overlaps);
    std::erase_if(scores,
                  [](const Score& score) { return !(score.significance > kMinSignificance); });
    std::ranges::stable_sort(scores, std::greater<>(), &Score::significance);
    // With more than two classes, the learners have enough to do with one score for each.
    scores.resize(std::min<std::size_t>(scores.size(), classes.size() == 1 ? 2 : 1));
    by_class[c] = std::move(scores);
  });
  std::vector<Score> scores;
  for (std::vector<Score>& own : by_class) std::ranges::move(own, std::back_inserter(scores));
  LinearScores result{Matrix<float>(scores.size(), problem.features + 1)};
  for (std::size_t k = 0; k < scores.size(); ++k) {
    std::ranges::copy(scores[k].weights, result.weights[k].begin());
    result.columns.push_back(Column::Numbers("", std::move(scores[k].of_rows)));
  }
  return result;
}

}  // namespace poolwise
