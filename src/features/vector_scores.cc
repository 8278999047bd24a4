#include "features/vector_scores.h"

#include <cmath>

#include "features/linear_scores.h"
#include "features/term_weights.h"
#include "table/limits.h"
#include "table/vectors.h"

namespace poolwise {
namespace {

template <typename Visit>
void ForEachEntry(const std::string& level, Visit visit) {
  const VectorView vector(level);
  for (std::size_t i = 0; i < vector.size(); ++i) {
    if (!std::isnan(vector[i].value)) visit(vector[i]);
  }
}

template <typename Visit>
void ForEachEntry(const Column& column, std::size_t row, Visit visit) {
  if (!column.missing(row)) ForEachEntry(column.levels()[column.code(row)], visit);
}

class VectorScores : public Step {
 public:
  VectorScores(std::size_t source, TermWeights weights, Indices elements)
      : Step(source), weights_(std::move(weights)), elements_(std::move(elements)) {}
  VectorScores(const Record& record, const Schema& schema)
      : Step(record, schema, {ColumnType::kVector}),
        weights_(record.GetOne<Record>("weights")),
        elements_(record.GetIndices("elements", limits::kDimension)) {}

  std::vector<Column> Apply(const Table& table, EncodingTally& /*tally*/,
                            const Context& context) const override {
    const auto read = [](const std::string& level, TermWeights::Sum& sum) {
      ForEachEntry(level, [&](VectorEntry entry) { sum.Add(entry.index, entry.value); });
    };
    const Column& vectors = table.columns()[source()];
    std::vector<Column> columns = weights_.Score(vectors, [&] { return read; }, context);
    std::ranges::move(VectorElements(vectors, elements_), std::back_inserter(columns));
    return columns;
  }

  Record Save() const override {
    return RecordOfKind("vector")
        .PutOne("weights", weights_.Save())
        .PutIndices("elements", elements_);
  }

 private:
  TermWeights weights_;
  Indices elements_;
};

// What the training rows have in one dimension.
struct Dimension {
  std::uint32_t index;
  double rows = 0;
  double sum = 0;
  double squares = 0;
  double between_classes = 0;  // It sums each class's squared sum over its number of rows.
  double class_sum = 0;
};

std::vector<Dimension> Survey(const Column& vectors, const FoldedLabels& labels) {
  std::vector<Indices> by_class(labels.shares.size());
  for (std::size_t row = 0; row < vectors.size(); ++row)
    by_class[labels.labels[row]].push_back(row);
  KeyIndex index;
  std::vector<Dimension> dimensions;
  for (const Indices& rows : by_class) {
    Indices touched;
    for (const std::size_t row : rows) {
      ForEachEntry(vectors, row, [&](VectorEntry entry) {
        const std::size_t k = index.Add(entry.index);
        if (k == dimensions.size()) dimensions.push_back({entry.index});
        if (dimensions[k].class_sum == 0) touched.push_back(k);
        ++dimensions[k].rows;
        dimensions[k].class_sum += entry.value;
        dimensions[k].squares += double{entry.value} * entry.value;
      });
    }
    for (const std::size_t k : touched) {
      const double own = std::exchange(dimensions[k].class_sum, 0);
      dimensions[k].sum += own;
      dimensions[k].between_classes += own * own / static_cast<double>(rows.size());
    }
  }
  std::ranges::sort(dimensions, {},
                    [](const Dimension& one) { return std::pair(-one.rows, one.index); });
  return dimensions;
}

Indices ChooseElements(std::span<const Dimension> dimensions, double rows, std::size_t classes) {
  constexpr std::size_t kMaxElements = 256;
  constexpr double kMaxCells = 32e6;
  constexpr double kOftenFilled = 0.1;
  constexpr double kMinRows = 10;
  // This is high, since there may be a million dimensions to pass it by chance.
  constexpr double kMinSignificance = 20;
  const auto freedom = static_cast<double>(classes - 1);
  const auto significance = Map(dimensions, [&](const Dimension& one) {
    const double level = one.sum * one.sum / rows;
    const double chi_square = rows * (one.between_classes - level) / (one.squares - level + 1e-300);
    return (chi_square - freedom) / std::sqrt(2 * freedom + 1e-300);
  });
  Indices chosen = Where(dimensions.size(), [&](std::size_t k) {
    return dimensions[k].rows >= kOftenFilled * rows ||
           (dimensions[k].rows >= kMinRows && significance[k] > kMinSignificance);
  });
  std::ranges::stable_sort(chosen, std::greater<>(),
                           [&](std::size_t k) { return significance[k]; });
  chosen.resize(
      std::min({chosen.size(), kMaxElements, static_cast<std::size_t>(kMaxCells / rows)}));
  return Map(chosen, [&](std::size_t k) { return std::size_t{dimensions[k].index}; });
}

// Scales vectors to a length of about 1. Dense ones are standardised, and sparse ones get TF-IDF.
class Scaling {
 public:
  Scaling(std::span<const Dimension> dimensions, double rows)
      : dense_(2 * Sum(Map(dimensions, [](const Dimension& one) { return one.rows; })) >
               rows * static_cast<double>(dimensions.size())) {
    for (const Dimension& one : dimensions) {
      keys_.Add(one.index);
      const double mean = dense_ ? one.sum / rows : 0;
      const double square =
          dense_ ? (one.squares / rows - mean * mean) * static_cast<double>(dimensions.size())
                 : one.squares / one.rows;
      const double rarity = dense_ ? 1 : 1 + std::log((1 + rows) / (1 + one.rows));
      means_.push_back(static_cast<float>(mean));
      scales_.push_back(square > 1e-60 + 1e-10 * mean * mean
                            ? static_cast<float>(rarity / std::sqrt(square))
                            : 0);
    }
  }

