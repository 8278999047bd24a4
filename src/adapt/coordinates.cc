#include "adapt/coordinates.h"

#include "base/cholesky.h"
#include "base/eigenvectors.h"
#include "base/random.h"

namespace poolwise {
namespace {

constexpr std::size_t kMaxWidth = 128;
constexpr std::size_t kMaxEncodedWidth = 4096;
constexpr std::size_t kMaxLevels = 16;

bool IsTwoValued(const Column& column, const ColumnStats& stats) {
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (column.number(row) > stats.min && column.number(row) < stats.max) return false;
  }
  return true;
}

// This is subspace iteration from a random start (Halko, Martinsson and Tropp 2011). The points are
// centred.
Matrix<float> PrincipalComponents(const Points& points, const Context& context) {
  constexpr int kRounds = 2;
  const Matrix<float> columns = points.Transposed();
  Matrix<float> basis(kMaxWidth, points.columns());
  Random random(0);
  for (float& cell : basis.cells()) cell = static_cast<float>(random.Uniform() - 0.5);
  for (int round = 0; round < kRounds; ++round) {
    context.Check();
    basis = DotProducts(DotProducts(basis, points), columns);
    const Matrix<double> gram = Cast<double>(DotProducts(basis, basis));
    const Cholesky factors(gram, 1e-6 * std::ranges::max(gram.cells()) + 1e-30);
    basis = DotProducts(Cast<float>(factors.InverseFactor()), basis.Transposed());
  }
  return Turned(basis, Eigenvectors(SecondMoments(DotProducts(points, basis))), kMaxWidth);
}

}  // namespace

std::optional<Coordinates> Coordinates::Fit(const Table& rows, const Context& context) {
  if (rows.columns().size() > kMaxEncodedWidth) return std::nullopt;
  const TableStats stats = StatsOf(rows);
  Coordinates coordinates(
      Encoder(stats, rows, {.keep_order = true, .max_levels = kMaxLevels}, context));
  const Encoder& encoder = coordinates.encoder_;
  if (encoder.width() > kMaxEncodedWidth) return std::nullopt;
  if (encoder.width() > kMaxWidth) {
    coordinates.components_ = PrincipalComponents(coordinates.Of(rows), context);
    coordinates.movable_ = Iota(kMaxWidth);
    return coordinates;
  }
  for (std::size_t i = 0; i < stats.size(); ++i) {
    const Column& column = rows.columns()[i];
    if (column.type() == ColumnType::kCategory ||
        (column.holds_numbers() && IsTwoValued(column, stats[i])))
      continue;
    const Encoder::Field& field = encoder.fields()[i];
    for (std::size_t k = 0; k < field.width; ++k) coordinates.movable_.push_back(field.first + k);
  }
  return coordinates;
}

Coordinates::Coordinates(const Record& record, const Schema& schema)
    : encoder_(record.GetOne<Record>("encoder"), schema),
      components_(record.GetMatrix<float>("components", record.GetCount("count", kMaxWidth),
                                          encoder_.width())) {}

Record Coordinates::Save() const {
  Record record;
  record.PutOne("encoder", encoder_.Save())
      .PutCount("count", components_.rows())
      .PutMatrix("components", components_);
  return record;
}

Points Coordinates::Of(const Table& rows) const {
  Points points(rows.rows(), encoder_.width());
  EncodingTally ignored;
  encoder_.Encode(rows, 0, points.view(), ignored);
  // Even compressed, one absurd cell would decide its column's alignment for the whole batch. So a
  // cell that is thousands of deviations out counts as missing.
  constexpr float kLargest = 12;
  for (float& cell : points.cells()) cell = std::abs(cell) > kLargest ? 0 : cell;
  return components_.rows() > 0 ? DotProducts(points, components_) : points;
}

}  // namespace poolwise
