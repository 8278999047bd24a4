#include "adapt/kernel_discriminant.h"

#include <cmath>

#include "base/cholesky.h"
#include "base/random.h"

namespace poolwise {
namespace {

constexpr std::size_t kLandmarks = 192;
// The kernel falls by this many powers of e over the mean squared distance. A wide one makes a
// smooth model, which suffers less from what an alignment gets wrong.
constexpr double kDecay = 0.7;
// The scatter is measured on the training rows, so the plain discriminant is far too sure.
constexpr double kSharpness = 0.25;

}  // namespace

KernelDiscriminant::KernelDiscriminant(const LabelledPoints& data)
    : landmarks_(data.points.Take(Random(0).Sample(data.size(), kLandmarks))) {
  const double mean_distance = Sum(ColumnMeans(SquaredDistances(landmarks_, landmarks_))) /
                               static_cast<double>(landmarks_.rows());
  gamma_ = static_cast<float>(kDecay / std::max(mean_distance, 1e-6));
  const Matrix<float> among = Features(landmarks_);

  const Matrix<float> features = Features(data.points);
  const Probabilities classes = data.OneHot();
  const Points means = ClassMeans(features, classes);
  Matrix<double> scatter = SecondMoments(Residuals(features, means, data.labels));
  // The penalty is the squared norm of the discriminant in the kernel's own space.
  const double ridge = 1 / static_cast<double>(data.size());
  for (std::size_t i = 0; i < scatter.cells().size(); ++i)
    scatter.cells()[i] += ridge * among.cells()[i];
  const Cholesky factors(scatter, 1e-3 * ridge);

  const std::vector<double> center = ColumnMeans(features);
  const std::vector<double> shares = ColumnMeans(classes);
  weights_ = Matrix<float>(data.classes, landmarks_.rows());
  for (std::size_t c = 0; c < data.classes; ++c) {
    std::vector<double> weights(center.size());
    if (shares[c] > 0) std::ranges::transform(means[c], center, weights.begin(), std::minus<>());
    factors.Solve(weights);
    for (double& weight : weights) weight *= kSharpness;
    std::ranges::transform(weights, weights_[c].begin(),
                           [](double w) { return static_cast<float>(w); });
    biases_.push_back(static_cast<float>(std::log(shares[c] + 1e-30) -
                                         (Dot(means[c], weights) + Dot(center, weights)) / 2));
  }
}

KernelDiscriminant::KernelDiscriminant(const Record& record, std::size_t classes, std::size_t width)
    : landmarks_(record.GetMatrix<float>("landmarks", record.GetCount("count", kLandmarks), width)),
      gamma_(record.GetOne<float>("gamma")),
      weights_(record.GetMatrix<float>("weights", classes, landmarks_.rows())),
      biases_(record.Get<float>("biases", classes)) {
  RequireStored(landmarks_.rows() > 0, "landmarks");
}

Record KernelDiscriminant::Save() const {
  Record record;
  record.PutCount("count", landmarks_.rows())
      .PutMatrix("landmarks", landmarks_)
      .PutOne("gamma", gamma_)
      .PutMatrix("weights", weights_)
      .Put("biases", biases_);
  return record;
}

void KernelDiscriminant::Reweight(std::span<const double> factors) {
  for (std::size_t c = 0; c < biases_.size(); ++c)
    biases_[c] += static_cast<float>(std::log(factors[c]));
}

Matrix<float> KernelDiscriminant::Features(const Points& points) const {
  Matrix<float> features = SquaredDistances(points, landmarks_);
  for (float& value : features.cells()) value *= gamma_;
  Decay(features);
  return features;
}

Probabilities KernelDiscriminant::Predict(const Points& points) const {
  Matrix<float> logits = DotProducts(Features(points), weights_);
  for (std::size_t row = 0; row < logits.rows(); ++row)
    std::ranges::transform(logits[row], biases_, logits[row].begin(), std::plus<>());
  return Softmax(std::move(logits));
}

}  // namespace poolwise
