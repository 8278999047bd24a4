#include "adapt/shift_model.h"

#include <cmath>

#include "base/cholesky.h"
#include "base/eigenvectors.h"

namespace poolwise {
namespace {

constexpr std::size_t kMaxDirections = 24;

// A cell is one class in one domain.
struct Cells {
  explicit Cells(const LabelledPoints& data) : of_row(data.size()) {
    for (const Indices& rows : data.RowsByDomain()) {
      Indices known(data.classes, data.size());
      for (const std::size_t row : rows) {
        std::size_t& cell = known[data.labels[row]];
        if (cell == data.size()) {
          cell = sizes.size();
          sizes.push_back(0);
          labels.push_back(data.labels[row]);
          domains.push_back(domain_count);
        }
        ++sizes[of_row[row] = cell];
      }
      ++domain_count;
    }
    means = Points(sizes.size(), data.points.columns());
    for (std::size_t row = 0; row < data.size(); ++row) {
      const auto share = static_cast<float>(1 / sizes[of_row[row]]);
      for (std::size_t k = 0; k < means.columns(); ++k)
        means[of_row[row]][k] += share * data.points[row][k];
    }
  }

  // A cell counts by its rows, but only up to a point, since its drift does not average out.
  double weight(std::size_t cell) const {
    constexpr double kHalfRows = 5;
    return sizes[cell] / (sizes[cell] + kHalfRows);
  }

  // Returns the weighted mean of `values`, which has a row for each cell, within each group.
  Points MeansBy(const Points& values, const Indices& groups, std::size_t count) const {
    Probabilities weights(groups.size(), count);
    for (std::size_t cell = 0; cell < groups.size(); ++cell)
      weights[cell][groups[cell]] = static_cast<float>(weight(cell));
    return ClassMeans(values, weights);
  }

  // Returns the weighted mean over the cells of v v', where v is a cell's row of `values`.
  Matrix<double> Scatter(Points values) const {
    const double total =
        Sum(Map(Iota(sizes.size()), [&](std::size_t cell) { return weight(cell); }));
    for (std::size_t cell = 0; cell < sizes.size(); ++cell) {
      const double factor = std::sqrt(weight(cell) * static_cast<double>(sizes.size()) / total);
      for (float& value : values[cell]) value *= static_cast<float>(factor);
    }
    return SecondMoments(values);
  }

