#include "ensemble/folds.h"

#include <bit>
#include <cmath>
#include <unordered_map>

#include "base/key_index.h"
#include "base/matrix.h"
#include "table/labels.h"

namespace poolwise {
namespace {

std::uint64_t CellBits(const Column& column, std::size_t row) {
  if (column.missing(row)) return ~std::uint64_t{0};
  if (!column.holds_numbers()) return column.code(row);
  return KeyOfNumber(column.number(row));
}

// The pairs of `rows` that would be equal by chance, were the columns independent.
double ChancePairs(const Table& features, const Indices& rows) {
  const Indices sample = Gather(rows, Random(0).Sample(rows.size(), 2000));
  const auto size = static_cast<double>(sample.size());
  double pairs = static_cast<double>(features.rows()) * static_cast<double>(features.rows()) / 2;
  const bool often_repeated = features.rows() >= 10 * rows.size();
  for (const Column& column : features.columns()) {
    std::unordered_map<std::uint64_t, double> counts;
    double equal = 0;
    for (const std::size_t row : sample) equal += counts[CellBits(column, row)]++;
    // Distinct rows may all differ in a column of codes, and yet those codes recur.
    const bool codes = often_repeated || column.type() == ColumnType::kCategory ||
                       column.type() == ColumnType::kId ||
                       (column.holds_numbers() && std::ranges::all_of(sample, [&](std::size_t row) {
                          return !(column.number(row) > std::floor(column.number(row)));
                        }));
    pairs *= std::max(equal / std::max(size * (size - 1) / 2, 1.0),
                      codes ? 1 / static_cast<double>(rows.size()) : 0);
    if (pairs < 1) break;
  }
  return pairs;
}

}  // namespace

Indices GroupRows(const Dataset& data) {
  if (data.groups) {
    Factor factor(*data.groups);
    std::size_t next = factor.values.size();
    for (std::size_t& code : factor.codes) {
      if (code == Factor::kMissing) code = next++;
    }
    return factor.codes;
  }
  const std::size_t rows = data.features.rows();
  std::vector<std::uint64_t> hashes(rows);
  for (const Column& column : data.features.columns()) {
    for (std::size_t row = 0; row < rows; ++row) {
      hashes[row] = Random(hashes[row] ^ CellBits(column, row)).Bits();
    }
  }
  // This open-addressed table holds each group's number plus 1. std::unordered_map would allocate
  // for every row, which takes longer than several rounds of boosting.
  Indices slots(std::bit_ceil(2 * rows));
  Indices groups(rows);
  Indices distinct;
  for (std::size_t row = 0; row < rows; ++row) {
    std::size_t slot = hashes[row] & (slots.size() - 1);
    while (slots[slot] != 0 && hashes[distinct[slots[slot] - 1]] != hashes[row])
      slot = (slot + 1) & (slots.size() - 1);
    if (slots[slot] == 0) {
      distinct.push_back(row);
      slots[slot] = distinct.size();
    }
    groups[row] = slots[slot] - 1;
  }
  const bool copies =
      distinct.size() > 1 && distinct.size() < rows && ChancePairs(data.features, distinct) < 1;
  return copies ? groups : Iota(rows);
}

std::size_t CountGroups(const Indices& groups) { return std::ranges::max(groups) + 1; }

Indices AssignFolds(const Indices& labels, const Indices& groups, std::size_t folds,
                    Random random) {
  // The rows of group g lie in `rows`, from starts[g] up to starts[g + 1].
  Indices starts(CountGroups(groups) + 1);
  std::vector<double> class_rows(std::ranges::max(labels) + 1);
  for (std::size_t row = 0; row < labels.size(); ++row) {
    ++starts[groups[row]];
    ++class_rows[labels[row]];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Indices rows(labels.size());
  for (std::size_t row = rows.size(); row-- > 0;) rows[--starts[groups[row]]] = row;
  const auto size = [&](std::size_t group) { return starts[group + 1] - starts[group]; };
  Indices order = Iota(starts.size() - 1);
  random.Shuffle(order);
  const auto singles =
      std::ranges::stable_partition(order, [&](std::size_t group) { return size(group) > 1; });
  std::ranges::stable_sort(order.begin(), singles.begin(), std::greater<>(), size);

  // The largest groups first, each to the fold that has the least of its classes.
  Indices assigned(labels.size());
  Matrix<double> shares(class_rows.size(), folds);
  std::vector<std::pair<double, std::size_t>> loads(folds);  // overlap, then rows
  for (const std::size_t number : order) {
    const auto group = std::span(rows).subspan(starts[number], size(number));
    for (std::size_t fold = 0; fold < folds; ++fold) {
      loads[fold].first = 0;
      for (const std::size_t row : group) loads[fold].first += shares[labels[row]][fold];
    }
    const std::size_t best = ArgMin(loads);
    loads[best].second += group.size();
    for (const std::size_t row : group) {
      assigned[row] = best;
      shares[labels[row]][best] += 1 / class_rows[labels[row]];
    }
  }
  return assigned;
}

}  // namespace poolwise
