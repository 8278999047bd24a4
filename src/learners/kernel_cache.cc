#include "learners/kernel_cache.h"

#include "simd/products.h"
#include "simd/svm_steps.h"

namespace poolwise {
namespace {

constexpr std::size_t kMatrixCells = std::size_t{1} << 27U;  // 512 MB in all
constexpr std::size_t kCacheCells = std::size_t{1} << 28U;   // 1 GB among the threads
constexpr std::size_t kChunkCells = std::size_t{1} << 24U;
constexpr std::size_t kMaxColumnsToRedo = 32;

}  // namespace

SharedDistances::SharedDistances(const Job& job) : points(job.problem.x().view()) {
  const Problem& problem = job.problem;
  if (problem.dimension() <= kMaxColumnsToRedo || problem.size() * problem.size() > kMatrixCells) {
    return;
  }
  const simd::LanePoints lanes(problem.x().view());
  all = Matrix<float>(problem.size(), lanes.padded());
  job.context.ForBlocks(problem.size(), 96, [&](std::size_t begin, std::size_t end) {
    simd::SquaredDistances(points.Range(begin, end), lanes, all.Rows(begin, end));
  });
}

KernelCache::KernelCache(const Job& job, const SharedDistances& distances, const TaskRows& task)
    : problem_(job.problem),
      distances_(distances),
      task_(task),
      width_(task.targets.size()),
      slots_(std::min(task.rows.size(),
                      std::max<std::size_t>(kCacheCells / job.context.threads() / width_, 2))),
      slots_per_chunk_(std::min(slots_, DivideUp(kChunkCells, width_))) {
  if (distances.all.rows() == 0) lanes_ = simd::LanePoints(problem_.x().Take(task.rows));
}

void KernelCache::SetGamma(float gamma) {
  if (gamma == gamma_) return;
  gamma_ = gamma;
  rows_.assign(task_.rows.size(), nullptr);
  owners_.clear();
  next_slot_ = 0;
}

void KernelCache::Compute(std::size_t row) {
  if (owners_.size() < slots_) {
    owners_.push_back(row);
  } else {
    if (rows_[owners_[next_slot_]] == last_) next_slot_ = (next_slot_ + 1) % slots_;
    rows_[std::exchange(owners_[next_slot_], row)] = nullptr;
  }
  const std::size_t chunk = next_slot_ / slots_per_chunk_;
  if (chunk == chunks_.size())
    chunks_.emplace_back(CacheLineAllocator<float>().allocate(slots_per_chunk_ * width_));
  const MatrixView<float> out(chunks_[chunk].get() + next_slot_ % slots_per_chunk_ * width_, 1,
                              width_);
  next_slot_ = (next_slot_ + 1) % slots_;

  const std::size_t source = task_.rows[row];
  if (distances_.all.rows() == 0) {
    simd::SquaredDistances(distances_.points.Range(source, source + 1), lanes_, out);
  } else {
    const float* from = distances_.all[source].data();
    const auto copy = [&](std::size_t label, float* to) {
      return std::copy(from + problem_.class_begin(label), from + problem_.class_end(label), to);
    };
    float* end = task_.task.second == BinaryTask::kRest
                     ? std::copy_n(from, problem_.size(), out.data())
                     : copy(task_.task.second, copy(task_.task.first, out.data()));
    std::fill(end, out.data() + width_, 0.0F);
  }
  out[0][row] = 0;
  simd::DistancesToKernel(gamma_, out[0]);
  rows_[row] = out.data();
}

}  // namespace poolwise
