#include "model/recipe.h"

#include <cmath>

#include "model/parts.h"
#include "support.h"

namespace poolwise::test {
namespace {

TEST(Recipe, KeepsEveryOption) {
  TrainOptions options = TrainOptions::Paper();
  options.learners = {"svm", "lda"};
  options.meta = "tree";
  options.grids = {{"svm", {{"C", {1, 10}}}}};
  options.class_weights = {{"a", 0.5}};
  options.balance_classes = true;
  options.standardize = false;
  options.time_limit_seconds = 2.5;
  options.seed = 0xFFFF'FFFF'FFFF'FFF1U;
  TrainOptions loaded = LoadRecipe(Record::Parse(SaveRecipe(options).Serialize()));
  const auto values = [](TrainOptions& one) {
    return Map(one.Declare(), [](const Option& option) { return option.Get(); });
  };
  EXPECT_EQ(values(loaded), values(options));
  EXPECT_EQ(loaded.seed, options.seed);
  EXPECT_TRUE(loaded.paper_grids);
}

// A row whose label was flipped is one that only a fit which had seen it could get right.
TEST(Training, GivesEachRowsHeldOutProbabilityInItsOwnPlace) {
  for (const std::size_t classes : {2, 3}) {
    Dataset data = Blobs(300, 3, classes, 1, 8);
    data.labels = Labels(Map(Iota(300), [&](std::size_t row) {
      return row % 50 == 3 ? "" : data.labels->text(row % 25 == 7 ? row + 1 : row);
    }));
    for (const TrainOptions& options :
         {TrainOptions{.learners = {"lda", "extra_trees"}}, TrainOptions::Fast()}) {
      const Runtime runtime;
      const Context context(runtime);
      std::vector<float> held_out;
      Training(data, options, context).Fit(options, context, &held_out);
      std::array<std::vector<float>, 2> by_flip;
      for (std::size_t row = 0; row < 300; ++row) {
        EXPECT_EQ(std::isnan(held_out[row]), row % 50 == 3);
        if (row % 50 != 3) by_flip.at(row % 25 == 7 ? 1 : 0).push_back(held_out[row]);
      }
      EXPECT_GT(Quantile(by_flip[0], 0.2), 0.7);
      EXPECT_LT(Quantile(by_flip[1], 0.8), 0.3);
    }
  }
}

}  // namespace
}  // namespace poolwise::test
