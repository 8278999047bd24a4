// Turns rows into members. It trains them, and so runs before the pool is locked.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pool/catalog.h"

namespace poolwise {

// These are one member's name and rows, which are conformed and usable.
struct MemberRows {
  std::string name;
  Dataset data;
  TrainOptions train;
  std::optional<std::uint64_t> extends;  // This is as in `NewMember`.
};

// `settings` are the pool's, with those of `options` applied. This sets `spec.space` if the members
// hold moments.
std::vector<NewMember> MakeMembers(const Catalog& pool, std::span<const MemberRows> parts,
                                   const AddOptions& options, const PoolSettings& settings,
                                   PoolSpec& spec, const Context& context);

// Returns the options without the learners whose models are made of rows. Throws OptionError if
// they name one.
TrainOptions WithoutStoredRows(TrainOptions options, Task task);

}  // namespace poolwise
