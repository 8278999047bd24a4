#include "explain/shapley.h"

#include <cmath>

#include "scenarios.h"

namespace poolwise::test {
namespace {

// The columns interact, and the fourth has no part.
double Tangled(const std::vector<double>& x) {
  return 1 / (1 + std::exp(-x[0] * x[1] - std::max(x[2], x.back()) + x[0]));
}

Predictions PredictTangled(const Table& table, const Context& /*context*/) {
  Predictions predictions{{"a"}, Indices(table.rows())};
  predictions.probabilities = Map(Iota(table.rows()), [&](std::size_t row) {
    return Tangled(Map(table.columns(), [&](const Column& column) { return column.number(row); }));
  });
  return predictions;
}

// This is the definition: the mean, over every order of the columns, of what each adds in its turn.
std::vector<double> OverEveryOrder(const std::vector<double>& row, const Rows& background) {
  std::vector<double> parts(row.size());
  Indices order = Iota(row.size());
  const double count = std::tgamma(row.size() + 1) * static_cast<double>(background.size());
  do {
    for (std::vector<double> mixed : background) {
      for (const std::size_t k : order) {
        const double before = Tangled(mixed);
        mixed[k] = row[k];
        parts[k] += (Tangled(mixed) - before) / count;
      }
    }
  } while (std::ranges::next_permutation(order).found);
  return parts;
}

TEST(Shapley, MatchesTheDefinitionAndAddsUp) {
  const Runtime runtime;
  const Context context(runtime);
  // Five columns are always exact. Seven are sampled, unless there are rounds enough.
  for (const auto& [columns, rounds, tolerance] :
       {std::tuple(5, 1, 1e-12), {7, 10, 1e-12}, {7, 4, 0.02}}) {
    const Rows rows = Noise(3, columns, 1);
    Rows background = Noise(20, columns, 2);
    background[0] = rows[0];
    background[1][1] = rows[0][1];
    const Shapley shapley(PredictTangled, ToTable(rows), ToTable(background), rounds, context);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::vector<double> parts =
          shapley.Parts(row, 0, Tangled(rows[row]), Random(row), context);
      EXPECT_THAT(parts, testing::Pointwise(testing::DoubleNear(tolerance),
                                            OverEveryOrder(rows[row], background)));
      EXPECT_NEAR(shapley.Baseline(0) + Sum(parts), Tangled(rows[row]), 1e-12);
      EXPECT_NEAR(parts[3], 0, 1e-12);
    }
  }
}

}  // namespace
}  // namespace poolwise::test
