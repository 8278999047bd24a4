// Shapley values of a table's columns, for any function of its rows. A column that is left out
// takes its cell from a background row, as in Štrumbelj and Kononenko (2014).
#pragma once

#include <functional>

#include "base/context.h"
#include "base/matrix.h"
#include "base/random.h"
#include "poolwise/model.h"

namespace poolwise {

using PredictFunction = std::function<Predictions(const Table&, const Context&)>;

class Shapley {
 public:
  // `rows` and `background` have the same columns. `rounds` is how many orders of the columns, each
  // also reversed, are drawn for each background row. If trying every subset costs no more, that is
  // done instead, and the values are exact.
  Shapley(PredictFunction predict, const Table& rows, const Table& background, std::size_t rounds,
          const Context& context);

  // Returns the background's mean probability of a class.
  double Baseline(std::size_t c) const;
  // Returns each column's part in the probability of class `c` for a row, which is `probability`.
  // The parts add up to that less the baseline.
  std::vector<double> Parts(std::size_t row, std::size_t c, double probability, Random random,
                            const Context& context) const;

 private:
  // Each mixed row takes the cells of `row` in the columns that are flagged, and else its own
  // background row's.
  struct Mixes {
    std::vector<Indices> sources;  // For each column, it has each mixed row's place in `cells_`.
  };

  void AddMix(Mixes& mixes, std::size_t row, std::size_t background,
              const std::vector<bool>& flags) const;
  std::vector<double> Evaluate(const Mixes& mixes, std::size_t c, const Context& context) const;
  Indices Differing(std::size_t row, std::size_t background) const;
  std::vector<double> BySubsets(std::size_t row, std::size_t c, const Context& context) const;
  std::vector<double> ByOrders(std::size_t row, std::size_t c, double probability, Random random,
                               const Context& context) const;

  PredictFunction predict_;
  std::size_t backgrounds_;
  Table cells_;  // It has the background's rows, and then the explained ones.
  Predictions of_background_;
  std::size_t rounds_;
};

}  // namespace poolwise
