#include "rank/window.h"

#include <algorithm>

#include "base/fail.h"

namespace poolwise {
namespace {

// A mean is at most 1 and is stored as a multiple of 1 / kUnit, so a million fit in 63 bits.
constexpr double kUnit = 0x1p42;

}  // namespace

Window::Window(SnapshotPtr snapshot, std::size_t length, const Context& context)
    : snapshot_(std::move(snapshot)),
      members_(Map(Iota(snapshot_->size()),
                   [&](std::size_t i) { return snapshot_->member(i, context); })),
      sources_(
          Map(members_,
              [](const MemberPtr& member) { return SourceSet(member->points, member->weights); })),
      selves_(
          Map(members_,
              [](const MemberPtr& member) { return member->self.biased - member->correction; })),
      points_(length, snapshot_->space().encoder().width()),
      means_(length, members_.size()),
      sums_(members_.size()),
      scores_(selves_) {}

Window::Measured Window::Measure(const Table& rows, const Context& context) const {
  constexpr std::size_t kRowsPerTask = 256;
  const KernelEngine& engine = snapshot_->space().engine();
  Measured measured{snapshot_->space().Embed(rows, context), {rows.rows(), members_.size()}};
  context.ForBlocks(rows.rows(), kRowsPerTask, [&](std::size_t begin, std::size_t end) {
    const TargetSet targets(measured.points.Rows(begin, end), /*separate=*/true);
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      const std::vector<double> means = engine.Means(sources_[i], targets, context);
      for (std::size_t row = begin; row < end; ++row)
        measured.means[row][i] = static_cast<std::int64_t>(means[row - begin] * kUnit);
    }
  });
  return measured;
}

void Window::Push(const Measured& measured, std::size_t row) {
  const std::size_t slot = pushed_++ % points_.rows();
  std::ranges::copy(measured.points[row], points_[slot].begin());
  const double factor = 2 / kUnit / static_cast<double>(std::min(pushed_, points_.rows()));
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    sums_[i] += measured.means[row][i] - std::exchange(means_[slot][i], measured.means[row][i]);
    scores_[i] = selves_[i] - factor * static_cast<double>(sums_[i]);
  }
}

Indices Window::Nearest(std::size_t count) const {
  Indices nearest = OrderBy(scores_.size(), [&](std::size_t i) { return scores_[i]; });
  nearest.resize(std::min(count, nearest.size()));
  std::ranges::sort(nearest);
  return nearest;
}

Matrix<double> Window::Points() const {
  const std::size_t count = std::min(pushed_, points_.rows());
  return points_.Take(
      Map(Iota(count), [&](std::size_t i) { return (pushed_ - count + i) % points_.rows(); }));
}

std::vector<std::vector<double>> Window::ClassMeans(const Indices& members,
                                                    const Context& context) const {
  const Matrix<double> points = Points();
  const SourceSet window(points);
  return Map(members, [&](std::size_t i) {
    return members_[i]->ClassMeans(
        snapshot_->space().engine().Means(window, members_[i]->targets, context));
  });
}

}  // namespace poolwise
