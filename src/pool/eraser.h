#pragma once

#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "pool/fingerprint.h"
#include "store/store.h"

namespace poolwise {

Space LoadSpace(std::string_view bytes, const Metadata& metadata);

// Throws DataError if a space that holds moments, and so cannot change, ignores a column that
// would tell a new member from the others.
void RequireVisible(const Space& space, const TableStats& member, const Schema& schema);

// Removes members within one transaction, and with them everything that holds their cells: their
// blobs, the caches, an overall model that saw them, and their traces in a pinned space.
class Eraser {
 public:
  // The transaction's `metadata` must be set.
  explicit Eraser(Store::Transaction& transaction) : transaction_(transaction) {}

  // Pins the pool to a space that arrives with new members. Throws PoolChanged if the pool is
  // pinned to one that measures differently.
  void AdoptSpace(std::string_view bytes);
  // A new member's categories take over the dimensions that erased ones have left. The space gains
  // dimensions for what would otherwise not tell the member from the others.
  void Admit(const Fingerprint& fingerprint);
  void Erase(const MemberRecord& record);
  // Call this after the transaction's other changes, so that values which a new member has are
  // kept. Returns how many of the remaining members have lost their overall model.
  std::size_t Finish();

 private:
  Space& PinnedSpace();
  void ForgetSuspects();
  void StoreSpace();

  Store::Transaction& transaction_;
  std::optional<Space> space_;
  std::set<std::string> orphans_;
  // For each column, these are the values in the space that perhaps only removed members had.
  std::vector<ColumnValues> suspects_;
};

}  // namespace poolwise
