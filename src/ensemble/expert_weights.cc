#include "ensemble/expert_weights.h"

#include <cmath>

#include "base/cholesky.h"
#include "base/class_costs.h"
#include "base/regression_loss.h"

namespace poolwise {
namespace {

// Pulls the weights towards an even mix, and the biases towards zero. With few rows, the weights
// that fit them best are mostly noise.
constexpr double kRidge = 3;
// A member under this share of the total weight is not worth its time and size.
constexpr double kNilShare = 0.03;

// The loss at a point: the weights, then the biases.
struct Expansion {
  explicit Expansion(std::size_t size) : gradient(size), hessian(size, size) {}

  double loss = 0;
  std::vector<double> gradient;
  Matrix<double> hessian;  // lower triangle
};

ClassCosts CostsOf(const Problem& problem, std::span<const std::size_t> rows) {
  std::vector<double> totals(problem.classes());
  for (const std::size_t row : rows) totals[problem[row].label] += problem[row].weight;
  return {problem.metric(), totals};
}

class ExpertLoss {
 public:
  ExpertLoss(const Problem& problem, std::span<const std::size_t> rows,
             std::span<const Matrix<float>> evidence)
      : problem_(problem),
        rows_(rows),
        evidence_(evidence),
        costs_(CostsOf(problem, rows)),
        regression_(problem.metric()),
        precision_(problem.regresses() ? BestPrecision() : 1) {}

  Expansion At(const std::vector<double>& point, const Context& context) const {
    constexpr std::size_t kShares = 8;  // fixed, so that the sums do not depend on the threads
    std::vector parts(kShares, Expansion(point.size()));
    context.For(kShares, [&](std::size_t share) {
      for (std::size_t i = share; i < rows_.size(); i += kShares)
        problem_.regresses() ? AddTarget(i, point, parts[share]) : AddRow(i, point, parts[share]);
    });
    Expansion total(point.size());
    for (const Expansion& part : parts) {
      total.loss += part.loss;
      std::ranges::transform(total.gradient, part.gradient, total.gradient.begin(), std::plus<>());
      std::ranges::transform(total.hessian.cells(), part.hessian.cells(), total.hessian.data(),
                             std::plus<>());
    }
    for (std::size_t k = 0; k < point.size(); ++k) {
      const bool weight = k < evidence_.size();
      const double gap = point[k] - (weight ? 1 / static_cast<double>(evidence_.size()) : 0);
      total.loss += kRidge * gap * gap / 2;
      total.gradient[k] += kRidge * gap;
      total.hessian[k][k] += kRidge;
    }
    return total;
  }

 private:
  // Errors are measured against the best member's, which makes the loss a log likelihood and lets
  // one penalty suit both tasks.
  double BestPrecision() const {
    const auto losses = Map(evidence_, [&](const Matrix<float>& member) {
      return Sum(Map(Iota(rows_.size()), [&](std::size_t i) {
        return problem_[rows_[i]].weight * regression_(member[i][0] - problem_[rows_[i]].target);
      }));
    });
    constexpr double kLeastLoss = 1e-6;
    return 0.5 /
           (std::ranges::fold_left(losses, static_cast<double>(rows_.size()), std::ranges::min) /
                static_cast<double>(rows_.size()) +
            kLeastLoss);
  }

  void AddTarget(std::size_t i, const std::vector<double>& point, Expansion& sums) const {
    const Problem::Row& row = problem_[rows_[i]];
    std::vector<float> outputs =
        Map(evidence_, [&](const Matrix<float>& member) { return member[i][0]; });
    outputs.push_back(1);
    const auto error = static_cast<float>(Dot(outputs, point) - row.target);
    const double weight = precision_ * row.weight;
    sums.loss += weight * regression_(error);
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      sums.gradient[k] += weight * regression_.Slope(error) * outputs[k];
      for (std::size_t other = 0; other <= k; ++other)
        sums.hessian[k][other] +=
            weight * regression_.Curvature(error) * outputs[k] * outputs[other];
    }
  }

