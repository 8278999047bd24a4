#pragma once

#include <cstddef>

#include "base/sequence.h"
#include "mmd/engine.h"
#include "table/encoder.h"

namespace poolwise {

// One scaling and one bandwidth. Scores can be compared only within a space.
class Space {
 public:
  // More rows than this tell nothing further about scales.
  static constexpr std::size_t kSampleRows = 8192;

  // A space that only picks rows needs its bandwidth to a few percent.
  enum class Median : std::uint8_t { kClose, kRough };

  // Scales and the bandwidth come from `sample`. Given a group for each of its rows, columns are
  // weighted by how much of their variance the groups explain.
  Space(const Kernel& kernel, bool standardize, Survey survey, const Table& sample,
        const Context& context, const Indices& groups = {}, Median median = Median::kClose);
  Space(const Record& record, const Schema& schema, const Kernel& kernel);
  Record Save() const;

  const Survey& survey() const { return survey_; }
  const Encoder& encoder() const { return encoder_; }
  const KernelEngine& engine() const { return engine_; }

  // The rows of a conformed table as points for the engine.
  Matrix<double> Embed(const Table& table, EncodingTally& tally, const Context& context) const;
  Matrix<double> Embed(const Table& table, const Context& context) const;

 private:
  void WeighColumns(const Table& sample, const Indices& groups, const Context& context);
  double MedianDistance(const Table& sample, bool manhattan, Median median,
                        const Context& context) const;

  Survey survey_;
  Encoder encoder_;
  KernelEngine engine_;
};

}  // namespace poolwise
