#include "explain/shapley.h"

#include <bit>
#include <cmath>

#include "table/builder.h"

namespace poolwise {
namespace {

// Mixed rows are predicted about this many cells at a time, to bound the memory.
constexpr std::size_t kMixedCells = std::size_t{1} << 20U;

Table Stacked(const Table& first, const Table& second) {
  TableBuilder builder;
  builder.Append(first);
  builder.Append(second);
  return builder.Finish();
}

}  // namespace

Shapley::Shapley(PredictFunction predict, const Table& rows, const Table& background,
                 std::size_t rounds, const Context& context)
    : predict_(std::move(predict)),
      backgrounds_(background.rows()),
      cells_(Stacked(background, rows)),
      of_background_(predict_(background, context)),
      rounds_(rounds) {}

double Shapley::Baseline(std::size_t c) const {
  return Sum(Map(Iota(backgrounds_), [&](std::size_t b) { return of_background_.Output(b, c); })) /
         static_cast<double>(backgrounds_);
}

std::vector<double> Shapley::Parts(std::size_t row, std::size_t c, double probability,
                                   Random random, const Context& context) const {
  // Up to this many columns, exact values are worth a few times the work of one round.
  constexpr std::size_t kAlwaysExact = 5;
  constexpr std::size_t kNeverExact = 12;
  const std::size_t columns = cells_.columns().size();
  const bool exact =
      columns <= kAlwaysExact ||
      (columns <= kNeverExact && (std::size_t{1} << columns) <= 2 * rounds_ * columns);
  return exact ? BySubsets(backgrounds_ + row, c, context)
               : ByOrders(backgrounds_ + row, c, probability, random, context);
}

void Shapley::AddMix(Mixes& mixes, std::size_t row, std::size_t background,
                     const std::vector<bool>& flags) const {
  mixes.sources.resize(cells_.columns().size());
  for (std::size_t k = 0; k < flags.size(); ++k)
    mixes.sources[k].push_back(flags[k] ? row : background);
}

std::vector<double> Shapley::Evaluate(const Mixes& mixes, std::size_t c,
                                      const Context& context) const {
  if (mixes.sources.empty()) return {};
  const auto columns = Map(Iota(mixes.sources.size()), [&](std::size_t k) {
    return cells_.columns()[k].Take(mixes.sources[k]);
  });
  const Predictions predictions =
      predict_(Table(columns, cells_.source(), cells_.named()), context);
  return Map(Iota(predictions.rows()), [&](std::size_t i) { return predictions.Output(i, c); });
}

// A column in which two rows agree has no part in the difference between them.
Indices Shapley::Differing(std::size_t row, std::size_t background) const {
  return Where(cells_.columns().size(), [&](std::size_t k) {
    const Column& column = cells_.columns()[k];
    if (column.missing(row) && column.missing(background)) return false;
    return column.holds_numbers() ? column.number(row) != column.number(background)
                                  : column.code(row) != column.code(background);
  });
}

std::vector<double> Shapley::BySubsets(std::size_t row, std::size_t c,
                                       const Context& context) const {
  const std::size_t columns = cells_.columns().size();
  const std::size_t subsets = std::size_t{1} << columns;
  Mixes mixes;
  for (std::size_t subset = 0; subset < subsets; ++subset) {
    const auto flags = Map(Iota(columns), [&](std::size_t k) { return (subset >> k & 1U) != 0; });
    for (std::size_t b = 0; b < backgrounds_; ++b) AddMix(mixes, row, b, flags);
  }
  const std::vector<double> values = Evaluate(mixes, c, context);
  const auto worth = Map(Iota(subsets), [&](std::size_t subset) {
    return Sum(std::span(values).subspan(subset * backgrounds_, backgrounds_)) /
           static_cast<double>(backgrounds_);
  });
  std::vector<double> parts(columns);
  for (std::size_t subset = 0; subset + 1 < subsets; ++subset) {
    // This share of all orders has exactly the subset before a given other column.
    const double size = std::popcount(subset);
    const double share = std::beta(size + 1, static_cast<double>(columns) - size);
    for (std::size_t k = 0; k < columns; ++k)
      parts[k] += share * (worth[subset | std::size_t{1} << k] - worth[subset]);
  }
  return parts;
}

// Every background row gets orders of its own. For the same work, that errs far less than trying
// each order on all of them.
std::vector<double> Shapley::ByOrders(std::size_t row, std::size_t c, double probability,
                                      Random random, const Context& context) const {
  const std::size_t columns = cells_.columns().size();
  const auto share = 1 / static_cast<double>(2 * rounds_ * backgrounds_);
  std::vector<double> parts(columns);
  std::vector<std::pair<std::size_t, Indices>> walks;  // Each has a background row and an order.
  Mixes mixes;
  const auto finish_walks = [&] {
    const std::vector<double> values = Evaluate(std::exchange(mixes, {}), c, context);
    auto next = values.begin();
    for (const auto& [background, order] : std::exchange(walks, {})) {
      double before = of_background_.Output(background, c);
      for (const std::size_t k : order) {
        const double after = k == order.back() ? probability : *next++;
        parts[k] += share * (after - std::exchange(before, after));
      }
    }
  };
  for (std::size_t b = 0; b < backgrounds_; ++b) {
    Indices order = Differing(row, b);
    for (std::size_t walk = 0; walk < 2 * rounds_; ++walk) {
      if (walk % 2 == 0) {
        random.Shuffle(order);
      } else {
        std::ranges::reverse(order);
      }
      std::vector<bool> flags(columns);
      for (std::size_t step = 0; step + 1 < order.size(); ++step) {
        flags[order[step]] = true;
        AddMix(mixes, row, b, flags);
      }
      walks.emplace_back(b, order);
      if (!mixes.sources.empty() && mixes.sources.front().size() * columns > kMixedCells)
        finish_walks();
    }
  }
  finish_walks();
  return parts;
}

}  // namespace poolwise
