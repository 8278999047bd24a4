// An opinion gives each row a score for each class, on the scale of log-probabilities. A correction
// is a weighted sum of opinions.
#pragma once

#include <array>
#include <vector>

#include "adapt/alignment.h"
#include "adapt/kernel_discriminant.h"
#include "adapt/neighbor_votes.h"
#include "adapt/shift_model.h"

namespace poolwise {

// A reference holds what the opinions need to know about a pool's labelled domains.
struct Reference {
  Reference() = default;
  Reference(LabelledPoints data, const Indices& movable);
  Reference(const Record& record, std::size_t classes, std::size_t width);
  Record Save() const;

  // Acts as if the classes had come in nearly these shares. Returns the factor on each class.
  std::vector<double> Rebalance(std::span<const double> wanted);

  std::vector<double> shares;  // These are the classes' usual shares, which are all positive.
  ShiftModel shifts;
  Aligner aligner;
  KernelDiscriminant aligned_model;
};

struct Opinions {
  enum Kind : std::uint8_t {
    kBlend,
    kAlignedAsUsual,    // The columns are aligned as if the classes had their usual shares.
    kAlignedAsGuessed,  // They are aligned under the shares that the batch seems to have.
    kClassMeans,        // The classes' means are found again in the batch.
    kNeighbors,
    // The rest are the same for every row.
    kLikeliestShares,
    kGuessedShares,
    kUsualShares,
    kBalance,  // It would bring the blend's predictions to the usual shares.
    kCount,
  };
  static constexpr std::size_t kSigns = 4;

  std::array<Matrix<float>, kCount> scores;
  // If the rows are the whole batch, these figures hint at whether its class shares are skewed.
  std::vector<double> signs;
};

// Holds what the opinions have found out about one batch. It can then judge any row by itself.
class BatchView {
 public:
  // `guess` is the best that is known of the classes of `batch` so far, and at first is `blended`.
  // The reference must outlive this.
  BatchView(const Reference& reference, const Points& batch, const Probabilities& blended,
            const Probabilities& guess);

  Opinions Of(const Points& points, const Probabilities& blended) const;

 private:
  const Reference* reference_;
  std::vector<double> guessed_shares_;
  std::vector<double> likeliest_shares_;
  std::vector<double> balance_;
  Alignment as_usual_;
  Alignment as_guessed_;
  NeighborVotes neighbors_;
  ShiftModel::Guess classes_;
  Probabilities memberships_;  // The batch's rows had these weights in `classes_`.
};

}  // namespace poolwise
