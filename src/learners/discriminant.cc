// Linear discriminant analysis. The pooled covariance S is shrunk to (1 - s) S + s trace(S) / d.
#include <algorithm>
#include <cmath>

#include "base/cholesky.h"
#include "learners/binary_learner.h"
#include "learners/linear.h"
#include "simd/products.h"

namespace poolwise {
namespace {

// One class's training rows in one fold.
struct ClassSums {
  ClassSums() = default;
  ClassSums(const Problem& problem, std::size_t label, std::size_t fold)
      : mean(problem.dimension()) {
    for (std::size_t row = problem.class_begin(label); row < problem.class_end(label); ++row) {
      if (!problem.Trains(row, fold)) continue;
      rows.push_back(row);
      weight += problem[row].weight;
      for (std::size_t k = 0; k < mean.size(); ++k)
        mean[k] += problem[row].weight * problem.x()[row][k];
    }
    for (double& value : mean) value /= weight;
  }

  // The rows less their mean, times the roots of their weights.
  void Deviations(const Problem& problem, std::size_t first, MatrixView<float> out) const {
    for (std::size_t i = 0; i < out.rows(); ++i) {
      const std::size_t row = rows[first + i];
      const double root = std::sqrt(problem[row].weight);
      for (std::size_t k = 0; k < mean.size(); ++k) {
        out[i][k] = static_cast<float>(root * (problem.x()[row][k] - mean[k]));
      }
    }
  }

  Indices rows;
  double weight = 0;
  std::vector<double> mean;
  Matrix<double> scatter;  // It is empty unless the tasks share it.
};

// Adds the dot products among the rows of `vectors`.
void AddGram(const Matrix<float>& vectors, Matrix<double>& gram) {
  const simd::LanePoints lanes(vectors.view());
  Matrix<float> products(vectors.rows(), lanes.padded());
  simd::Products(vectors, lanes, products);
  for (std::size_t i = 0; i < gram.rows(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) gram[i][j] += products[i][j];
  }
}

void AddScatter(const Job& job, const ClassSums& sums, Matrix<double>& scatter) {
  constexpr std::size_t kRowsInFloat = 256;
  for (std::size_t first = 0; first < sums.rows.size(); first += kRowsInFloat) {
    job.context.Check();
    Matrix<float> part(std::min(kRowsInFloat, sums.rows.size() - first), sums.mean.size());
    sums.Deviations(job.problem, first, part);
    AddGram(part.Transposed(), scatter);
  }
}

// Every class's sums in every fold. A task then costs one solve, however many rows it has.
class AllSums {
 public:
  explicit AllSums(const Job& job)
      : folds_(job.problem.scored_folds()), sums_(job.problem.classes() * (folds_ + 1)) {
    constexpr std::size_t kMaxCells = std::size_t{1} << 26U;
    const Problem& problem = job.problem;
    const std::size_t width = problem.dimension();
    const bool share =
        sums_.size() * width * width <= kMaxCells && width * problem.classes() < 2 * problem.size();
    job.context.For(sums_.size(), [&](std::size_t i) {
      const std::size_t fold = i % (folds_ + 1);
      sums_[i] = ClassSums(problem, i / (folds_ + 1), fold == folds_ ? kNoFold : fold);
      if (!share) return;
      sums_[i].scatter = Matrix<double>(width, width);
      AddScatter(job, sums_[i], sums_[i].scatter);
    });
  }
  const ClassSums& At(std::size_t label, std::size_t fold) const {
    return sums_[label * (folds_ + 1) + std::min(fold, folds_)];
  }

 private:
  std::size_t folds_;
  std::vector<ClassSums> sums_;
};

class Discriminant {
 public:
  using Shared = AllSums;
  using Part = LinearScorer::Plane;
  static constexpr auto Assemble = LinearScorer::Assemble;  // NOLINT(readability-identifier-naming)

  Discriminant(const Job& job, const Shared& shared, const TaskRows& task)
      : job_(job), shared_(shared), task_(task), width_(job.problem.dimension()) {}

  void Fit(const Setting& setting, std::size_t fold, bool warm) {
    job_.context.Check();
    if (!warm) Pool(fold);
    // Float products cannot resolve less shrinkage than this.
    const double shrinkage = std::clamp(setting[0], 1e-6, 1 - 1e-6);
    double trace = 0;
    for (std::size_t i = 0; i < gram_.rows(); ++i) trace += gram_[i][i];
    if (trace < 1e-12) trace = 1;  // no class has any spread
    const double ridge = shrinkage / (1 - shrinkage) * trace / static_cast<double>(width_);
    std::vector<double> normal = Solve(ridge);
    for (double& value : normal) value *= (first_weight_ + second_weight_) / (1 - shrinkage);
    plane_.assign(normal.begin(), normal.end());
    plane_.push_back(
        static_cast<float>(std::log(first_weight_ / second_weight_) - Dot(normal, middle_)));
  }

