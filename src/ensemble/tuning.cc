#include "ensemble/tuning.h"

#include <cmath>

#include "base/fail.h"

namespace poolwise {

void CheckGrid(const Learner& learner, const Grid& grid) {
  double combinations = 1;
  for (const auto& [name, values] : grid) {
    const auto parameter = std::ranges::find(learner.parameters, name, &Parameter::name);
    if (parameter == learner.parameters.end()) {
      const auto names = Map(learner.parameters, [](const Parameter& one) { return one.name; });
      Fail<OptionError>("{} has no parameter {}; it has {}", learner.name, Quoted(name),
                        fmt::join(names, ", "));
    }
    if (values.empty()) Fail<OptionError>("the grid of {} has no value for {}", learner.name, name);
    for (const double value : values) {
      if (!(value >= parameter->min && value <= parameter->max) ||
          (parameter->whole && value != std::floor(value))) {
        Fail<OptionError>("{} of {} is {}; give a {}number from {:g} to {:g}", name, learner.name,
                          value, parameter->whole ? "whole " : "", parameter->min, parameter->max);
      }
    }
    combinations *= static_cast<double>(values.size());
  }
  constexpr double kMaxCombinations = 10'000;
  if (combinations > kMaxCombinations) {
    Fail<OptionError>("the grid of {} has {} settings; the limit is {}", learner.name, combinations,
                      kMaxCombinations);
  }
}

std::vector<Setting> SettingsFor(const Learner& learner, const TrainOptions& options,
                                 const Problem& problem) {
  const auto grid = options.grids.find(std::string(learner.name));
  std::vector<Setting> settings = {{}};
  for (const Parameter& parameter : learner.parameters) {
    std::vector<double> values =
        options.method == Method::kAuto ? parameter.automatic : parameter.usual;
    if (grid != options.grids.end() && grid->second.contains(std::string(parameter.name))) {
      values = grid->second.at(std::string(parameter.name));
    } else if (options.paper_grids) {
      values = parameter.paper;
    } else if (parameter.unit != nullptr) {
      const double unit = parameter.unit(problem);
      for (double& value : values)
        value = parameter.whole ? std::round(value * unit) : value * unit;
    }
    SortUnique(values);
    std::vector<Setting> longer;
    for (const Setting& setting : settings) {
      for (const double value : values) longer.emplace_back(setting).push_back(value);
    }
    settings = std::move(longer);
  }
  return settings;
}

std::string Describe(const Learner& learner, const Setting& setting) {
  const auto words = Map(Iota(setting.size()), [&](std::size_t i) {
    return fmt::format("{}={:.4g}", learner.parameters[i].name, setting[i]);
  });
  return fmt::to_string(fmt::join(words, " "));
}

bool Beats(const Validation& challenger, const Validation& holder) {
  return std::pair(challenger.errors, challenger.loss) < std::pair(holder.errors, holder.loss);
}

Tuned Tune(const Learner& learner, const Job& job, std::span<const BinaryTask> tasks,
           std::span<const Setting> settings, bool per_task) {
  const auto calibrators =
      Map(tasks, [&](BinaryTask task) { return Calibrator(job.problem, task); });
  Matrix<Validation> validations(tasks.size(), settings.size());
  learner.validate(job, tasks, settings, [&](std::size_t task, std::size_t setting, auto scores) {
    validations[task][setting] = calibrators[task].Fit(scores);
  });
  std::vector<double> losses(settings.size());
  for (std::size_t task = 0; task < tasks.size(); ++task) {
    for (std::size_t s = 0; s < settings.size(); ++s) losses[s] += validations[task][s].loss;
  }
  Tuned tuned{&learner};
  for (std::size_t task = 0; task < tasks.size(); ++task) {
    const std::span<const Validation> own = validations[task];
    const std::size_t best =
        per_task ? std::ranges::min_element(own, Beats) - own.begin() : ArgMin(losses);
    tuned.assignments.push_back({tasks[task], settings[best]});
    tuned.validations.push_back(own[best]);
  }
  return tuned;
}

void ScoreOutOfFold(
    const Problem& problem, std::span<const ScorerPtr> by_fold, const Context& context,
    const std::function<void(std::span<const std::size_t>, const Matrix<float>&)>& visit,
    const BinnedTable* binned) {
  context.For(problem.scored_folds(), [&](std::size_t fold) {
    const Indices held_out = problem.HeldOutRows(fold);
    context.ForBlocks(held_out.size(), Block::kRows, [&](std::size_t begin, std::size_t end) {
      const auto rows = std::span(held_out).subspan(begin, end - begin);
      const Matrix<float> x = problem.x().Take(rows);
      const BinnedTable own = binned != nullptr ? binned->Take(rows) : BinnedTable();
      visit(rows, by_fold[fold]->Score(Block(x, own.codes)));
    });
  });
}

std::vector<Validation> ValidatePairs(const Problem& problem, std::span<const ScorerPtr> by_fold,
                                      const Context& context) {
  const std::vector<BinaryTask> pairs = AllPairs(problem.classes());
  const std::size_t classes = problem.classes();
  Matrix<std::size_t> pair_of(classes, classes);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    pair_of[pairs[i].first][pairs[i].second] = pair_of[pairs[i].second][pairs[i].first] = i;
  }
  Matrix<float> against(classes, problem.size());  // each row's score against each other class
  ScoreOutOfFold(problem, by_fold, context, [&](auto rows, const Matrix<float>& scores) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (std::size_t other = 0; other < classes; ++other) {
        against[other][rows[i]] = scores[pair_of[problem[rows[i]].label][other]][i];
      }
    }
  });
  std::vector<Validation> validations(pairs.size());
  context.For(pairs.size(), [&](std::size_t i) {
    const BinaryTask pair = pairs[i];
    AlignedVector<float> scores;
    for (const std::size_t row : problem.RowsOf(pair)) {
      scores.push_back(against[problem[row].label == pair.first ? pair.second : pair.first][row]);
    }
    scores.resize(simd::Padded(scores.size()));
    validations[i] = Calibrator(problem, pair).Fit(scores);
  });
  return validations;
}

}  // namespace poolwise
