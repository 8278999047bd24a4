#pragma once

#include <map>
#include <optional>
#include <string>

#include "pool/state.h"
#include "stream/tracker.h"

namespace poolwise {

// A stream's own copy of its pool. What the stream learns goes to the user's pool as well.
class Library {
 public:
  Library(const Pool& pool, const StreamOptions& options);
  Library(const Pool& pool, const StreamOptions& options, const Record& record);
  Record Save() const;

  // Null while there are no members.
  const SnapshotPtr& Current(const Context& context);
  std::optional<Schema> schema() const { return own_.schema(); }
  LabelType label_type() const { return own_.label_type(); }

  // In any member that was not learned, or by losing them all.
  bool UsersHasChanged() const;
  void MarkUsed(const std::string& name, std::size_t row) { last_used_[name] = row; }
  // Returns the new member's name.
  std::string Add(const Dataset& rows, const Model& model, Tracker& tracker,
                  const Context& context);
  // Removes the learned members, which cannot read the new columns. Throws DataError if the user
  // has added others.
  void Reshape(const Schema& schema, Tracker& tracker);

 private:
  void RemoveLongestUnused(Tracker& tracker);

  Pool users_;
  Pool own_;
  std::size_t most_learned_;
  std::uint64_t seed_;
  SnapshotPtr snapshot_;
  std::map<std::string, std::size_t> last_used_;
};

}  // namespace poolwise
