// What a report says, apart from the form that it is shown in.
#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <vector>

#include "poolwise/report.h"
#include "report/figure.h"

namespace poolwise {

using Json = nlohmann::ordered_json;

struct Section {
  enum class Shown : std::uint8_t { kAlways, kInText, kOnPage, kAsFigureOnPage };

  std::string heading;
  std::vector<std::string> notes;
  // The first row is the header. Columns of numbers align right.
  std::vector<std::vector<std::string>> table;
  Figure figure;  // only on the page
  Shown shown = Shown::kAlways;
};

struct Report::Content {
  std::string title;
  std::string conclusion;
  std::vector<Section> sections;
  poolwise::Json json;
};

inline Report MakeReport(Report::Content content) {
  return Report(std::make_shared<Report::Content>(std::move(content)));
}

// "12.3%".
std::string Percent(double share);
// Keeps the header and `limit` rows, and says in a note how many more there are.
void Shorten(Section& section, std::size_t limit);
std::vector<bool> NumberColumns(const Section& section);
// Text that is not UTF-8 cannot come from a file, but can through the API.
std::string Dump(const Json& json, int indent = -1);

}  // namespace poolwise
