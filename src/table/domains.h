// Domains may be named by dates, and then have an order.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "base/sequence.h"

namespace poolwise {

// Returns the places of `names` from the earliest to the latest, if each is a date or a period and
// there is no doubt about their order.
std::optional<Indices> OrderByDate(std::span<const std::string> names);

// Works as `OrderByDate` does, unless the user has `given` an order. Names that it lacks come last.
std::optional<Indices> OrderOfDomains(std::span<const std::string> names,
                                      const std::vector<std::string>& given);

// Throws OptionError unless each name in the order `given` is one of `names`, and comes only once.
void CheckOrder(const std::vector<std::string>& given, const std::vector<std::string>& names);

}  // namespace poolwise
