#include "features/term_weights.h"

#include <algorithm>

#include "base/sequence.h"
#include "table/builder.h"

namespace poolwise {

void TermWeights::Sum::Finish(std::span<float> scores) {
  const float scale = weights_.normalized && sums_[0] > 0 ? 1 / std::sqrt(sums_[0]) : 1;
  for (std::size_t k = 0; k < scores.size(); ++k) {
    const float score = scale * sums_[k + 1];
    scores[k] = weights_.biases[k] + (std::isfinite(score) ? score : 0);
  }
  std::ranges::fill(sums_, 0.0F);
}

TermWeights::TermWeights(const Record& record)
    : keys(record.GetOne<Record>("keys")),
      biases(record.Get<float>("biases")),
      normalized(record.GetFlag("normalized")) {
  rows = record.GetMatrix<float>("rows", keys.size(), 1 + biases.size());
}

Record TermWeights::Save() const {
  Record record;
  record.PutOne("keys", keys.Save())
      .PutMatrix("rows", rows)
      .Put("biases", biases)
      .PutCount("normalized", normalized);
  return record;
}

std::vector<Column> TermWeights::Score(const Column& given,
                                       const std::function<Reader()>& make_reader,
                                       const Context& context) const {
  constexpr std::size_t kLevelsPerTask = 256;
  if (biases.empty()) return {};
  const Column column = Compacted(given);
  Matrix<float> of_levels(1 + column.levels().size(), biases.size());
  std::ranges::copy(biases, of_levels[0].begin());
  context.ForBlocks(column.levels().size(), kLevelsPerTask,
                    [&](std::size_t begin, std::size_t end) {
                      const Reader read = make_reader();
                      Sum sum(*this);
                      for (std::size_t code = begin; code < end; ++code) {
                        read(column.levels()[code], sum);
                        sum.Finish(of_levels[1 + code]);
                      }
                    });
  return Map(Iota(biases.size()), [&](std::size_t k) {
    std::vector<double> scores(column.size());
    for (std::size_t row = 0; row < scores.size(); ++row)
      scores[row] = of_levels[column.code(row) + 1][k];
    return Column::Numbers("", std::move(scores));
  });
}

}  // namespace poolwise