  void Read(const Column& vectors, std::size_t row, std::vector<VectorEntry>& out) const {
    for (std::uint32_t k = 0; dense_ && k < scales_.size(); ++k)
      out.push_back({k, -means_[k] * scales_[k]});
    float square = 0;
    ForEachEntry(vectors, row, [&](VectorEntry entry) {
      const std::uint32_t k = keys_.Find(entry.index);
      if (k == KeyIndex::kAbsent) return;
      const float value = entry.value * scales_[k];
      square += value * value;
      dense_ ? void(out[k].value += value) : out.push_back({k, value});
    });
    if (dense_ || square == 0) return;
    for (VectorEntry& entry : out) entry.value /= std::sqrt(square);
  }

  TermWeights Compile(const Matrix<float>& weights) const {
    TermWeights compiled;
    compiled.normalized = !dense_;
    if (weights.rows() > 0) compiled.keys = keys_;
    compiled.rows = Matrix<float>(compiled.keys.size(), 1 + weights.rows());
    compiled.biases = Map(Iota(weights.rows()), [&](std::size_t s) { return weights[s].back(); });
    for (std::size_t k = 0; k < compiled.keys.size(); ++k) {
      compiled.rows[k][0] = scales_[k] * scales_[k];
      for (std::size_t s = 0; s < weights.rows(); ++s) {
        compiled.rows[k][1 + s] = scales_[k] * weights[s][k];
        compiled.biases[s] -= means_[k] * compiled.rows[k][1 + s];
      }
    }
    return compiled;
  }

 private:
  bool dense_;
  KeyIndex keys_;
  std::vector<float> means_;
  std::vector<float> scales_;
};

}  // namespace

FittedStep FitVectorScores(const Table& table, std::size_t source, const FoldedLabels& labels,
                           const Context& context) {
  const Column& vectors = table.columns()[source];
  const auto rows = static_cast<double>(vectors.size());
  std::vector<Dimension> dimensions = Survey(vectors, labels);
  std::erase_if(dimensions, [](const Dimension& one) { return one.rows < 2; });
  dimensions.resize(std::min(dimensions.size(), MaxLinearFeatures(labels)));
  const Scaling scaling(dimensions, rows);
  const auto read = [&](std::size_t row, std::vector<VectorEntry>& out) {
    scaling.Read(vectors, row, out);
  };
  LinearScores scores = FitLinearScores({dimensions.size(), read}, labels, context);
  Indices elements = ChooseElements(dimensions, rows, labels.shares.size());
  std::ranges::move(VectorElements(vectors, elements), std::back_inserter(scores.columns));
  return {
      std::make_shared<VectorScores>(source, scaling.Compile(scores.weights), std::move(elements)),
      std::move(scores.columns)};
}

StepPtr LoadVectorScores(const Record& record, const Schema& schema) {
  return std::make_shared<VectorScores>(record, schema);
}

}  // namespace poolwise
