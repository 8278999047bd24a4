#include "table/inference.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/random.h"
#include "table/amounts.h"
#include "table/builder.h"
#include "table/cells.h"
#include "table/column_stats.h"
#include "table/dates.h"
#include "table/unicode.h"
#include "table/vectors.h"

namespace poolwise {
namespace {

// Up to this many levels, as in 2, 3, 4, 5more, numbers and words together make a category.
constexpr std::size_t kFewLevels = 12;
// This many levels are enough to tell dates, times, vectors and text.
constexpr std::size_t kSampleLevels = 200;

// A cell that is not missing, and the rows that have it.
struct Level {
  std::string_view text;
  std::size_t rows;
};

template <typename Predicate>
bool MostAre(std::span<const Level> levels, Predicate is) {
  return 2 * std::ranges::count_if(levels, is, &Level::text) > std::ssize(levels);
}

Request Inferred(ColumnType type, std::string reason) {
  return {type, {.reason = std::move(reason)}};
}

// Counts the rows of each kind of cell, to tell numbers with a stray word from a category.
class NumberEvidence {
 public:
  explicit NumberEvidence(std::span<const Level> levels) : levels_(levels.size()) {
    for (const auto& [text, rows] : levels) {
      const std::optional<Amount> amount = ParseAmount(text);
      if (amount && !amount->unit.empty()) {
        if (unit_.empty()) unit_ = amount->unit;
        several_units_ = several_units_ || !SameUnit(amount->unit, unit_);
      }
      // Among a few levels, <1 and >10 are the names of ranges.
      const bool range = amount && amount->bound && levels.size() <= kFewLevels;
      if (amount && !amount->attached && !range) {
        const double value = amount->point.value_or(amount->comma.value_or(0));
        numbers_ += rows;
        whole_ = whole_ && value == std::floor(value);
        exact_ = exact_ && (std::abs(value) <= 0x1p53 || LeadingDigits(text) < text.size());
      } else if (amount && !range) {
        attached_ += rows;
      } else if (!range && (LooksNumeric(text) || ParseBoolean(text))) {
        (ParseBoolean(text) ? booleans_ : numbers_) += rows;
      } else if (std::ranges::any_of(text, IsDigit)) {
        codes_ += rows;
      } else {
        words_ += rows;
        ++distinct_words_;
      }
    }
  }

  std::optional<Request> Verdict() const {
    constexpr std::size_t kRowsPerStray = 20;
    constexpr std::size_t kMaxStrayWords = 3;
    // Letters that touch the digits are a unit if most cells have the same ones, as in 5kg.
    const bool unit_attached = !several_units_ && attached_ > numbers_;
    const std::size_t numbers = numbers_ + (unit_attached ? attached_ : 0);
    const std::size_t codes = codes_ + (unit_attached ? 0 : attached_);
    const std::size_t others = words_ + codes + booleans_;
    const bool common = others > 1 && kRowsPerStray * others > numbers;
    if (others > numbers || (!exact_ && whole_) || (codes > 1 && (whole_ || common)) ||
        (several_units_ && attached_ != 1) || (common && distinct_words_ > kMaxStrayWords) ||
        (common && levels_ <= kFewLevels && 4 * levels_ <= numbers + others))
      return std::nullopt;
    const bool has_unit = !unit_.empty() && (unit_attached || attached_ == 0);
    Request request = Inferred(ColumnType::kNumber, "its cells are numbers");
    if (has_unit) request.format.unit = unit_;
    return request;
  }
  bool mixed() const { return numbers_ + attached_ > 0; }

