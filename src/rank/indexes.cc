#include "rank/indexes.h"

#include <cstring>
#include <unordered_map>

#include "simd/products.h"

namespace poolwise {
namespace {

// The number in a cache's name changes with its layout or its meaning.
constexpr std::string_view kIndexCache = "index 1";
// An index with a row for each member is not made if it would have more cells than this.
constexpr double kMaxIndexCells = 1e8;
// More landmarks give tighter floors, but projecting a batch costs as much as scoring one member
// for every hundred landmarks. So only a large pool gets the larger number.
constexpr std::size_t kLandmarks = 256;
constexpr std::size_t kLandmarksInLargePool = 512;
constexpr std::size_t kLargePoolMembers = 2000;
// Each member gives k-means at most this many rows, so that a large one cannot dominate.
constexpr std::size_t kMaxLandmarkRowsPerMember = 100;

std::vector<std::uint8_t> HashBytes(const Snapshot& snapshot) {
  const std::vector<std::uint64_t> hashes = snapshot.FingerprintHashes();
  const auto* first = reinterpret_cast<const std::uint8_t*>(hashes.data());
  return {first, first + hashes.size() * sizeof(std::uint64_t)};
}

// Fills in the rows of the members that `stored` has, and returns the other members. In a pinned
// pool those are only the ones added since the index was stored.
template <typename T>
Indices Restore(const Snapshot& snapshot, const std::optional<Record>& stored, Matrix<T>& vectors,
                Matrix<double>& figures) {
  if (!stored) return Iota(snapshot.size());
  const auto& bytes = stored->Get<std::uint8_t>("members");
  const std::size_t count = bytes.size() / sizeof(std::uint64_t);
  const MatrixView<const T> old_vectors(stored->Get<T>("vectors", count * vectors.columns()).data(),
                                        count, vectors.columns());
  const Matrix<double> old_figures = stored->GetMatrix<double>("figures", count, figures.columns());
  std::unordered_map<std::uint64_t, std::size_t> places(count);
  for (std::size_t i = 0; i < count; ++i) {
    std::uint64_t hash = 0;
    std::memcpy(&hash, &bytes[i * sizeof hash], sizeof hash);
    places[hash] = i;
  }
  return Where(snapshot.size(), [&](std::size_t i) {
    const auto found = places.find(snapshot.fingerprint_hash(i));
    if (found == places.end()) return true;
    std::ranges::copy(old_vectors[found->second], vectors[i].begin());
    std::ranges::copy(old_figures[found->second], figures[i].begin());
    return false;
  });
}

// Stacks the fingerprint rows of `members`, with a random `max_rows_each` from a larger one.
Matrix<double> StackRows(const Snapshot& snapshot, const Indices& members,
                         std::size_t max_rows_each, const Context& context) {
  std::size_t rows = 0;
  for (const std::size_t i : members)
    rows += std::min<std::size_t>(snapshot.info(i).fingerprint_rows, max_rows_each);
  Matrix<double> all(rows, snapshot.space().encoder().width());
  double* next = all.data();
  for (const std::size_t i : members) {
    const MemberPtr member = snapshot.member(i, context);
    next = std::ranges::copy(
               member->points.Take(Random(i).Sample(member->points.rows(), max_rows_each)).cells(),
               next)
               .out;
  }
  return all;
}

}  // namespace

LandmarkIndex::LandmarkIndex(const Snapshot& snapshot, const std::optional<Record>& stored,
                             const Context& context) {
  const KernelEngine& engine = snapshot.space().engine();
  if (stored) {
    landmarks.emplace(stored->GetOne<Record>("landmarks"), snapshot.space().encoder().width());
  } else {
    const std::size_t count =
        snapshot.size() < kLargePoolMembers ? kLandmarks : kLandmarksInLargePool;
    Indices members =
        OrderBy(snapshot.size(), [&](std::size_t i) { return snapshot.fingerprint_hash(i); });
    members.resize(std::min(members.size(), count / 2));
    landmarks.emplace(engine, StackRows(snapshot, members, kMaxLandmarkRowsPerMember, context),
                      count, context);
  }
  coordinates = Matrix<float>(snapshot.size(), simd::Padded(landmarks->size()));
  figures = Matrix<double>(snapshot.size(), kFigureCount);
  const Indices missing = Restore(snapshot, stored, coordinates, figures);
  computed = missing.size();
  context.ForSteps(missing.size(), [&](std::size_t k, const Context& step) {
    const std::size_t i = missing[k];
    const MemberPtr member = snapshot.member(i, step);
    const Projection projection = landmarks->Project(
        engine.Means(SourceSet(member->points, member->weights), landmarks->targets(), step));
    std::ranges::copy(projection.coordinates, coordinates[i].begin());
    std::ranges::copy(std::array{member->self.biased - member->correction,
                                 ResidualBound(projection, member->self.biased), projection.slack},
                      figures[i].begin());
  });
}

Record LandmarkIndex::Save(const Snapshot& snapshot) const {
  Record record;
  record.PutOne("landmarks", landmarks->Save())
      .Put("members", HashBytes(snapshot))
      .PutMatrix("vectors", coordinates)
      .PutMatrix("figures", figures);
  return record;
}

std::vector<double> LandmarkIndex::Floors(const Projection& batch, double batch_residual,
                                          const Context& context) const {
  constexpr std::size_t kMembersPerTask = 1024;
  std::vector<double> floors(coordinates.rows());
  context.ForBlocks(floors.size(), kMembersPerTask, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const double inside = simd::Dot(coordinates[i], batch.coordinates);
      floors[i] =
          figures[i][kCorrectedSelf] - 2 * (inside + figures[i][kResidualBound] * batch_residual +
                                            figures[i][kSlack] + batch.slack);
    }
  });
  return floors;
}

