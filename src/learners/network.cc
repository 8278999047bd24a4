// The one-hidden-layer network, and logistic and ridge regression as the network without that
// layer.
#include "learners/network.h"

#include <cmath>

#include "base/regression_loss.h"
#include "learners/binary_learner.h"
#include "learners/lbfgs.h"
#include "learners/linear.h"
#include "simd/logistic.h"
#include "simd/products.h"

namespace poolwise {
namespace {

std::size_t ParameterCount(std::size_t units, std::size_t dimension) {
  return units == 0 ? dimension + 1 : units * (dimension + 2) + 1;
}

// Leaves the activations in `hidden`.
void Forward(const float* parameters, const simd::LanePoints& rows, MatrixView<float> hidden,
             std::span<float> scores) {
  const std::size_t width = rows.dimension() + 1;
  if (hidden.rows() == 0) {
    simd::Affine({parameters, 1, width}, rows, {scores.data(), 1, scores.size()});
    return;
  }
  simd::Affine({parameters, hidden.rows(), width}, rows, hidden);
  simd::ActivateAndSum({parameters + hidden.rows() * width, hidden.rows() + 1}, hidden, scores);
}

// Minimises (sum of weighted losses + decay |weights|^2 / 2) / total weight, as scikit-learn
// does. Biases do not decay.
class NetworkSolver {
 public:
  using Shared = NothingShared;

  NetworkSolver(const Job& job, const Shared& /*shared*/, const TaskRows& task)
      : job_(job), task_(task), scores_(1, task.targets.size()), slopes_(scores_) {
    // Training runs about the task's own centre, where the biases hardly depend on the weights.
    Matrix<float> x = job.problem.x().Take(task.rows);
    center_.resize(x.columns());
    for (std::size_t i = 0; i < x.rows(); ++i) {
      for (std::size_t k = 0; k < x.columns(); ++k) center_[k] += x[i][k];
    }
    for (float& value : center_) value /= static_cast<float>(x.rows());
    Matrix<float> columns(x.columns() + 1, x.rows(), 1);
    for (std::size_t i = 0; i < x.rows(); ++i) {
      for (std::size_t k = 0; k < x.columns(); ++k) columns[k][i] = x[i][k] -= center_[k];
    }
    rows_ = simd::LanePoints(x);
    columns_ = simd::LanePoints(columns);
  }

  std::span<const float> Scores() {
    Forward(parameters_.data(), rows_, hidden_, scores_[0]);
    return scores_[0];
  }

 protected:
  void Restart(std::size_t units, std::size_t fold) {
    const std::size_t dimension = rows_.dimension();
    weights_ = task_.TrainingWeights(job_.problem, fold);
    hidden_ = Matrix<float>(units, weights_.size());
    products_ = Matrix<float>(std::max<std::size_t>(units, 1), columns_.padded());
    parameters_.assign(simd::Padded(ParameterCount(units, dimension)), 0);
    decays_.assign(parameters_.size(), 1);
    for (std::size_t i = 0; i < products_.rows(); ++i) decays_[i * (dimension + 1) + dimension] = 0;
    decays_[ParameterCount(units, dimension) - 1] = 0;
    if (units == 0) return;
    // The weights start in Glorot's range. Every fold starts alike, so that their scores are
    // comparable. A regression averages its folds' networks, and so wants them to differ.
    Random random = job_.problem.random()
                        .Fork(task_.task.first)
                        .Fork(job_.problem.regresses() ? fold : task_.task.second);
    for (std::size_t i = 0; i < ParameterCount(units, dimension); ++i) {
      const std::size_t links = units + (i < units * (dimension + 1) ? dimension : 1);
      parameters_[i] = static_cast<float>((2 * random.Uniform() - 1) *
                                          std::sqrt(6.0 / static_cast<double>(links)));
    }
  }

  bool Train(double decay, MinimizeOptions options) {
    const auto scale = static_cast<float>(1 / Sum(weights_));
    const auto objective = [&](std::span<const float> point, std::span<float> gradient) {
      job_.context.Check();
      const double loss = LossAndGradient(point, gradient);
      const auto strength = static_cast<float>(decay);
      decayed_.resize(point.size());
      for (std::size_t i = 0; i < point.size(); ++i) {
        decayed_[i] = strength * decays_[i] * point[i];
        gradient[i] = scale * (gradient[i] + decayed_[i]);
      }
      return scale * (loss + simd::Dot(decayed_, point) / 2.0);
    };
    return Minimize(objective, options, parameters_);
  }

  std::size_t units() const { return hidden_.rows(); }
  // Returns the parameters, adjusted to apply to rows that are not centred.
  std::vector<float> Parameters() const {
    const std::size_t dimension = rows_.dimension();
    std::vector<float> parameters(parameters_.data(),
                                  parameters_.data() + ParameterCount(units(), dimension));
    for (std::size_t unit = 0; unit < products_.rows(); ++unit) {
      const std::span weights =
          std::span(parameters).subspan(unit * (dimension + 1), dimension + 1);
      weights.back() -= static_cast<float>(Dot(center_, weights));
    }
    return parameters;
  }

  const Job& job() const { return job_; }

 private:
  double LossAndSlopes() {
    const std::span<float> scores = scores_[0];
    const std::span<float> slopes = slopes_[0];
    if (!job_.problem.regresses())
      return simd::LogLossAndSlopes(scores, task_.targets, weights_, slopes);
    const RegressionLoss loss(job_.problem.metric());
    // The scores are not needed again, so each row's loss takes its place.
    for (std::size_t i = 0; i < scores.size(); ++i) {
      const float error = scores[i] - task_.targets[i];
      slopes[i] = weights_[i] * loss.Slope(error);
      scores[i] = loss(error);
    }
    return simd::Dot(scores, weights_);
  }