 private:
  std::size_t levels_;
  std::size_t numbers_ = 0;
  std::size_t attached_ = 0;
  std::size_t booleans_ = 0;
  std::size_t codes_ = 0;  // These mix digits and letters.
  std::size_t words_ = 0;
  std::size_t distinct_words_ = 0;
  std::string_view unit_;
  bool several_units_ = false;
  bool whole_ = true;
  bool exact_ = true;  // No cell is a run of digits too long for a double.
};

// Text has several words in a cell, and its cells seldom repeat.
bool IsFreeText(std::span<const Level> levels, std::span<const Level> sample) {
  constexpr double kSentenceWords = 5;
  constexpr std::size_t kManyLevels = 20;
  WordSplitter splitter;
  const auto is_word = [](std::string_view word) {
    return (word.size() > 1 || IsAsciiLetter(word.front())) && std::ranges::none_of(word, IsDigit);
  };
  double words = 0;
  for (const Level& level : sample) {
    words += static_cast<double>(std::ranges::count_if(splitter.Split(level.text), is_word)) /
             static_cast<double>(sample.size());
  }
  const double rows = Sum(Map(levels, [](const Level& level) { return level.rows; }));
  const double repeats = rows / static_cast<double>(levels.size());
  if (words >= kSentenceWords) return repeats < 2 || levels.size() > 5 * kManyLevels;
  // Names have blanks, e-mail addresses have three parts, and Thai has long runs of letters.
  const bool worded =
      words >= 2.5 ||
      (words >= 1.5 &&
       MostAre(sample, [](std::string_view text) { return Contains(text, ' '); })) ||
      (words >= 1 && MostAre(sample, [](std::string_view text) {
         return text.size() > 24 && !IsAscii(text.front());
       }));
  return worded && levels.size() > kManyLevels && repeats < 4;
}

}  // namespace

Request InferType(const Column& given) {
  const Column column = Compacted(given);
  const Indices rows = LevelRows(column);
  std::vector<Level> levels;
  for (std::size_t code = 0; code < rows.size(); ++code) {
    const std::string_view text = Trim(column.levels()[code]);
    if (rows[code] > 0 && !IsMissingNumber(text)) levels.push_back({text, rows[code]});
  }
  if (levels.empty()) return {ColumnType::kNumber};
  const auto sample = Gather(levels, Random(0).Sample(levels.size(), kSampleLevels));
  DateParser parser;
  VectorWriter writer;
  const auto is_vector = [&](std::string_view text) {
    return text.starts_with('[') &&
           VectorView(ParseVector(text, 0, writer).value_or("")).dimension() > 1;
  };
  const auto length = [&](const Level& level) {
    return VectorView(ParseVector(level.text, 0, writer).value_or("")).dimension();
  };
  if (std::ranges::all_of(sample, is_vector, &Level::text) &&
      std::ranges::adjacent_find(sample, std::not_equal_to(), length) == sample.end())
    return Inferred(ColumnType::kVector, "its cells are lists of numbers");
  // A few levels show that a column holds no dates, and trying every pattern is slow.
  const auto few = Gather(sample, Random(0).Sample(sample.size(), kFewLevels));
  const auto is_date = [&](std::string_view text) {
    return !ParseNumber(text) && parser.ParseDate(text);
  };
  const auto is_word = [](std::string_view text) {
    return text.find_first_of("123456789") == std::string_view::npos;
  };
  // Some of a few codes may look like dates, as the season 2009-10 does.
  const auto date_or_word = [&](std::string_view text) { return is_date(text) || is_word(text); };
  if (MostAre(few, is_date) &&
      (levels.size() > kFewLevels || std::ranges::all_of(few, date_or_word, &Level::text)))
    return Inferred(ColumnType::kDate, "its cells are dates");
  const auto is_time = [&](std::string_view text) { return parser.ParseTime(text).has_value(); };
  if (MostAre(few, is_time) && std::ranges::all_of(
                                   levels,
                                   [&](auto text) {
                                     return is_time(text) || text == "0" ||
                                            (levels.size() > kFewLevels && is_word(text));
                                   },
                                   &Level::text))
    return Inferred(ColumnType::kTime, "its cells are times of day or durations");

  const bool mostly_words =
      MostAre(sample, [](std::string_view text) { return !ParseAmount(text); });
  const NumberEvidence evidence(mostly_words && levels.size() > kSampleLevels ? sample : levels);
  if (std::optional<Request> numbers = evidence.Verdict()) return *numbers;
  if (IsFreeText(levels, sample))
    return Inferred(ColumnType::kText, "its cells have several words, and seldom repeat");
  return Inferred(ColumnType::kCategory, evidence.mixed()
                                             ? "its cells are not all numbers of one kind"
                                             : "its cells are names");
}

bool IsPlain(const Request& inferred) {
  const std::string& unit = inferred.format.unit;
  return inferred.type == ColumnType::kNumber && CurrencySignBytes(unit) == unit.size();
}

Column Settle(const Column& column, const Request& inferred, Origin origin) {
  origin.may_retype = true;
  try {
    return inferred.Read(column, origin);
  } catch (const DataError& error) {
    if (inferred.type != ColumnType::kDate) throw;
    return column.WithFormat({.reason = error.message(), .unreadable = true});
  }
}

void ShareDateOrder(std::span<Column> columns, const Origin& origin) {
  Request dates =
      Inferred(ColumnType::kDate, "its cells are dates, in the order of another column");
  for (const Column& column : columns) {
    const DateOrder own = column.format().date_order;
    if (own == DateOrder::kUnknown) continue;
    if (dates.format.date_order != DateOrder::kUnknown && dates.format.date_order != own) return;
    dates.format.date_order = own;
  }
  for (Column& column : columns) {
    if (column.format().unreadable && !column.holds_numbers() &&
        dates.format.date_order != DateOrder::kUnknown)
      column = Settle(column, dates, origin);
  }
}

}  // namespace poolwise
