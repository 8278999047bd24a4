// Runs the commands `train`, `evaluate` and `backtest`.
#include "commands.h"

namespace poolwise::cli {
namespace {

Dataset Read(const Arguments& arguments, Console& console) {
  Roles roles = arguments.roles;
  roles.task = TaskOf(arguments);
  return ReadDataset(arguments.data, roles, arguments.read, console.Step());
}

}  // namespace

std::optional<Task> TaskOf(const Arguments& arguments, std::optional<Task> stored) {
  if (arguments.task || stored) return arguments.task ? arguments.task : stored;
  return arguments.train.metric.transform([](Metric metric) { return poolwise::TaskOf(metric); });
}

void RunTrain(const Arguments& arguments, Console& console) {
  const Dataset data = Read(arguments, console);
  const Model model = Train(data, arguments.train, console.Step("training"));
  model.Save(arguments.output);
  console.Show(Describe(model));
}

void RunEvaluate(const Arguments& arguments, Console& console) {
  EvaluateOptions options = arguments.evaluate;
  options.train = arguments.train;
  const Dataset data = Read(arguments, console);
  console.Show(Describe(Evaluate(data, options, console.Step("evaluating"))));
}

void RunBacktest(const Arguments& arguments, Console& console) {
  BacktestOptions options = arguments.backtest;
  options.train = arguments.train;
  options.pool = arguments.pool;
  const Dataset data = Read(arguments, console);
  console.Show(Describe(Backtest(data, options, console.Step("backtesting"))));
}

}  // namespace poolwise::cli
