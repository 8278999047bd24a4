#include "poolwise/types.h"

#include "base/context.h"
#include "base/fail.h"
#include "base/sequence.h"
#include "table/amounts.h"
#include "table/cells.h"
#include "table/column_stats.h"
#include "table/inference.h"
#include "table/spellings.h"
#include "table/vectors.h"

namespace poolwise {
namespace {

bool IsBetterSpread(const Table& table) {
  if (table.named() || table.columns().size() != 1) return false;
  const Column& column = table.columns().front();
  if (column.type() != ColumnType::kVector) return false;
  std::size_t entries = 0;
  for (std::size_t row = 0; row < column.size(); ++row)
    entries += column.missing(row) ? 0 : VectorView(column.levels()[column.code(row)]).size();
  return FitsDense(column.size(), DimensionOf(column), entries);
}

// A frame could have held plain numbers as numbers, so text such as "1", "2", "3" was meant as
// text.
bool StaysCategory(const Column& column) {
  const bool coded = column.format().coded;
  constexpr std::size_t kFewLevels = 12;
  const auto levels = Gather(column.levels(), UsedCodes(column));
  const auto plain = [](const std::string& level) {
    return level.find_first_not_of("0123456789.-") == std::string::npos;
  };
  const auto amount = [](const std::string& level) {
    return IsMissingNumber(level) || ParseAmount(level);
  };
  if (coded && !std::ranges::all_of(levels, amount)) return true;
  return std::ranges::all_of(levels,
                             [&](const auto& one) { return plain(one) || IsMissingNumber(one); }) &&
         (coded || (levels.size() <= kFewLevels && column.size() > 1));
}

}  // namespace

Table SettleTypes(const Table& table, const ReadOptions& options, const Runtime& runtime) {
  const Context context(runtime);
  if (IsBetterSpread(table)) return SettleTypes(SpreadVectors(table), options, runtime);
  const std::vector<Request> requests =
      RequestsFor(table.names(), table.named(), options, table.source());
  const Origin origin{.given_decimal = options.decimal.value_or(0), .missing = options.missing};
  const auto settle = [&](const Column& own, const Request& request) {
    if (request.skip) return own;
    if (request.type) return request.Read(own, origin);
    Column column = Convert(own, own.type(), {}, origin);
    if (column.type() != ColumnType::kCategory || column.format().declared ||
        column.format().unreadable)
      return column;
    const Request inferred = InferType(column);
    if (options.plain_types && !IsPlain(inferred)) return column;
    if (inferred.type != ColumnType::kNumber) return Settle(column, inferred, origin);
    if (StaysCategory(column)) return column;
    Column numbers = Settle(column, inferred, origin);
    if (column.size() > 1 && numbers.has_value()) {
      context.Notice(fmt::format(
          "read the text in column {} as numbers; to keep it as text, use {}",
          Quoted(column.name()), Mention(&ReadOptions::types, column.name() + "=category")));
    }
    return numbers;
  };
  std::vector<Column> columns;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    context.Check();
    columns.push_back(settle(table.columns()[i], requests[i]));
  }
  ShareDateOrder(columns, origin);
  return Table(std::move(columns), table.source(), table.named());
}

}  // namespace poolwise
