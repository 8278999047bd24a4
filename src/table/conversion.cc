#include "table/conversion.h"

#include <cmath>

#include "base/fail.h"
#include "poolwise/read.h"
#include "table/ambiguity.h"
#include "table/builder.h"
#include "table/cells.h"
#include "table/column_stats.h"
#include "table/spellings.h"
#include "table/vectors.h"

namespace poolwise {
namespace {

// A column of percentages has the unit % only if none of them was above this.
constexpr double kMaxShare = 2;

// Reads each level of a column of text once, however many rows have it.
class LevelReader {
 public:
  LevelReader(const Column& column, CellFormat known, const Origin& origin)
      : column_(Compacted(column)), format_(std::move(known)), origin_(origin) {
    for (const std::size_t code : UsedCodes(column_)) {
      if (!IsMissingNumber(level(code))) codes_.push_back(code);
    }
  }

  Column Numbers() {
    const auto amounts = Map(codes_, [&](std::size_t code) {
      const std::optional<bool> truth = ParseBoolean(Trim(level(code)));
      const std::optional<Amount> amount =
          ParseAmount(truth ? (*truth ? "1" : "0") : std::string_view(level(code)));
      if (!amount) FailOnCell(code, "a number");
      CheckUnit(code, *amount);
      return *amount;
    });
    const std::optional<char> mark = ChooseDecimalMark(amounts, format_, origin_);
    if (!mark)
      FailOnDecimal(FirstAmbiguous(amounts), "may have a decimal mark or a thousands mark");
    const char decimal = *mark;
    const auto share = [&](const Amount& one) {
      return std::abs(one.Under(decimal).value_or(0)) <= kMaxShare;
    };
    if (format_.unit.empty() && std::ranges::any_of(amounts, &Amount::percent) &&
        std::ranges::all_of(amounts, share))
      format_.unit = "%";
    return Finish(ColumnType::kNumber, [&](std::size_t k) {
      const Amount& amount = amounts[k];
      if (!amount.Under(decimal))
        FailOnDecimal(codes_[k], "has another decimal mark than the rest");
      if (amount.has_point) (decimal == '.' ? format_.decimal : format_.thousands) = '.';
      if (amount.has_comma) (decimal == ',' ? format_.decimal : format_.thousands) = ',';
      return *amount.Under(decimal);
    });
  }

  Column Dates() {
    DateParser parser;
    const auto dates = Map(codes_, [&](std::size_t code) {
      if (const std::optional<Date> date = parser.ParseDate(level(code))) return *date;
      // Words such as "unknown", and the 0000-00-00 of databases, say that there is no date.
      std::optional<double> value = std::nan("");
      if (level(code).find_first_of("123456789") != std::string::npos)
        value = DateOfNumber(ParseNumber(level(code)).value_or(0));
      if (!value) FailOnCell(code, "a date");
      return Date{value, value};
    });
    if (format_.date_order == DateOrder::kUnknown) {
      if (MayHaveYearFirst(dates)) FailOnOrder(codes_.front(), "may have its year first");
      const std::optional<DateOrder> chosen = ChooseDateOrder(dates);
      if (!chosen) FailOnOrder(FirstAmbiguous(dates), "may have its day or its month first");
      format_.date_order = *chosen;
    }
    const DateOrder order = format_.date_order;
    return Finish(ColumnType::kDate, [&](std::size_t k) {
      if (!dates[k].Under(order)) {
        FailOnOrder(codes_[k], fmt::format("does not have its {} first, as the column's dates do",
                                           order == DateOrder::kDayFirst ? "day" : "month"));
      }
      return *dates[k].Under(order);
    });
  }

  Column Times() {
    DateParser parser;
    return Finish(ColumnType::kTime, [&](std::size_t k) {
      const std::optional<double> seconds = parser.ParseTime(level(codes_[k]));
      if (!seconds && std::ranges::none_of(level(codes_[k]), IsDigit)) return std::nan("");
      if (!seconds && ParseNumber(level(codes_[k])) != 0)
        FailOnCell(codes_[k], "a time such as 14:30 or 90 min");
      return seconds.value_or(0);
    });
  }

  Column Vectors() const {
    VectorWriter writer;
    return Respelled(column_,
                     [&](const std::string& cell) {
                       if (IsMissingNumber(cell) || cell == "[]") return std::string();
                       const auto vector = ParseVector(cell, format_.first_index, writer);
                       if (!vector)
                         FailOnCell(&cell - column_.levels().data(), "a vector such as [0.5, 2]");
                       return std::string(*vector);
                     })
        .Retyped(ColumnType::kVector)
        .WithFormat(format_);
  }

 private:
  const std::string& level(std::size_t code) const { return column_.levels()[code]; }

  // `value_of` takes a position in `codes_`.
  template <typename Value>
  Column Finish(ColumnType type, Value value_of) {
    std::vector<double> of_levels(column_.levels().size() + 1, std::nan(""));
    for (std::size_t k = 0; k < codes_.size(); ++k) of_levels[codes_[k] + 1] = value_of(k);
    std::vector<double> values(column_.size());
    for (std::size_t row = 0; row < values.size(); ++row)
      values[row] = of_levels[column_.code(row) + 1];
    return Column::Numbers(column_.name(), std::move(values)).Retyped(type).WithFormat(format_);
  }

