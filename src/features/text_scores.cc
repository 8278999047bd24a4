#include "features/text_scores.h"

#include <cmath>

#include "features/corpus.h"
#include "features/terms.h"
#include "table/cells.h"

namespace poolwise {
namespace {

void AppendShape(const Column& texts, std::vector<Column>& columns) {
  if (texts.type() != ColumnType::kText) return;
  std::vector lengths(texts.size(), std::nan(""));
  std::vector<double> digits(texts.size());
  std::vector<double> capitals(texts.size());
  for (std::size_t row = 0; row < texts.size(); ++row) {
    const std::string_view text = texts.missing(row) ? "" : Trim(texts.levels()[texts.code(row)]);
    if (text.empty() || IsNa(text)) continue;
    std::uint32_t digit_count = 0;
    std::uint32_t capital_count = 0;
    for (const char letter : text) {
      digit_count += IsDigit(letter) ? 1 : 0;
      capital_count += letter >= 'A' && letter <= 'Z' ? 1 : 0;
    }
    const auto length = static_cast<double>(text.size());
    lengths[row] = std::log(length);
    digits[row] = digit_count / length;
    capitals[row] = capital_count / length;
  }
  for (std::vector<double>* values : {&lengths, &digits, &capitals})
    columns.push_back(Column::Numbers("", std::move(*values)));
}

class TextScores : public Step {
 public:
  TextScores(std::size_t source, TermWeights weights)
      : Step(source), weights_(std::move(weights)) {}
  TextScores(const Record& record, const Schema& schema)
      : Step(record, schema, {ColumnType::kText, ColumnType::kCategory, ColumnType::kId}),
        weights_(record.GetOne<Record>("weights")) {}

  std::vector<Column> Apply(const Table& table, EncodingTally& /*tally*/,
                            const Context& context) const override {
    const auto make_reader = [&]() -> TermWeights::Reader {
      return [&, finder = TermFinder()](const std::string& text, TermWeights::Sum& sum) mutable {
        const std::span<const Term> terms = finder.WordsAndPairs(text);
        for (const Term& term : terms) weights_.keys.Prefetch(term.key);
        for (const auto& [key, word] : terms) {
          if (sum.Add(key) || word.empty()) continue;
          for (const std::uint64_t piece : finder.Pieces(word)) sum.Add(piece);
        }
      };
    };
    const Column& texts = table.columns()[source()];
    std::vector<Column> columns = weights_.Score(texts, make_reader, context);
    AppendShape(texts, columns);
    return columns;
  }

  Record Save() const override { return RecordOfKind("text").PutOne("weights", weights_.Save()); }

 private:
  TermWeights weights_;
};

}  // namespace

FittedStep FitTextScores(const Table& table, std::size_t source, const FoldedLabels& labels,
                         const Context& context) {
  const Column& texts = table.columns()[source];
  const Corpus corpus(texts, MaxLinearFeatures(labels), context);
  LinearScores scores = FitLinearScores(corpus.AsProblem(), labels, context);
  AppendShape(texts, scores.columns);
  return {std::make_shared<TextScores>(source, corpus.Compile(scores.weights)),
          std::move(scores.columns)};
}

StepPtr LoadTextScores(const Record& record, const Schema& schema) {
  return std::make_shared<TextScores>(record, schema);
}

}  // namespace poolwise
