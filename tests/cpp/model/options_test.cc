#include <chrono>
#include "support.h"

namespace poolwise::test {
namespace {

TEST(Train, RefusesBadOptionsBeforeAnyWork) {
  const std::vector<std::pair<TrainOptions, std::string>> cases = {
      {{.learners = {"forest"}}, "unknown learner"},
      {{.method = Method::kOvo, .learners = {"svm", "knn"}}, "one learner"},
      {{.method = Method::kVote, .learners = {"boosting"}}, "only the method auto"},
      {{.method = Method::kBoosting, .learners = {"svm"}}, "no other learners"},
      {{.meta = "knn"}, "choose from svm, mlp, tree"},
      {{.grids = {{"svm", {{"C", {-1}}}}}}, "C of svm is -1"},
      {{.grids = {{"knn", {{"k", {1.5}}}}}}, "whole number"},
      {{.grids = {{"svm", {{"cost", {1}}}}}}, "it has gamma, C"},
      {{.folds = 1}, "`folds` is 1"},
      {{.time_limit_seconds = 0}, "`time_limit_seconds` is 0"}};
  for (const auto& one : cases)
    EXPECT_THAT([&] { Train(Dataset(Table()), one.first); }, FailsWith<OptionError>(one.second));
}

}  // namespace
}  // namespace poolwise::test
