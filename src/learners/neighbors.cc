#include "learners/neighbors.h"

#include <algorithm>

#include "learners/learner.h"
#include "simd/products.h"
#include "table/limits.h"

namespace poolwise {
namespace {

bool AnyDiffer(const std::vector<float>& weights) {
  return std::ranges::adjacent_find(weights, std::not_equal_to<>()) != weights.end();
}

std::vector<float> Places(std::size_t count) {
  return Map(Iota(count), [](std::size_t place) { return static_cast<float>(place); });
}

void Validate(const Job& job, std::span<const BinaryTask> tasks, std::span<const Setting> settings,
              const ValidationSink& sink) {
  const Problem& problem = job.problem;
  const auto sizes = Map(settings, [](const Setting& s) { return static_cast<std::size_t>(s[0]); });
  const auto class_size = [&](std::size_t c) {
    return problem.class_end(c) - problem.class_begin(c);
  };
  auto scores = Map(tasks, [&](BinaryTask task) {
    const bool rest = task.second == BinaryTask::kRest;
    const std::size_t rows =
        rest ? problem.size() : class_size(task.first) + class_size(task.second);
    return Matrix<float>(sizes.size(), simd::Padded(rows));
  });
  // Where a row stands among `RowsOf(task)`, if it does.
  const auto place = [&](BinaryTask task, std::size_t row) -> std::optional<std::size_t> {
    const std::size_t label = problem[row].label;
    if (task.second == BinaryTask::kRest) return row;
    if (label != task.first && label != task.second) return std::nullopt;
    return row - problem.class_begin(label) + (label == task.first ? 0 : class_size(task.first));
  };

  job.context.ForSteps(problem.scored_folds(), [&](std::size_t fold, const Context& step) {
    const NeighborScorer scorer(problem, fold, {{tasks.front(), sizes.back()}});
    const Indices held_out = problem.HeldOutRows(fold);
    const Matrix<float> queries = problem.x().Take(held_out);
    step.ForBlocks(held_out.size(), Block::kRows, [&](std::size_t begin, std::size_t end) {
      const auto lists = scorer.Search(Block(queries.Rows(begin, end)));
      Matrix<float> votes(sizes.size(), simd::Padded(end - begin));
      for (std::size_t d = 0; d < tasks.size(); ++d) {
        bool counted = false;
        for (std::size_t i = begin; i < end; ++i) {
          const std::optional<std::size_t> at = place(tasks[d], held_out[i]);
          for (std::size_t s = 0; at && s < sizes.size(); ++s) {
            if (!counted) scorer.Count(lists, {tasks[d], sizes[s]}, votes[s]);
            scores[d][s][*at] = votes[s][i - begin];
          }
          counted = counted || at;
        }
      }
    });
  });
  job.context.For(tasks.size(), [&](std::size_t d) {
    for (std::size_t s = 0; s < sizes.size(); ++s) sink(d, s, scores[d][s]);
  });
}

std::vector<ScorerPtr> Fit(const Job& job, std::span<const Assignment> assignments,
                           std::span<const std::size_t> folds) {
  const auto votes = Map(assignments, [](const Assignment& one) {
    return NeighborScorer::Vote{one.task, static_cast<std::size_t>(one.setting[0])};
  });
  return Map(folds, [&](std::size_t fold) -> ScorerPtr {
    return std::make_shared<NeighborScorer>(job.problem, fold, votes);
  });
}

}  // namespace

NeighborScorer::NeighborScorer(const Problem& problem, std::size_t fold, std::vector<Vote> votes)
    : class_sizes_(problem.classes()), votes_(std::move(votes)) {
  const Indices rows = problem.TrainingRows(fold);
  rows_ = simd::RowPoints(problem.x().Take(rows));
  for (const std::size_t row : rows) {
    ++class_sizes_[problem[row].label];
    weights_.push_back(problem[row].weight);
    if (problem.regresses()) targets_.push_back(problem[row].target);
    tie_breaks_.push_back(static_cast<std::uint8_t>(problem.random().Fork(row).Bits()));
  }
  weighted_ = AnyDiffer(weights_);
  places_ = Places(targets_.size());
}

NeighborScorer::NeighborScorer(const Record& record, std::size_t dimension)
    : weights_(record.Get<float>("weights")),
      tie_breaks_(record.Get<std::uint8_t>("tie_breaks", weights_.size())),
      weighted_(AnyDiffer(weights_)) {
  rows_ = simd::RowPoints(record.GetMatrix<float>("rows", weights_.size(), dimension));
  if (record.Has("targets")) targets_ = record.Get<float>("targets", weights_.size());
  places_ = Places(targets_.size());
  class_sizes_ = record.GetIndices("class_sizes", rows_.size() + 1);
  const std::size_t classes = class_sizes_.size();
  const Indices firsts = record.GetIndices("firsts", classes);
  const Indices seconds = record.GetIndices("seconds", classes + 1);
  const Indices neighbors = record.GetIndices("neighbors", kMaxNeighbors + 1);
  RequireStored(Sum(class_sizes_) == static_cast<double>(rows_.size()) && !firsts.empty() &&
                    seconds.size() == firsts.size() && neighbors.size() == firsts.size() &&
                    !Contains(neighbors, 0U) && classes <= limits::kClasses,
                "neighbours");
  for (std::size_t i = 0; i < firsts.size(); ++i) {
    votes_.push_back(
        {{firsts[i], seconds[i] == classes ? BinaryTask::kRest : seconds[i]}, neighbors[i]});
  }
}

std::vector<simd::NeighborLists> NeighborScorer::Search(const Block& block) const {
  constexpr std::size_t kRowsInCache = 48;
  const simd::NeighborLists empty(std::ranges::max(votes_, {}, &Vote::neighbors).neighbors,
                                  block.lanes.padded(), weighted_ || !places_.empty());
  std::vector lists(class_sizes_.size(), empty);
  Matrix<float> distances(kRowsInCache, block.lanes.padded());
  std::size_t begin = 0;
  for (std::size_t label = 0; label < lists.size(); ++label) {
    for (const std::size_t end = begin + class_sizes_[label]; begin < end;) {
      const std::size_t count = std::min(kRowsInCache, end - begin);
      simd::SquaredDistances(rows_.Range(begin, begin + count), block.lanes, distances);
      simd::KeepNearest(distances.Rows(0, count), std::span(tie_breaks_).subspan(begin),
                        std::span(places_.empty() ? weights_ : places_).subspan(begin),
                        lists[label]);
      begin += count;
    }
  }
  if (std::ranges::any_of(votes_,
                          [](Vote vote) { return vote.task.second == BinaryTask::kRest; })) {
    simd::NeighborLists all = empty;
    for (const simd::NeighborLists& list : lists) simd::MergeNearest(list, all);
    lists.push_back(std::move(all));
  }
  return lists;
}

void NeighborScorer::Average(const simd::NeighborLists& list, std::size_t neighbors,
                             std::span<float> means) const {
  for (std::size_t query = 0; query < means.size(); ++query) {
    float sum = 0;
    float total = 0;
    for (std::size_t rank = 0; rank < std::min(neighbors, targets_.size()); ++rank) {
      const auto place = static_cast<std::size_t>(list.weights[rank][query]);
      sum += weights_[place] * targets_[place];
      total += weights_[place];
    }
    means[query] = sum / total;
  }
}

void NeighborScorer::Count(const std::vector<simd::NeighborLists>& lists, Vote vote,
                           std::span<float> scores) const {
  if (!targets_.empty()) {
    Average(lists.front(), vote.neighbors, scores);
  } else if (vote.task.second == BinaryTask::kRest) {
    simd::VoteWithin(lists[vote.task.first], lists.back(), vote.neighbors, scores);
  } else {
    simd::VoteBetween(lists[vote.task.first], lists[vote.task.second], vote.neighbors, scores);
  }
}

Matrix<float> NeighborScorer::Score(const Block& block) const {
  const auto lists = Search(block);
  Matrix<float> scores(outputs(), block.lanes.padded());
  for (std::size_t i = 0; i < outputs(); ++i) Count(lists, votes_[i], scores[i]);
  return scores;
}

Record NeighborScorer::Save() const {
  const std::size_t classes = class_sizes_.size();
  Record record = RecordOfKind("neighbors");
  record.Put("rows", rows_.Coordinates())
      .Put("weights", weights_)
      .Put("tie_breaks", tie_breaks_)
      .PutIndices("class_sizes", class_sizes_)
      .PutIndices("firsts", Map(votes_, [](Vote vote) { return vote.task.first; }))
      .PutIndices("seconds", Map(votes_, [&](Vote v) { return std::min(v.task.second, classes); }))
      .PutIndices("neighbors", Map(votes_, [](Vote vote) { return vote.neighbors; }));
  if (!targets_.empty()) record.Put("targets", targets_);
  return record;
}

Learner NeighborsLearner(Task task) {
  Parameter neighbors{"k",
                      1,
                      NeighborScorer::kMaxNeighbors,
                      true,
                      {1, 3, 5, 9, 15, 25},
                      {1, 3, 7, 15},
                      {1, 3, 5, 7, 10, 20, 30}};
  if (task == Task::kRegress) neighbors.automatic = {2, 5, 12, 30};
  return {"knn", {neighbors}, Validate, Fit, /*keeps_rows=*/true};
}

}  // namespace poolwise