  std::span<const float> Scores() {
    if (scores_.rows() == 0) {
      lanes_ = simd::LanePoints(job_.problem.x().Take(task_.rows));
      scores_ = Matrix<float>(1, lanes_.padded());
    }
    simd::Affine({plane_.data(), 1, plane_.size()}, lanes_, scores_);
    return scores_[0];
  }
  Part Take() const { return plane_; }

 private:
  void Pool(std::size_t fold) {
    const Problem& problem = job_.problem;
    const ClassSums& first = shared_.At(task_.task.first, fold);
    std::vector<const ClassSums*> all = {&first};
    for (std::size_t label = 0; label < problem.classes(); ++label) {
      const bool rest = task_.task.second == BinaryTask::kRest && label != task_.task.first;
      if (rest || label == task_.task.second) all.push_back(&shared_.At(label, fold));
    }
    const std::span others = std::span(all).subspan(1);
    first_weight_ = first.weight;
    second_weight_ = Sum(Map(others, [](const ClassSums* sums) { return sums->weight; }));
    std::vector<double> second(width_);
    for (const ClassSums* sums : others) {
      for (std::size_t k = 0; k < width_; ++k)
        second[k] += sums->mean[k] * (sums->weight / second_weight_);
    }
    gap_ = Map(Iota(width_), [&](std::size_t k) { return first.mean[k] - second[k]; });
    middle_ = Map(Iota(width_), [&](std::size_t k) { return (first.mean[k] + second[k]) / 2; });

    // The rest's scatter is its classes' own, and that of their means about its mean.
    std::size_t rows = others.size();
    for (const ClassSums* sums : all) rows += sums->rows.size();
    wide_ = rows < width_;
    deviations_ = Matrix<float>(wide_ ? rows : others.size(), width_);
    for (std::size_t i = 0; i < others.size(); ++i) {
      for (std::size_t k = 0; k < width_; ++k) {
        deviations_[i][k] =
            static_cast<float>(std::sqrt(others[i]->weight) * (others[i]->mean[k] - second[k]));
      }
    }
    gram_ = Matrix<double>(std::min(rows, width_), std::min(rows, width_));
    std::size_t next = others.size();
    for (const ClassSums* sums : all) {
      if (wide_) {
        sums->Deviations(problem, 0, deviations_.Rows(next, next + sums->rows.size()));
        next += sums->rows.size();
      } else if (sums->scatter.rows() == 0) {
        AddScatter(job_, *sums, gram_);
      } else {
        std::ranges::transform(gram_.cells(), sums->scatter.cells(), gram_.data(), std::plus<>());
      }
    }
    if (wide_ || others.size() > 1) AddGram(wide_ ? deviations_ : deviations_.Transposed(), gram_);
  }

  // Returns (Z'Z + ridge)^-1 gap. With more columns than rows, it uses Woodbury's identity and ZZ'.
  std::vector<double> Solve(double ridge) const {
    const Cholesky factors(gram_, ridge);
    std::vector<double> normal = gap_;
    if (!wide_) {
      factors.Solve(normal);
      return normal;
    }
    auto shares = Map(Iota(gram_.rows()), [&](std::size_t i) { return Dot(deviations_[i], gap_); });
    factors.Solve(shares);
    for (std::size_t i = 0; i < shares.size(); ++i) {
      for (std::size_t k = 0; k < width_; ++k) normal[k] -= shares[i] * deviations_[i][k];
    }
    for (double& value : normal) value /= ridge;
    return normal;
  }

  const Job& job_;
  const Shared& shared_;
  const TaskRows& task_;
  std::size_t width_;
  bool wide_ = false;
  double first_weight_ = 0;
  double second_weight_ = 0;
  std::vector<double> gap_;
  std::vector<double> middle_;
  Matrix<float> deviations_;
  Matrix<double> gram_;
  Part plane_;
  simd::LanePoints lanes_;
  Matrix<float> scores_;
};

}  // namespace

Learner DiscriminantLearner() {
  return BinaryLearner<Discriminant>(
      "lda", {{"shrinkage", 0, 1, false, {1e-4, 0.1, 0.5}, {1e-3, 0.1, 0.5}, {1e-4}}});
}

}  // namespace poolwise
