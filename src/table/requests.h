#pragma once

#include <optional>
#include <string>
#include <vector>

#include "poolwise/read.h"
#include "table/conversion.h"

namespace poolwise {

// A request says how to read one column.
struct Request {
  // Reads a column as `type`, which is set. The result has the request's format, with whatever the
  // cells have added to it.
  Column Read(const Column& column, const Origin& origin) const;

  std::optional<ColumnType> type;
  CellFormat format;
  bool skip = false;
};

// Returns what the options ask of each column.
std::vector<Request> RequestsFor(const std::vector<std::string>& names, bool named,
                                 const ReadOptions& options, const std::string& source);

}  // namespace poolwise
