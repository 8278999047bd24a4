#include "poolwise/types.h"

#include "base/context.h"
#include "base/fail.h"
#include "base/sequence.h"
#include "table/builder.h"
#include "table/type_evidence.h"

namespace poolwise {

Table SettleTypes(const Table& table, std::span<const std::string> categorical,
                  const Runtime& runtime) {
  const Context context(runtime);
  const Dictionary declared({categorical.begin(), categorical.end()});
  const auto settle = [&](const Column& column) {
    if (column.type() == ColumnType::kNumber || declared.Find(column.name()) != Column::kMissing)
      return column;
    const TypeEvidence evidence(column);
    if (evidence.Type() == ColumnType::kCategory) return column;
    if (column.size() == 1)
      return column.As(ColumnType::kNumber);  // as a file's first row would be
    if (evidence.FewNumberedLevels()) return column;
    context.Notice(fmt::format(
        "read the text in column {} as numbers; to keep it as text, give it a categorical type",
        Quoted(column.name())));
    try {
      return column.As(ColumnType::kNumber);
    } catch (const DataError& error) {
      Fail<DataError>("{} Fix the cell, or give the column a categorical type.", error.message());
    }
  };
  return Table(Map(table.columns(), settle), table.source(), table.named());
}

}  // namespace poolwise
