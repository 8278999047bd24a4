#pragma once

#include <optional>

#include "adapt/dense.h"
#include "features/encoder.h"

namespace poolwise {

// Turns a table's rows into the points that corrections work on. Columns are standardised, with
// their tails compressed. A wide table is reduced to its principal components.
class Coordinates {
 public:
  // Returns nothing if the table is so wide that even reducing it would take long.
  static std::optional<Coordinates> Fit(const Table& rows, const Context& context);
  Coordinates(const Record& record, const Schema& schema);
  Record Save() const;

  std::size_t width() const {
    return components_.rows() > 0 ? components_.rows() : encoder_.width();
  }
  // Lists the coordinates that may be shifted and scaled, which flags and categories may not. Only
  // coordinates that have just been fitted know them.
  const Indices& movable() const { return movable_; }
  // `rows` are conformed.
  Points Of(const Table& rows) const;

 private:
  explicit Coordinates(Encoder encoder) : encoder_(std::move(encoder)) {}

  Encoder encoder_;
  Matrix<float> components_;
  Indices movable_;
};

}  // namespace poolwise