  Indices of_row;
  std::vector<double> sizes;
  Indices labels;
  Indices domains;
  std::size_t domain_count = 0;
  Points means;
};

// Returns directions along which rows spread about their cell's mean with about unit variance.
Matrix<float> Whitening(const LabelledPoints& data, const Cells& cells) {
  Matrix<double> within = SecondMoments(Residuals(data.points, cells.means, cells.of_row));
  // The correlations are shrunk by this share, and this much variance is added in each coordinate.
  constexpr double kShrinkage = 0.2;
  constexpr double kAddedVariance = 0.02;
  for (std::size_t i = 0; i < within.rows(); ++i) {
    for (std::size_t j = 0; j < within.rows(); ++j) within[i][j] *= i == j ? 1 : 1 - kShrinkage;
  }
  return Cast<float>(Cholesky(within, kAddedVariance).InverseFactor());
}

// Returns the variance of the drift in each direction, from that of the cells' residual means.
std::vector<double> DriftVariances(const std::vector<double>& residual, const Cells& cells) {
  // So few cells say little of any one direction, so each is drawn this far towards the mean.
  constexpr double kShrinkage = 0.3;
  // Part of the residual is the noise of a cell's mean, but rows of one domain are seldom
  // independent, so only this share of it is taken off.
  constexpr double kNoiseShare = 0.5;
  constexpr double kMinVariance = 0.02;
  const auto count = static_cast<double>(cells.sizes.size());
  const auto weights =
      Map(Iota(cells.sizes.size()), [&](std::size_t cell) { return cells.weight(cell); });
  const double noise =
      Dot(weights, Map(cells.sizes, [](double size) { return 1 / size; })) / Sum(weights);
  Indices classes = cells.labels;
  SortUnique(classes);
  const double freedom =
      std::max(count + 1 - static_cast<double>(classes.size() + cells.domain_count), count / 4);
  const double mean = Sum(residual) / static_cast<double>(residual.size());
  return Map(residual, [&](double variance) {
    return kMinVariance +
           std::max(count / freedom * std::lerp(variance, mean, kShrinkage) - kNoiseShare * noise,
                    0.0);
  });
}

// Returns the inverse of the shifts' covariance. A few domains span only a few directions, so every
// direction gets a share of their mean variance too.
Matrix<double> ShiftPrecision(const Points& shifts) {
  constexpr double kIsotropicShare = 0.3;
  constexpr double kMinVariance = 0.01;
  const double mean =
      Dot(shifts.cells(), shifts.cells()) / static_cast<double>(shifts.cells().size());
  const Cholesky factors(SecondMoments(shifts), kIsotropicShare * mean + kMinVariance);
  Matrix<double> inverse(shifts.columns(), shifts.columns());
  for (std::size_t k = 0; k < inverse.rows(); ++k) {
    inverse[k][k] = 1;
    factors.Solve(inverse[k]);
  }
  return inverse;
}

}  // namespace

ShiftModel::ShiftModel(const LabelledPoints& data) {
  const Cells cells(data);
  const Matrix<float> whitening = Whitening(data, cells);
  const Points whitened = DotProducts(cells.means, whitening);
  const Indices together(cells.sizes.size());
  const std::size_t count = std::min({whitening.rows(), cells.sizes.size(), kMaxDirections});
  directions_ = Turned(whitening,
                       Eigenvectors(cells.Scatter(
                           Residuals(whitened, cells.MeansBy(whitened, together, 1), together))),
                       count);

  // The means and the shifts are a two-way analysis of variance, fitted in turns.
  const Points observed = Project(cells.means);
  constexpr int kRounds = 5;
  Points shifts(cells.domain_count, count);
  for (int round = 0; round < kRounds; ++round) {
    means_ = cells.MeansBy(Residuals(observed, shifts, cells.domains), cells.labels, data.classes);
    shifts =
        cells.MeansBy(Residuals(observed, means_, cells.labels), cells.domains, cells.domain_count);
  }
  const Eigenvectors drifts(
      cells.Scatter(Residuals(Residuals(observed, means_, cells.labels), shifts, cells.domains)));
  const Matrix<float> turn = Cast<float>(drifts.vectors);
  directions_ = Turned(directions_, drifts, count);
  means_ = DotProducts(means_, turn);
  drift_variances_ = DriftVariances(drifts.values, cells);
  shift_precision_ = ShiftPrecision(DotProducts(shifts, turn));
}

ShiftModel::ShiftModel(const Record& record, std::size_t classes, std::size_t width)
    : directions_(
          record.GetMatrix<float>("directions", record.GetCount("count", kMaxDirections), width)),
      means_(record.GetMatrix<float>("means", classes, directions_.rows())),
      shift_precision_(
          record.GetMatrix<double>("precision", directions_.rows(), directions_.rows())),
      drift_variances_(record.Get<double>("drifts", directions_.rows())) {
  RequireStored(directions_.rows() > 0, "directions");
}

Record ShiftModel::Save() const {
  Record record;
  record.PutCount("count", directions_.rows())
      .PutMatrix("directions", directions_)
      .PutMatrix("means", means_)
      .PutMatrix("precision", shift_precision_)
      .Put("drifts", drift_variances_);
  return record;
}

// These are the posterior means of the shift, and then of each class's drift.
ShiftModel::Guess ShiftModel::Locate(const Points& batch, const Probabilities& classes) const {
  const Points gaps = Residuals(ClassMeans(batch, classes), means_, Iota(means_.rows()));
  const std::vector<double> shares = ColumnMeans(classes);
  Guess guess{means_, Matrix<float>(means_.rows(), width())};
  Matrix<double> precision = shift_precision_;
  std::vector<double> shift(width());
  for (std::size_t c = 0; c < shares.size(); ++c) {
    const double rows = shares[c] * static_cast<double>(batch.rows());
    for (std::size_t k = 0; k < width(); ++k) {
      const double weight = rows / (1 + rows * drift_variances_[k]);
      precision[k][k] += weight;
      shift[k] += weight * gaps[c][k];
    }
  }
  Cholesky(precision, 1e-9).Solve(shift);
  for (std::size_t c = 0; c < shares.size(); ++c) {
    const double rows = shares[c] * static_cast<double>(batch.rows());
    for (std::size_t k = 0; k < width(); ++k) {
      const double pull = drift_variances_[k] / (1 + rows * drift_variances_[k]);
      guess.means[c][k] += static_cast<float>(shift[k] + pull * rows * (gaps[c][k] - shift[k]));
      guess.pulls[c][k] = static_cast<float>(pull);
    }
  }
  return guess;
}

Probabilities ShiftModel::Likelihoods(const Points& points, const Guess& guess,
                                      const Probabilities& own) {
  // Real classes are not Gaussian, so the log-likelihoods are damped by this factor.
  constexpr float kSharpness = 0.35F;
  // The classes go innermost, so that the compiler can take several at once.
  const Matrix<float> means = guess.means.Transposed();
  const Matrix<float> pulls = guess.pulls.Transposed();
  // A pull is also the variance that is left in a mean, which widens its class.
  const auto log_variances = Map(Iota(guess.pulls.rows()), [&](std::size_t c) {
    return static_cast<float>(
        Sum(Map(guess.pulls[c], [](float pull) { return std::log1p(pull); })));
  });
  Matrix<float> logits(points.rows(), means.columns());
  for (std::size_t row = 0; row < points.rows(); ++row) {
    const std::span<float> out = logits[row];
    std::ranges::copy(log_variances, out.begin());
    for (std::size_t k = 0; k < means.rows(); ++k) {
      for (std::size_t c = 0; c < out.size(); ++c) {
        const float gap = points[row][k] - means[k][c];
        const float others = 1 - own[row][c] * pulls[k][c];
        out[c] += gap * gap / (others * (others + pulls[k][c]));
      }
    }
    for (float& logit : out) logit *= -kSharpness / 2;
  }
  return Softmax(std::move(logits));
}

}  // namespace poolwise