MomentIndex::MomentIndex(const Snapshot& snapshot, const std::optional<Record>& stored,
                         const Context& context)
    : map(snapshot.space().engine(), snapshot.space().encoder().width()),
      moments(snapshot.size(), map.size()),
      figures(snapshot.size(), 3) {
  const Indices missing = Restore(snapshot, stored, moments, figures);
  computed = missing.size();
  context.ForSteps(missing.size(), [&](std::size_t k, const Context& step) {
    Fingerprint fingerprint = snapshot.LoadFingerprint(missing[k], step);
    if (fingerprint.moments.empty())
      fingerprint.ReplaceByMoments(fingerprint.cells, fingerprint.weights, snapshot.space(), step);
    RequireStored(fingerprint.moments.size() == map.size(), "moments");
    std::ranges::copy(fingerprint.moments, moments[missing[k]].begin());
    const SelfTerm& self = fingerprint.moments_self;
    std::ranges::copy(std::array{self.biased, self.diagonal, self.squared_weights},
                      figures[missing[k]].begin());
  });
}

Record MomentIndex::Save(const Snapshot& snapshot) const {
  Record record;
  record.Put("members", HashBytes(snapshot))
      .PutMatrix("vectors", moments)
      .PutMatrix("figures", figures);
  return record;
}

TransformIndex::TransformIndex(const Snapshot& snapshot, double error, const Context& context)
    : error(error) {
  // However few rows are stored, a transform of up to this many terms is allowed.
  constexpr double kAlwaysAllowedTerms = 5e4;
  // This much of the error is set aside for the self terms, which come from the exact sums.
  constexpr double kSelfTermError = 1e-6;
  const Matrix<double> stored =
      StackRows(snapshot, Iota(snapshot.size()), std::numeric_limits<std::size_t>::max(), context);
  // A batch row costs a few operations per term, against about one per stored row in the exact sum,
  // so a transform with more terms than stored rows would save nothing.
  const double max_terms =
      std::min(std::max(static_cast<double>(stored.rows()), kAlwaysAllowedTerms),
               kMaxIndexCells / static_cast<double>(snapshot.size()));
  // The cross term counts twice in a score, so it gets half of the remaining error.
  transform = GaussTransform::Plan(snapshot.space().engine(), stored, (error - kSelfTermError) / 2,
                                   max_terms, context);
  if (!transform) return;
  coefficients = Matrix<double>(snapshot.size(), transform->size());
  context.ForSteps(snapshot.size(), [&](std::size_t i, const Context& step) {
    const MemberPtr member = snapshot.member(i, step);
    std::ranges::copy(transform->Coefficients(SourceSet(member->points, member->weights)),
                      coefficients[i].begin());
  });
}

bool Indexes::HasLandmarks() const {
  return snapshot_.space().engine().bounded() &&
         snapshot_.size() > LandmarkIndex::kMaxScannedMembers;
}

bool Indexes::HasMoments() const {
  const Space& space = snapshot_.space();
  if (!space.engine().polynomial()) return false;
  const double terms = Moments::Terms(space.engine(), space.encoder().width());
  return terms <= Moments::kMaxTerms &&
         (!snapshot_.all_have_rows() ||
          terms * static_cast<double>(snapshot_.size()) <= kMaxIndexCells);
}

bool Indexes::MayReadFile(const Context& context) const {
  const auto lock = context.Lock(mutex_);
  return !moments_ && HasMoments();
}

template <typename Index>
const Index& Indexes::Get(std::optional<Index>& index, const Context& context) const {
  // Writing the whole index costs about as much as computing a fiftieth of it.
  constexpr std::size_t kComputeToWriteRatio = 50;
  const auto lock = context.Lock(mutex_);
  if (index) return *index;
  index.emplace(snapshot_, snapshot_.ReadCache(kIndexCache, context), context);
  if (kComputeToWriteRatio * index->computed > snapshot_.size()) {
    snapshot_.WriteCache(
        kIndexCache, [&] { return index->Save(snapshot_); }, /*required=*/false, context);
  }
  return *index;
}

const LandmarkIndex& Indexes::landmarks(const Context& context) const {
  return Get(landmarks_, context);
}

const MomentIndex& Indexes::moments(const Context& context) const { return Get(moments_, context); }

std::shared_ptr<const TransformIndex> Indexes::transform(double error,
                                                         const Context& context) const {
  const auto lock = context.Lock(mutex_);
  if (!transform_ || transform_->error != error)
    transform_ = std::make_shared<TransformIndex>(snapshot_, error, context);
  return transform_;
}

void Indexes::Cache(const Context& context) const {
  if (!HasLandmarks() && !HasMoments()) return;
  const auto save = [&] {
    return HasLandmarks() ? landmarks(context).Save(snapshot_) : moments(context).Save(snapshot_);
  };
  snapshot_.WriteCache(kIndexCache, save, /*required=*/true, context);
}

}  // namespace poolwise
