#include "table/requests.h"

#include "base/fail.h"
#include "table/cells.h"
#include "table/column_finder.h"
#include "table/limits.h"
#include "table/schema.h"

namespace poolwise {
namespace {

CellFormat Declared() { return {.reason = "it was asked for", .declared = true}; }

// Reads COLUMN=TYPE. The column's name may itself hold an equals sign.
std::pair<std::string, Request> ParseType(const std::string& word) {
  const std::size_t equals = word.rfind('=');
  const std::string given = Lowercase(Trim(word.substr(equals + 1)));
  const std::size_t colon = std::min(given.find(':'), given.size());
  const std::size_t type = IndexOf(kNames<ColumnType>, given.substr(0, colon));
  const std::size_t order =
      IndexOf(kNames<DateOrder>, given.substr(std::min(colon + 1, given.size())));
  if (equals == std::string::npos || type == kEnumeratorCount<ColumnType> ||
      order == kEnumeratorCount<DateOrder> || (order > 0 && !given.starts_with("date"))) {
    Fail<OptionError>("{} is {}; give a column and one of {}, date:dmy or date:mdy, as in {}",
                      Mention(&ReadOptions::types), Quoted(word),
                      fmt::join(kNames<ColumnType>, ", "),
                      Mention(&ReadOptions::types, "zip=category"));
  }
  Request request{static_cast<ColumnType>(type), Declared()};
  request.format.date_order = static_cast<DateOrder>(order);
  return {word.substr(0, equals), request};
}

}  // namespace

Column Request::Read(const Column& column, const Origin& origin) const {
  const Column read = Convert(column, *type, format, origin);
  const bool parsed = read.holds_numbers() && read.type() != column.type() && read.has_value();
  return parsed || read.format() == format ? read : read.WithFormat(format);
}

std::vector<Request> RequestsFor(const std::vector<std::string>& names, bool named,
                                 const ReadOptions& options, const std::string& source) {
  if (names.size() > limits::kColumns) {
    Fail<DataError>("{} has {} columns; the limit is {}.", source, names.size(), limits::kColumns);
  }
  std::vector<Request> requests(names.size(), {.skip = options.schema.has_value()});
  const ColumnFinder finder(names, source);
  const auto request = [&](const std::vector<std::string>& columns, const Request& wanted) {
    for (const std::string& name : columns) requests[finder.Position(name)] = wanted;
  };
  request(options.skip, {.skip = true});
  request(options.numeric, {ColumnType::kNumber});
  request(options.categorical, {ColumnType::kCategory, Declared()});
  const Indices stored = options.schema ? Locate(*options.schema, names, named, source) : Indices();
  for (std::size_t i = 0; i < stored.size(); ++i)
    requests[stored[i]] = {options.schema->fields[i].type, options.schema->fields[i].format};
  for (const auto& [name, wanted] : Map(options.types, ParseType)) {
    const std::size_t i = finder.Position(name);
    if (!Contains(stored, i)) {
      if (!requests[i].skip) requests[i] = wanted;
    } else if (wanted.type != requests[i].type) {
      Fail<OptionError>("column {} is stored with the type {}, so {} cannot change it",
                        Quoted(names[i]), NameOf(*requests[i].type), Mention(&ReadOptions::types));
    } else if (wanted.format.date_order != DateOrder::kUnknown) {
      requests[i].format.date_order = wanted.format.date_order;
    }
  }
  return requests;
}

Roles WithTypedColumns(Roles roles, const ReadOptions& options) {
  for (const std::string& word : options.types) roles.include.push_back(ParseType(word).first);
  return roles;
}

}  // namespace poolwise
