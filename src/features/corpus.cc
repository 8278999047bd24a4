#include "features/corpus.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "features/terms.h"
#include "table/builder.h"
#include "table/column_stats.h"

namespace poolwise {
namespace {

constexpr std::uint32_t kMinRows = 2;
// Entries are copied this many at a time, past the end of a list, which spares a mispredicted
// branch for nearly every word.
constexpr std::size_t kCopyStep = 16;
// A word has many pieces, which would otherwise outweigh it.
constexpr float kPieceScale = 0.5F;

float SquaredLength(std::span<const VectorEntry> entries) {
  float sum = 0;
  for (const VectorEntry& entry : entries) sum += entry.value * entry.value;
  return sum;
}

}  // namespace

// Every term that occurs, by its number in `index`.
struct Corpus::Counts {
  KeyIndex index;
  std::vector<std::uint32_t> rows;
  std::vector<float> scales;
  Lists<std::uint32_t> pieces;
};

Corpus::Corpus(const Column& texts, std::size_t max_features, const Context& context)
    : texts_(Compacted(texts)) {
  ChooseFeatures(Count(context), max_features);
  const auto squares =
      Map(Iota(entries_.size()), [&](std::size_t i) { return SquaredLength(entries_[i]); });
  scales_ = Map(Iota(terms_.size()), [&](std::size_t level) {
    float sum = 0;
    for (const std::uint32_t term : terms_[level]) sum += squares[term];
    return sum > 0 ? 1 / std::sqrt(sum) : 0;
  });
}

Corpus::Counts Corpus::Count(const Context& context) {
  // Most terms occur once. Past this many, only those that are known already are counted.
  constexpr std::size_t kMaxTerms = (1U << 23U) - 1024;
  Counts counts;
  TermFinder finder;
  const auto add = [&](std::uint64_t key, float scale) {
    const std::uint32_t term = counts.index.Add(key);
    if (term == counts.rows.size()) {
      counts.rows.push_back(0);
      counts.scales.push_back(scale);
      counts.pieces.EndList();
    }
    return term;
  };
  const Indices level_rows = LevelRows(texts_);
  for (std::size_t level = 0; level < level_rows.size(); ++level) {
    if (level % 1024 == 0) context.Check();
    const auto found =
        finder.WordsAndPairs(level_rows[level] > 0 ? std::string_view(texts_.levels()[level]) : "");
    for (const Term& term : found) counts.index.Prefetch(term.key);
    for (const auto& [key, word] : found) {
      std::uint32_t term = counts.index.Find(key);
      if (term == KeyIndex::kAbsent) {
        if (counts.index.size() >= kMaxTerms) continue;
        const auto pieces =
            Map(word.empty() ? std::span<const std::uint64_t>() : finder.Pieces(word),
                [&](std::uint64_t piece) { return add(piece, kPieceScale); });
        std::ranges::copy(pieces, std::back_inserter(counts.pieces.items));
        term = add(key, 1);
      }
      counts.rows[term] += level_rows[level];
      terms_.items.push_back(term);
    }
    terms_.EndList();
  }
  for (std::size_t term = 0; term < counts.rows.size(); ++term) {
    for (const std::uint32_t piece : counts.pieces[term])
      counts.rows[piece] =
          std::min<std::size_t>(counts.rows[piece] + counts.rows[term], texts_.size());
  }
  return counts;
}

void Corpus::ChooseFeatures(const Counts& counts, std::size_t max_features) {
  // The most frequent come first, so that the weights in most use share the cache.
  Indices order =
      Where(counts.rows.size(), [&](std::size_t i) { return counts.rows[i] >= kMinRows; });
  std::ranges::stable_sort(order, std::greater<>(), [&](std::size_t i) { return counts.rows[i]; });
  order.resize(std::min(order.size(), max_features));
  keys_ = Gather(counts.index.Keys(), order);
  std::vector<std::uint32_t> numbers(counts.rows.size(), KeyIndex::kAbsent);
  std::vector<float> values;
  for (const std::size_t term : order) {
    numbers[term] = values.size();
    const double rarity = (1.0 + static_cast<double>(texts_.size())) / (1.0 + counts.rows[term]);
    values.push_back(counts.scales[term] * static_cast<float>(1 + std::log(rarity)));
  }
  // A rare word is no feature, but its pieces may be.
  for (std::size_t term = 0; term < numbers.size(); ++term) {
    if (numbers[term] != KeyIndex::kAbsent || counts.pieces[term].empty()) continue;
    numbers[term] = order.size();
    order.push_back(term);
  }
  for (const std::size_t term : order) {
    const auto add = [&](std::size_t part) {
      if (numbers[part] < values.size())
        entries_.items.push_back({numbers[part], values[numbers[part]]});
    };
    add(term);
    std::ranges::for_each(counts.pieces[term], add);
    entries_.EndList();
  }
  entries_.items.resize(entries_.items.size() + kCopyStep);
  std::size_t kept = 0;
  for (std::size_t level = 0, next = 0; level < terms_.size(); ++level) {
    for (; next < terms_.starts[level + 1]; ++next) {
      if (const std::uint32_t term = numbers[terms_.items[next]]; term != KeyIndex::kAbsent)
        terms_.items[kept++] = term;
    }
    terms_.starts[level + 1] = kept;
  }
}

SparseProblem Corpus::AsProblem() const {
  return {keys_.size(), [this](std::size_t row, std::vector<VectorEntry>& out) {
            if (texts_.missing(row)) return;
            const float scale = scales_[texts_.code(row)];
            const std::span<const std::uint32_t> terms = terms_[texts_.code(row)];
            std::size_t size = 0;
            for (const std::uint32_t term : terms) size += entries_[term].size();
            out.resize(size + kCopyStep);
            VectorEntry* next = out.data();
            for (const std::uint32_t term : terms) {
              const std::span<const VectorEntry> own = entries_[term];
              for (std::size_t at = 0; at < own.size(); at += kCopyStep)
                std::memcpy(next + at, own.data() + at, kCopyStep * sizeof(VectorEntry));
              next += own.size();
            }
            out.resize(size);
            for (VectorEntry& entry : out) entry.value *= scale;
          }};
}

TermWeights Corpus::Compile(const Matrix<float>& weights) const {
  TermWeights compiled;
  const std::size_t terms = weights.rows() == 0 ? 0 : keys_.size();
  compiled.rows = Matrix<float>(terms, 1 + weights.rows());
  for (std::size_t term = 0; term < terms; ++term) {
    compiled.keys.Add(keys_[term]);
    const std::span<float> own = compiled.rows[term];
    own[0] = SquaredLength(entries_[term]);
    for (const auto [index, value] : entries_[term]) {
      for (std::size_t k = 0; k < weights.rows(); ++k) own[1 + k] += value * weights[k][index];
    }
  }
  compiled.biases = Map(Iota(weights.rows()), [&](std::size_t k) { return weights[k].back(); });
  return compiled;
}

}  // namespace poolwise