  void CheckUnit(std::size_t code, const Amount& amount) {
    if (amount.unit.empty() || SameUnit(amount.unit, format_.unit)) return;
    if (!format_.unit.empty()) {
      Fail<DataError>("{}: expected a number of {}, found {}. Convert the cell to that unit.",
                      Place(code), Quoted(format_.unit), Quoted(level(code)));
    }
    if (amount.attached) FailOnCell(code, "a number");
    format_.unit = amount.unit;
  }

  template <typename Value>
  std::size_t FirstAmbiguous(const std::vector<Value>& values) const {
    return codes_[std::ranges::find_if(values, &Value::ambiguous) - values.begin()];
  }

  std::string Place(std::size_t code) const {
    std::size_t row = 0;
    while (!std::cmp_equal(column_.code(row), code)) ++row;
    return origin_.Place(column_, row);
  }

  [[noreturn]] void FailOnCell(std::size_t code, const std::string& expected) const {
    Fail<DataError>(
        "{}: expected {}, found {}.\nFix the cell, or read such cells as missing with {}{}.",
        Place(code), expected, Quoted(level(code)), Mention(&ReadOptions::missing, level(code)),
        origin_.may_retype ? ", or the column as text with " +
                                 Mention(&ReadOptions::types, column_.name() + "=category")
                           : "");
  }

  [[noreturn]] void FailOnDecimal(std::size_t code, std::string_view problem) const {
    Fail<DataError>("{}: {} {}.\nSay which mark is the decimal one with {}.", Place(code),
                    Quoted(level(code)), problem, Mention(&ReadOptions::decimal));
  }

  [[noreturn]] void FailOnOrder(std::size_t code, std::string_view problem) const {
    Fail<DataError>(
        "{}: {} {}.\nWrite the dates as in 2024-01-31, or say which comes first, as the table is "
        "read, with {} or {}.",
        Place(code), Quoted(level(code)), problem,
        Mention(&ReadOptions::types, column_.name() + "=date:dmy"),
        Mention(&ReadOptions::types, column_.name() + "=date:mdy"));
  }

  Column column_;
  CellFormat format_;
  const Origin& origin_;
  Indices codes_;  // These are the levels that occur and are not missing.
};

Column AllMissing(const Column& column, ColumnType type) {
  ColumnBuilder builder(column.name(), type);
  for (std::size_t row = 0; row < column.size(); ++row) builder.AddMissing();
  return builder.Finish();
}

Column AsText(const Column& numbers) {
  ColumnBuilder builder(numbers.name(), ColumnType::kCategory);
  for (std::size_t row = 0; row < numbers.size(); ++row)
    numbers.missing(row) ? builder.AddMissing() : builder.AddLevel(numbers.text(row));
  return builder.Finish();
}

void CheckDimension(const Column& column, std::size_t dimension, const Origin& origin) {
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (column.missing(row)) continue;
    const std::size_t own = VectorView(column.levels()[column.code(row)]).dimension();
    if (dimension == 0) dimension = own;
    if (own == 0 || own == dimension) continue;
    Fail<DataError>("{}: the vector has {}, but the column's vectors have {}.",
                    origin.Place(column, row), Counted(own, "number"), dimension);
  }
}

// A spreadsheet may save 12% as 0.12, but 12 would be read as 1200%.
void CheckShares(const Column& column, const Origin& origin) {
  const Indices large = Where(
      column.size(), [&](std::size_t row) { return std::abs(column.number(row)) > kMaxShare; });
  if (2 * large.size() <= column.size() - CountMissing(column)) return;
  const double value = column.number(large.front());
  Fail<DataError>("{}: the column held percentages, but this is {}. Write it as {}% or {}.",
                  origin.Place(column, large.front()), value, value, value / 100);
}

Column ChangeType(const Column& column, ColumnType type, const CellFormat& known,
                  const Origin& origin) {
  if (column.format().unreadable && column.holds_numbers())
    Fail<DataError>("column {}: {}.", Quoted(column.name()), column.format().reason);
  if (!column.has_value()) return AllMissing(column, type);
  // A number may stand for a date, but no other held value stands for one of another type.
  const bool to_text = !HoldsNumbers(type) && type != ColumnType::kVector;
  if (column.type() == ColumnType::kVector ||
      (column.holds_numbers() && !to_text &&
       (column.type() != ColumnType::kNumber || type != ColumnType::kDate))) {
    Fail<DataError>("column {} holds {}s, where {}s belong.", Quoted(column.name()),
                    NameOf(column.type()), NameOf(type));
  }
  const Column text = column.holds_numbers() ? AsText(column) : column;
  if (to_text) return text.Retyped(type);
  LevelReader reader(text, known, origin);
  if (type == ColumnType::kNumber) return reader.Numbers();
  if (type == ColumnType::kDate) return reader.Dates();
  return type == ColumnType::kTime ? reader.Times() : reader.Vectors();
}

}  // namespace

std::string Origin::Place(const Column& column, std::size_t row) const {
  return fmt::format("{}, column {}", row_name ? row_name(row) : fmt::format("row {}", row + 1),
                     Quoted(column.name()));
}

Column Convert(const Column& column, ColumnType type, const CellFormat& known,
               const Origin& origin) {
  Column result = WithoutValues(column, origin.missing);
  if (known.unit == "%" && result.holds_numbers() && result.format().unit != "%")
    CheckShares(result, origin);
  if (result.type() != type || (result.format().unreadable && result.holds_numbers()))
    result = WithoutValues(ChangeType(result, type, known, origin), origin.missing);
  if (type == ColumnType::kVector) CheckDimension(result, known.dimension, origin);
  return known.merge_spellings && !result.holds_numbers() ? MergeSpellings(result, known) : result;
}

}  // namespace poolwise
