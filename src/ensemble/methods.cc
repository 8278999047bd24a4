// One-against-one and its descendants (Kang, Cho and Kang 2015), over shared base fits.
#include "ensemble/methods.h"

#include "base/fail.h"
#include "ensemble/classifiers.h"

namespace poolwise {
namespace {

// Tunes the learners once. Everything else is fitted when a method first needs it.
class BaseFits {
 public:
  BaseFits(const Problem& problem, const TrainOptions& options, const Context& context)
      : problem_(problem),
        against_rest_(options.method == Method::kOvr),
        tasks_(against_rest_ ? EachAgainstRest(problem.classes()) : AllPairs(problem.classes())) {
    const std::vector<std::string> names = LearnerNames(options);
    tuned_.resize(names.size());
    scorers_.resize(names.size());
    context.ForSteps(names.size(), [&](std::size_t i, const Context& step) {
      const Learner& learner = *FindLearner(names[i]);
      std::atomic<std::size_t> unconverged = 0;  // a setting that fails to converge just loses
      tuned_[i] = Tune(learner, {problem, step, unconverged}, tasks_,
                       SettingsFor(learner, options, problem), options.tune_per_pair);
    });
  }

  std::size_t size() const { return tuned_.size(); }

  void FitAll(const Context& context) {
    context.ForSteps(size(), [&](std::size_t i, const Context& step) {
      scorers_[i] = Fit(i, tuned_[i].assignments, kAllRows, step).front();
    });
  }

  // The methods below need `FitAll`, except that DOAO fits just the winners without it.
  Fitted Single(std::size_t i) const {
    const auto own = std::span(tuned_).subspan(i, 1);
    return Finish(fmt::format("{} {}", against_rest_ ? "ovr" : "ovo", tuned_[i].learner->name),
                  MakeEnsemble({BinaryEnsemble::Member::Whole(scorers_[i], tuned_[i].validations)}),
                  own);
  }

  Fitted Vote() const {
    const auto whole = [&](std::size_t i) {
      return BinaryEnsemble::Member::Whole(scorers_[i], tuned_[i].validations);
    };
    return Finish("vote", MakeEnsemble(Map(Iota(size()), whole)), tuned_);
  }

  Fitted Doao(const Context& context) {
    const Indices winners = Winners(tuned_);
    std::vector<BinaryEnsemble::Member> members(size());
    context.ForSteps(size(), [&](std::size_t i, const Context& step) {
      const Indices won =
          Where(tasks_.size(), [&](std::size_t task) { return winners[task] == i; });
      if (won.empty()) return;
      members[i].scorer = scorers_[i]
                              ? scorers_[i]
                              : Fit(i, Gather(tuned_[i].assignments, won), kAllRows, step).front();
      for (std::size_t k = 0; k < won.size(); ++k) {
        members[i].calibrated.push_back(
            {scorers_[i] ? won[k] : k, won[k], tuned_[i].validations[won[k]].sigmoid});
      }
    });
    const auto shares = Map(members, [&](const BinaryEnsemble::Member& member) {
      return static_cast<double>(member.calibrated.size()) / static_cast<double>(tasks_.size());
    });
    std::erase_if(members,
                  [](const BinaryEnsemble::Member& member) { return member.calibrated.empty(); });
    Fitted fitted = Finish("doao", MakeEnsemble(std::move(members)), tuned_);
    for (std::size_t i = 0; i < size(); ++i) fitted.members[i].weight = shares[i];
    return fitted;
  }

  // Each row holds the labels from the fold that left it out: for every pair, not just its class's.
  Problem MetaProblem(const Context& context) {
    constexpr std::size_t kMaxCells = std::size_t{1} << 27U;
    const std::size_t width = size() * tasks_.size();
    const Problem sample = problem_.Take(problem_.SampleRows(kMaxCells / width));
    Matrix<float> labels(sample.size(), width);
    context.ForSteps(size(), [&](std::size_t i, const Context& step) {
      const auto by_fold = Fit(i, tuned_[i].assignments, Iota(problem_.scored_folds()), step);
      ScoreOutOfFold(sample, by_fold, step, [&](auto rows, const Matrix<float>& scores) {
        for (std::size_t k = 0; k < rows.size(); ++k) {
          for (std::size_t task = 0; task < tasks_.size(); ++task) {
            labels[rows[k]][i * tasks_.size() + task] = Stack::Label(scores[task][k]);
          }
        }
      });
    });
    return {std::move(labels),
            Map(Iota(sample.size()), [&](std::size_t row) { return sample[row]; }),
            sample.scored_folds(), sample.random(), sample.metric()};
  }

