// Data sets, pools and checks that the tests of several files share.
#pragma once

#include <map>

#include "base/sequence.h"
#include "support.h"

namespace poolwise::test {

// Site s lies 8 s along the last column, and odd sites have their two labels swapped.
Dataset Sites(const Indices& sites, std::size_t rows_each, std::uint64_t seed);

Pool PoolOfSites(std::size_t count, std::size_t rows_each = 100);

// Three classes lie side by side along the first column. Each domain shifts that column by an
// offset of its own, which is larger than the classes' distance, and has its own place in the last
// column.
Dataset Drifting(const Indices& domains, std::size_t rows_each, std::uint64_t seed);
// Makes a fitted pool of the first `count` of those domains.
Pool DriftingPool(std::size_t count, const AddOptions& options = Quickly());

std::map<std::string, double> Weights(const Blend& blend);

template <typename Rule>
Dataset LabelledBy(const Rows& rows, Rule rule) {
  return Dataset(
      ToTable(rows),
      Labels(Map(rows, [&](const auto& row) { return std::string(rule(row) ? "a" : "b"); })));
}

Dataset Disc(std::size_t rows, std::size_t columns, std::uint64_t seed);
// A noise column and a category of shops. The label tells whether the shop's number is odd.
Dataset Shops(std::size_t rows, std::size_t shops, std::uint64_t seed);

// Every squared MMD is promised to be within this of its value in plain double precision.
inline constexpr double kPromise = 1e-6;

KernelFunction Laplacian(double gamma);

Rows Altered(Rows rows, const std::function<void(std::size_t, std::vector<double>&)>& alter);

std::vector<double> Scores(const Ranking& ranking);

// Members "0", "1", ... whose rows lie that far from the origin.
Pool Ladder(const Indices& order, const PoolOptions& options = {},
            const AddOptions& add = WithoutModel());

Pool Crowd(std::size_t members, const PoolOptions& options = {});

Table Read(const std::string& text, const ReadOptions& options = {}, const Runtime& runtime = {});

// Shows each column as "#" if it holds numbers and else as "$", followed by its cells.
std::string Cells(const Table& table);
// Makes a category named "x", in which an empty cell is missing.
Column Words(const std::vector<std::string>& cells);

std::vector<std::string> Members(const Pool& pool);

// Flips a bit or cuts the end, a thousand times. `answer` gives the right one or throws FileError.
void ExpectRightOrRefused(const std::string& bytes,
                          const std::function<std::vector<double>(const std::string&)>& answer);

// A run of rows at each level. A flipped run has its two labels swapped.
Dataset Runs(const std::vector<double>& levels, std::size_t length, std::size_t flipped_from = 99);

Dataset Part(const Dataset& data, std::size_t begin, std::size_t end);

Pool TwoStates(const PoolOptions& options = {});

void ExpectProper(const Predictions& predictions);

}  // namespace poolwise::test
