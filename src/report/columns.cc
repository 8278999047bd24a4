#include "report/columns.h"

#include "base/fail.h"
#include "base/sequence.h"

namespace poolwise {

std::string HowRead(const Schema::Field& field) {
  constexpr std::array kPlurals = {"numbers", "names", "texts", "dates", "times", "ids", "vectors"};
  static_assert(kPlurals.size() == kEnumeratorCount<ColumnType>);
  const CellFormat& format = field.format;
  if (format.unreadable) return "its cells cannot be read as one type";
  std::string text =
      format.reason.empty()
          ? "its cells are " + std::string(kPlurals.at(static_cast<std::size_t>(field.type)))
          : format.reason;
  if (!format.unit.empty()) text += ", in " + Quoted(format.unit);
  if (format.decimal == ',') text += ", with a decimal comma";
  if (format.thousands != 0)
    text +=
        fmt::format(", with a {} between thousands", format.thousands == ',' ? "comma" : "point");
  if (format.date_order != DateOrder::kUnknown)
    text += fmt::format(", with the {} first",
                        format.date_order == DateOrder::kDayFirst ? "day" : "month");
  if (format.dimension > 0) text += fmt::format(", of length {}", format.dimension);
  return text;
}

Section ColumnsSection(const Schema& schema) {
  constexpr std::size_t kMaxListed = 20;
  Section section{
      "Columns that are more than plain numbers or categories", {}, {{"column", "type", "why"}}};
  for (const Schema::Field& field : schema.fields) {
    const CellFormat& format = field.format;
    const bool plain = field.type == ColumnType::kNumber
                           ? format.unit.empty() && format.thousands == 0
                           : field.type == ColumnType::kCategory;
    if (!plain)
      section.table.push_back({field.name, std::string(NameOf(field.type)), HowRead(field)});
  }
  if (section.table.size() == 1) section = {};
  Shorten(section, kMaxListed);
  if (!schema.missing.empty())
    section.notes.push_back("These cells are missing: " + QuotedList(schema.missing) + ".");
  return section;
}

Json ColumnsJson(const Schema& schema) {
  return Map(schema.fields, [](const Schema::Field& field) {
    return Json{{"name", field.name}, {"type", NameOf(field.type)}, {"why", HowRead(field)}};
  });
}

}  // namespace poolwise