  Fitted Odoao(const Problem& meta_problem, const std::string& meta, const Context& context) const {
    const Fitted top =
        FitPairwise(meta_problem, {.method = Method::kOvo, .learners = {meta}}, context);
    Fitted fitted =
        Finish("odoao " + meta, std::make_shared<Stack>(scorers_, top.classifier), tuned_);
    fitted.members.push_back({"meta " + meta, top.members.front().settings});
    std::ranges::copy(top.notes, std::back_inserter(fitted.notes));
    if (meta_problem.size() < problem_.size()) {
      fitted.notes.push_back(
          fmt::format("the meta-classifier learned from {} of the rows", meta_problem.size()));
    }
    return fitted;
  }

 private:
  std::vector<ScorerPtr> Fit(std::size_t i, std::span<const Assignment> assignments,
                             std::span<const std::size_t> folds, const Context& context) {
    return tuned_[i].learner->fit({problem_, context, unconverged_}, assignments, folds);
  }

  ScorerPtr MakeEnsemble(std::vector<BinaryEnsemble::Member> members) const {
    return std::make_shared<BinaryEnsemble>(problem_.classes(), against_rest_, std::move(members));
  }

  Fitted Finish(std::string name, ScorerPtr classifier, std::span<const Tuned> tuned) const {
    const auto describe = [](const Tuned& one) {
      return TrainSummary::Member{std::string(one.learner->name), CommonSetting(one)};
    };
    Fitted fitted{std::move(name), std::move(classifier), Map(tuned, describe),
                  DescribeWinners(tuned)};
    NoteUnconverged(unconverged_, fitted.notes);
    return fitted;
  }

  const Problem& problem_;
  bool against_rest_;
  std::vector<BinaryTask> tasks_;
  std::vector<Tuned> tuned_;
  std::vector<ScorerPtr> scorers_;
  std::atomic<std::size_t> unconverged_ = 0;
};

}  // namespace

std::vector<std::string> LearnerNames(const TrainOptions& options, Task task) {
  if (!options.learners.empty()) return options.learners;
  if (options.method == Method::kOvo || options.method == Method::kOvr) return {"svm"};
  if (options.method == Method::kBoosting) return {std::string(kBoosting)};
  std::vector<std::string> names = {"svm", "knn", "tree", "lda", "logistic", "mlp"};
  if (task == Task::kRegress) names = {"svm", "knn", "ridge", "mlp"};
  if (options.method == Method::kAuto) {
    names.emplace_back(kExtraTrees);
    names.emplace_back(kBoosting);
  }
  return names;
}

Indices Winners(std::span<const Tuned> tuned) {
  return Map(Iota(tuned.empty() ? 0 : tuned.front().validations.size()),
             [&](std::size_t task) -> std::size_t {
               const auto validation = [&](const Tuned& one) { return one.validations[task]; };
               return std::ranges::min_element(tuned, Beats, validation) - tuned.begin();
             });
}

std::vector<Fitted::Pair> DescribeWinners(std::span<const Tuned> tuned) {
  const Indices winners = Winners(tuned);
  return Map(Iota(winners.size()), [&](std::size_t task) {
    const Tuned& winner = tuned[winners[task]];
    const Validation& validation = winner.validations[task];
    return Fitted::Pair{winner.assignments[task].task, std::string(winner.learner->name),
                        Describe(*winner.learner, winner.assignments[task].setting),
                        validation.weight > 0 ? validation.errors / validation.weight : 0};
  });
}

std::string CommonSetting(const Tuned& tuned) {
  const Setting& first = tuned.assignments.front().setting;
  const bool common =
      std::ranges::all_of(tuned.assignments, [&](auto& one) { return one.setting == first; });
  return common ? Describe(*tuned.learner, first) : "";
}

void NoteUnconverged(std::size_t fits, std::vector<std::string>& notes) {
  if (fits > 0)
    notes.push_back(Counted(fits, "fit") + " stopped at the iteration limit before converging");
}

Fitted FitPairwise(const Problem& problem, const TrainOptions& options, const Context& context) {
  const bool stacked = options.method == Method::kOdoao;
  BaseFits base(problem, options, Context(context, stacked ? 0.6 : 0.9));
  if (options.method == Method::kDoao) return base.Doao(Context(context, 0.1));
  base.FitAll(Context(context, 0.1));
  if (options.method == Method::kVote) return base.Vote();
  if (!stacked) return base.Single(0);
  const Problem meta_problem = base.MetaProblem(Context(context, 0.15));
  return base.Odoao(meta_problem, options.meta, Context(context, 0.15));
}

std::vector<Fitted> FitEveryPairwise(const Problem& problem, const TrainOptions& options,
                                     const Context& context) {
  BaseFits base(problem, options, Context(context, 0.5));
  base.FitAll(Context(context, 0.05));
  std::vector<Fitted> all = Map(Iota(base.size()), [&](std::size_t i) { return base.Single(i); });
  all.push_back(base.Vote());
  all.push_back(base.Doao(Context(context, 0)));
  const Problem meta_problem = base.MetaProblem(Context(context, 0.15));
  for (const char* meta : {"svm", "mlp", "tree"})
    all.push_back(base.Odoao(meta_problem, meta, Context(context, 0.1)));
  return all;
}

}  // namespace poolwise
