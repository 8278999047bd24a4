#include "table/column_finder.h"

#include <charconv>

#include "base/fail.h"
#include "table/cells.h"

namespace poolwise {

ColumnFinder::ColumnFinder(std::vector<std::string> names, std::string source)
    : names_(std::move(names)), source_(std::move(source)) {}

void ColumnFinder::Index() const {
  if (!exact_.empty()) return;
  for (std::size_t i = 0; i < names_.size(); ++i) {
    exact_.emplace(names_[i], i);
    const auto [alike, first] = loose_.emplace(Lowercase(Trim(names_[i])), i);
    if (!first) alike->second.reset();
  }
}

bool ColumnFinder::HasExactly(const std::string& name) const {
  Index();
  return exact_.contains(name);
}

std::optional<std::size_t> ColumnFinder::Find(std::string_view name) const {
  Index();
  if (const auto exact = exact_.find(std::string(name)); exact != exact_.end())
    return exact->second;
  const auto alike = loose_.find(Lowercase(Trim(name)));
  return alike == loose_.end() ? std::nullopt : alike->second;
}

std::size_t ColumnFinder::Position(std::string_view name) const {
  if (const auto found = Find(name)) return *found;
  std::size_t position = 0;
  const char* end = name.data() + name.size();
  if (std::from_chars(name.data(), end, position).ptr != end || position < 1 ||
      position > names_.size()) {
    Fail<DataError>("{} has no column {}. Give a position from 1 to {}, or one of {}.", source_,
                    Quoted(name), names_.size(), QuotedList(names_));
  }
  return position - 1;
}

}  // namespace poolwise
