#include "support.h"

namespace poolwise::test {
namespace {

using testing::HasSubstr;

TEST(NoRows, StoresMomentsThatRankAsAllTheRowsWould) {
  const Kernel quadratic{.type = Kernel::Type::kPolynomial, .gamma = 0.3};
  const Dataset data = Blobs(300, 3, 2, 1);
  Pool hidden(PlainPool(quadratic));
  Pool open(PlainPool(quadratic));
  hidden.Add("a", data, {.no_rows = true});
  open.Add("a", data, WithoutModel());
  const Dataset batch = Blobs(80, 3, 2, 2);
  EXPECT_NEAR(hidden.Rank(batch.features).models[0].mmd2, open.Rank(batch.features).models[0].mmd2,
              1e-7);
  EXPECT_GT(Accuracy(hidden.Predict(batch.features), batch), 0.9);
  EXPECT_EQ(hidden.Info().models[0].fingerprint_rows + hidden.Info().models[0].model_rows, 0);
  const double cell = data.features.columns()[2].number(5);
  const std::string bytes(reinterpret_cast<const char*>(&cell), sizeof cell);
  EXPECT_THAT(open.Serialize(), HasSubstr(bytes));
  EXPECT_THAT(hidden.Serialize(), testing::Not(HasSubstr(bytes)));
  EXPECT_THAT([&] { Pool().Add("a", data, {.no_rows = true}); },
              FailsWith<OptionError>("linear or the polynomial"));
  EXPECT_THAT([&] { hidden.Add("b", data, {.train = {.learners = {"knn"}}, .no_rows = true}); },
              FailsWith<OptionError>("knn"));
  Pool steep({.kernel = Kernel{.type = Kernel::Type::kPolynomial, .degree = 8}});
  EXPECT_THAT([&] { steep.Add("a", Blobs(30, 50, 2, 1), {.no_rows = true}); },
              FailsWith<OptionError>("lower the degree"));
}

}  // namespace
}  // namespace poolwise::test
