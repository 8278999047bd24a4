#pragma once

#include <vector>

#include "predict/familiarity.h"
#include "predict/trial_batches.h"

namespace poolwise {

// Holds what the members and the stand-in said of one domain that they had not seen.
struct LeftOut {
  // In a regression the answers have these two columns, in standard units, and not one for each
  // class.
  enum ValueColumn : std::uint8_t { kValue, kSpread, kValueColumns };

  // Gives the members the share `trust` of the weight.
  Probabilities Blended(double trust) const {
    if (members.rows() == 0) return stand_in;
    Probabilities blended = members;
    for (std::size_t i = 0; i < stand_in.cells().size(); ++i)
      blended.cells()[i] =
          std::lerp(stand_in.cells()[i], blended.cells()[i], static_cast<float>(trust));
    return blended;
  }

  std::size_t fold;
  DrawnBatches drawn;
  Indices rows;  // These are the drawn rows' places among all the domains' rows.
  Table cells;
  Probabilities members;  // Either is empty if there was no such model.
  Probabilities stand_in;
  std::vector<Familiarity::Example> matches;
};

}  // namespace poolwise