  void AddRow(std::size_t i, const std::vector<double>& point, Expansion& sums) const {
    const std::size_t members = evidence_.size();
    const Problem::Row& row = problem_[rows_[i]];
    std::vector<double> shares(point.begin() + static_cast<std::ptrdiff_t>(members), point.end());
    for (std::size_t m = 0; m < members; ++m) {
      for (std::size_t c = 0; c < shares.size(); ++c) shares[c] += point[m] * evidence_[m][i][c];
    }
    const double largest = std::ranges::max(shares);
    for (std::size_t c = 0; c < shares.size(); ++c)
      shares[c] = costs_[c] * std::exp(shares[c] - largest);
    Normalize(shares);
    const double weight = row.weight * costs_[row.label];
    sums.loss -= weight * std::log(std::max(shares[row.label], 1e-300));

    // The Hessian is the covariance of the features under the predicted probabilities.
    const auto means =
        Map(evidence_, [&](const Matrix<float>& member) { return Dot(shares, member[i]); });
    std::vector<double> gaps(members);
    for (std::size_t m = 0; m < members; ++m)
      sums.gradient[m] += weight * (means[m] - evidence_[m][i][row.label]);
    sums.gradient[members + row.label] -= weight;
    for (std::size_t c = 0; c < shares.size(); ++c) {
      const double mass = weight * shares[c];
      sums.gradient[members + c] += mass;
      if (shares[c] < 1e-4) continue;  // steers the step too little to matter
      const std::span<double> line = sums.hessian[members + c];
      for (std::size_t m = 0; m < members; ++m) {
        gaps[m] = evidence_[m][i][c] - means[m];
        line[m] += mass * gaps[m];
        for (std::size_t other = 0; other <= m; ++other)
          sums.hessian[m][other] += mass * gaps[m] * gaps[other];
      }
      for (std::size_t other = 0; other <= c; ++other)
        line[members + other] -= mass * shares[other];
      line[members + c] += mass;
    }
  }

  const Problem& problem_;
  std::span<const std::size_t> rows_;
  std::span<const Matrix<float>> evidence_;
  ClassCosts costs_;
  RegressionLoss regression_;
  double precision_;
};

// Newton steps on the variables that are not held at zero, projected back onto weights >= 0.
void Descend(const ExpertLoss& loss, const std::vector<bool>& dropped, std::vector<double>& point,
             const Context& context) {
  Expansion here = loss.At(point, context);
  for (int iteration = 0; iteration < 30; ++iteration) {
    const Indices free = Where(point.size(), [&](std::size_t k) {
      return k >= dropped.size() || (!dropped[k] && (point[k] > 0 || here.gradient[k] < 0));
    });
    Matrix<double> hessian(free.size(), free.size());
    for (std::size_t i = 0; i < free.size(); ++i) {
      for (std::size_t j = 0; j <= i; ++j) hessian[i][j] = here.hessian[free[i]][free[j]];
    }
    std::vector<double> step = Gather(here.gradient, free);
    Cholesky(hessian, 1e-9).Solve(step);
    if (Dot(step, Gather(here.gradient, free)) < 1e-3) return;
    for (int halvings = 0;; ++halvings) {
      if (halvings == 12) return;
      std::vector<double> next = point;
      for (std::size_t i = 0; i < free.size(); ++i) next[free[i]] -= std::ldexp(step[i], -halvings);
      for (std::size_t m = 0; m < dropped.size(); ++m) next[m] = std::max(next[m], 0.0);
      if (Expansion there = loss.At(next, context); there.loss < here.loss) {
        point = std::move(next);
        here = std::move(there);
        break;
      }
    }
  }
}

}  // namespace

ExpertWeights FitExpertWeights(const Problem& problem, std::span<const std::size_t> rows,
                               std::span<const Matrix<float>> evidence, const Context& context) {
  const std::size_t members = evidence.size();
  const ExpertLoss loss(problem, rows, evidence);
  std::vector<double> point(members + problem.classes());
  std::fill_n(point.begin(), members, 1 / static_cast<double>(members));
  std::vector<bool> dropped(members);
  Descend(loss, dropped, point, context);
  const double total = Sum(std::span(point).first(members));
  for (std::size_t m = 0; m < members; ++m) {
    dropped[m] = point[m] <= kNilShare * total;
    if (dropped[m]) point[m] = 0;
  }
  Descend(loss, dropped, point, context);
  const auto middle = point.begin() + static_cast<std::ptrdiff_t>(members);
  return {{point.begin(), middle}, {middle, point.end()}};
}

}  // namespace poolwise
