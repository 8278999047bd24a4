#include <libsvm/svm.h>
#include <memory>
#include "support.h"

namespace poolwise::test {
namespace {

std::vector<svm_node> Nodes(const Table& table, std::size_t row) {
  std::vector<svm_node> nodes;
  for (const Column& column : table.columns())
    nodes.push_back({static_cast<int>(nodes.size() + 1), column.number(row)});
  nodes.push_back({-1, 0});
  return nodes;
}

// Classes appear in order, so LIBSVM's pairs and signs are ours. A gamma of 0 is the linear kernel.
std::vector<double> LibsvmScores(const Dataset& train, const Table& test, double gamma,
                                 double cost) {
  std::vector<std::vector<svm_node>> rows;
  std::vector<svm_node*> pointers;
  std::vector<double> labels;
  for (std::size_t row = 0; row < train.features.rows(); ++row) {
    pointers.push_back(rows.emplace_back(Nodes(train.features, row)).data());
    labels.push_back(std::stod(train.labels->text(row)));
  }
  const svm_problem problem{static_cast<int>(rows.size()), labels.data(), pointers.data()};
  const svm_parameter parameters{.svm_type = C_SVC,
                                 .kernel_type = gamma > 0 ? RBF : LINEAR,
                                 .gamma = gamma,
                                 .cache_size = 10,
                                 .eps = 1e-6,
                                 .C = cost};
  svm_set_print_string_function([](const char*) {});
  const std::shared_ptr<svm_model> model(svm_train(&problem, &parameters),
                                         [](svm_model* own) { svm_free_and_destroy_model(&own); });
  const std::size_t pairs = model->nr_class * (model->nr_class - 1) / 2;
  std::vector<double> scores(test.rows() * pairs);
  for (std::size_t row = 0; row < test.rows(); ++row)
    svm_predict_values(model.get(), Nodes(test, row).data(), &scores[row * pairs]);
  return scores;
}

using Svm = OnEachTarget;
INSTANTIATE_TEST_SUITE_P(Targets, Svm, testing::ValuesIn(Targets()));

TEST_P(Svm, GivesLibsvmsDecisionValues) {
  for (const std::size_t columns : {4, 40}) {  // without the shared distance matrix, and with it
    const Dataset train = Blobs(150, columns, 3, 1, 2);
    const Table test = Blobs(40, columns, 3, 2, 2).features;
    for (const double cost : {0.5, 20.0}) {
      const double gamma = 1 / static_cast<double>(columns);
      const TrainOptions gaussian{.method = Method::kOvo,
                                  .grids = {{"svm", {{"gamma", {gamma}}, {"C", {cost}}}}},
                                  .standardize = false};
      EXPECT_THAT(
          Train(train, gaussian).PairScores(test),
          testing::Pointwise(testing::DoubleNear(5e-3), LibsvmScores(train, test, gamma, cost)));
      const TrainOptions linear{.method = Method::kOvo,
                                .learners = {"linear_svm"},
                                .grids = {{"linear_svm", {{"C", {cost / 20}}}}},
                                .standardize = false};
      EXPECT_THAT(
          Train(train, linear).PairScores(test),
          testing::Pointwise(testing::DoubleNear(2e-2), LibsvmScores(train, test, 0, cost / 20)));
    }
  }
}

TEST(SvmSolver, GivesLibsvmsDecisionValuesThroughWorkingSets) {
  const Dataset train = Blobs(900, 3, 2, 1, 1);
  const Table test = Blobs(40, 3, 2, 2, 1).features;
  const TrainOptions options{.method = Method::kOvo,
                             .grids = {{"svm", {{"gamma", {1}}, {"C", {20}}}}},
                             .folds = 2,
                             .standardize = false};
  EXPECT_THAT(Train(train, options).PairScores(test),
              testing::Pointwise(testing::DoubleNear(1e-2), LibsvmScores(train, test, 1, 20)));
}

TEST(SvmSolver, NotesWhenItRunsOutOfIterations) {
  const TrainOptions options{.method = Method::kOvo,
                             .learners = {"linear_svm"},
                             .grids = {{"linear_svm", {{"C", {1e9}}}}},
                             .folds = 2};
  EXPECT_THAT(Train(Blobs(40, 2, 2, 1, 0), options).summary().notes,
              testing::Contains(testing::HasSubstr("iteration limit")));
}

}  // namespace
}  // namespace poolwise::test