  double LossAndGradient(std::span<const float> point, std::span<float> gradient) {
    const std::size_t width = rows_.dimension() + 1;
    Forward(point.data(), rows_, hidden_, scores_[0]);
    const double loss = LossAndSlopes();
    if (units() > 0) {
      const std::size_t output = units() * width;
      simd::Backpropagate(point.subspan(output), slopes_[0], hidden_, gradient.subspan(output));
    }
    simd::Products(units() > 0 ? hidden_ : slopes_, columns_, products_);
    for (std::size_t unit = 0; unit < products_.rows(); ++unit) {
      std::copy_n(products_[unit].begin(), width, &gradient[unit * width]);
    }
    return loss;
  }

  const Job& job_;
  const TaskRows& task_;
  std::vector<float> center_;
  simd::LanePoints rows_;
  simd::LanePoints columns_;  // the rows transposed, with a last column of ones
  AlignedVector<float> weights_;
  AlignedVector<float> parameters_;
  AlignedVector<float> decays_;  // 1 for a weight, 0 for a bias
  AlignedVector<float> decayed_;
  Matrix<float> hidden_;
  Matrix<float> scores_;
  Matrix<float> slopes_;
  Matrix<float> products_;
};

// A pair with more than a few thousand rows can support more units, which take longer to settle.
double Capacity(const Problem& problem) {
  const double pair_rows =
      2 * static_cast<double>(problem.size()) / static_cast<double>(problem.classes());
  return std::clamp(std::sqrt(pair_rows / 2000), 1.0, 6.0);
}

class LinearModel : public NetworkSolver {
 public:
  using NetworkSolver::NetworkSolver;
  using Part = LinearScorer::Plane;
  static constexpr auto Assemble = LinearScorer::Assemble;  // NOLINT(readability-identifier-naming)

  void Fit(const Setting& setting, std::size_t fold, bool warm) {
    if (!warm) Restart(0, fold);
    if (!Train(1 / setting[0], {1000, 2e-5F})) ++job().unconverged;
  }
  Part Take() const { return Parameters(); }
};

class Network : public NetworkSolver {
 public:
  using NetworkSolver::NetworkSolver;
  using Part = std::pair<std::size_t, std::vector<float>>;

  // The iterations are a setting, so reaching them is no failure.
  void Fit(const Setting& setting, std::size_t fold, bool /*warm*/) {
    Restart(static_cast<std::size_t>(setting[1]), fold);
    Train(setting[2], {static_cast<std::size_t>(setting[0]), 3e-4F});
  }
  Part Take() const { return {units(), Parameters()}; }
  static ScorerPtr Assemble(const Problem& /*problem*/, const std::vector<Part>& parts) {
    std::vector<float> parameters;
    for (const auto& [units, own] : parts)
      parameters.insert(parameters.end(), own.begin(), own.end());
    return std::make_shared<NetworkScorer>(Map(parts, [](const Part& part) { return part.first; }),
                                           std::move(parameters));
  }
};

}  // namespace

NetworkScorer::NetworkScorer(const Record& record, std::size_t dimension)
    : units_(record.GetIndices("units", kMaxUnits + 1)) {
  std::size_t count = 0;
  for (const std::size_t units : units_) count += ParameterCount(units, dimension);
  parameters_ = record.Get<float>("parameters", count);
}

Matrix<float> NetworkScorer::Score(const Block& block) const {
  Matrix<float> scores(outputs(), block.lanes.padded());
  Matrix<float> hidden;
  const float* parameters = parameters_.data();
  for (std::size_t i = 0; i < outputs(); ++i) {
    if (hidden.rows() < units_[i]) hidden = Matrix<float>(units_[i], scores.columns());
    Forward(parameters, block.lanes, hidden.Rows(0, units_[i]), scores[i]);
    parameters += ParameterCount(units_[i], block.lanes.dimension());
  }
  return scores;
}

Record NetworkScorer::Save() const {
  Record record = RecordOfKind("network");
  record.PutIndices("units", units_).Put("parameters", parameters_);
  return record;
}

Learner LogisticLearner() {
  return BinaryLearner<LinearModel>("logistic",
                                    {{"C", 1e-9, 1e9, false, {0.1, 1, 10, 100, 1000}, {3}, {1e4}}});
}

Learner RidgeLearner() {
  return BinaryLearner<LinearModel>("ridge", {{"C", 1e-9, 1e9, false, {}, {0.001, 0.03, 1}}});
}

Learner NetworkLearner(Task task) {
  std::vector<double> paper_units(18);
  std::iota(paper_units.begin(), paper_units.end(), 3);
  Learner learner = BinaryLearner<Network>(
      "mlp", {{"iterations",
               1,
               1e6,
               true,
               {150},
               {80},
               {300},
               [](const Problem& problem) { return std::sqrt(Capacity(problem)); }},
              {"units", 1, NetworkScorer::kMaxUnits, true, {8}, {6}, paper_units, Capacity},
              {"decay", 0, 1e9, false, {0.03, 0.2, 1}, {0.4}, {1e-4}}});
  if (task == Task::kClassify) return learner;
  // A number is worth fitting far more closely than a class. A wide table cannot afford that.
  learner.parameters[0].automatic = {1000};
  learner.parameters[0].unit = [](const Problem& problem) {
    return std::clamp(40 / static_cast<double>(problem.dimension()), 0.1, 1.0);
  };
  learner.parameters[1].automatic = {14};
  learner.parameters[2].automatic = {0.1};
  learner.averages_folds = true;
  return learner;
}

}  // namespace poolwise
