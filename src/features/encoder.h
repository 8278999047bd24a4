// Turns columns into points, without labels, for models and pools alike.
#pragma once

#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "base/context.h"
#include "base/matrix.h"
#include "base/record.h"
#include "features/tally.h"
#include "poolwise/table.h"
#include "table/builder.h"
#include "table/column_stats.h"

namespace poolwise {

struct EncoderStyle {
  static constexpr std::size_t kMaxLevels = 256;

  // Divide by the winsorised deviation, bound the tails, and leave out constant columns.
  bool standardize = true;
  // Kernels that depend on the origin need it left where it is.
  bool center = true;
  // Compress the tails in order, for trees to split, and not clip them.
  bool keep_order = false;
  // Add a column that flags missing cells, where training had any.
  bool flag_missing = false;
  // Rarer levels match no known one, which keeps the width bounded. This is not stored.
  std::size_t max_levels = kMaxLevels;
  // Put sizes that have a long upper tail on a scale like the logarithm's. This is not stored
  // either.
  bool unskew = false;
};

// Numbers are centred and scaled, and categories are one-hot. A missing cell takes the column's
// centre; a category that training never saw matches no known one. Texts and vectors are sketched,
// and dates and ids are left out, since every new table has new ones.
class Encoder {
 public:
  struct Field {
    std::size_t first = 0;  // its first output column
    std::size_t width = 0;  // zero for a column that is left out
    double scale = 1;
    double weight = 1;
    double flag = 2;  // What marks a missing number. Only spaces that are never stored change it.
    std::vector<double> centers;  // A number has one, and each other output has its mean.
    Dictionary levels;
    // Only the first release stored levels as they were spelled. This finds them by their values.
    std::map<std::string, std::int32_t> by_value;
    double knee = 0;  // Unless this is zero, a number is first replaced by asinh(number / knee).

    double Unskewed(double number) const { return knee > 0 ? std::asinh(number / knee) : number; }
  };

  Encoder() = default;
  // Ranges and levels come from `stats`; centres and spreads from the rows of `sample`.
  Encoder(const TableStats& stats, const Table& sample, EncoderStyle style, const Context& context);
  Encoder(const Record& record, const Schema& schema);
  Record Save() const;

  std::size_t width() const { return width_; }
  const EncoderStyle& style() const { return style_; }
  const std::vector<Field>& fields() const { return fields_; }

  // Multiplies a column's output, after its tails are bounded.
  void Weigh(std::size_t field, double weight) { fields_[field].weight *= weight; }
  void Recenter(std::size_t field, double center) { fields_[field].centers.front() = center; }
  void Replace(std::size_t index, Field field) {
    fields_[index] = std::move(field);
    Place();
  }
  // `levels` are as many as before, and distinct.
  void RenameLevels(std::size_t field, const std::vector<std::string>& levels) {
    fields_[field].levels = Dictionary(levels);
  }

  // Writes the rows of a conformed table from `first_row` on. Throws DataError on an infinity.
  template <typename T>
  void Encode(const Table& table, std::size_t first_row, MatrixView<T> out,
              EncodingTally& tally) const;
  template <typename T>
  Matrix<T> Encode(const Table& table, EncodingTally& tally, const Context& context) const;

 private:
  template <typename T>
  void EncodeNumbers(const Table& table, std::size_t index, std::size_t first_row,
                     MatrixView<T> out, EncodingTally& tally) const;
  template <typename T>
  void EncodeLevels(const Column& column, const Field& field, std::size_t first_row,
                    MatrixView<T> out, EncodingTally& tally) const;
  template <typename T>
  void EncodeSketches(const Column& column, const Field& field, std::size_t first_row,
                      MatrixView<T> out, EncodingTally& tally) const;
  void Place();

  std::vector<Field> fields_;
  EncoderStyle style_;
  std::size_t width_ = 1;
};

}  // namespace poolwise
