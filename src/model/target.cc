#include "model/target.h"

#include "base/fail.h"
#include "model/decision_rule.h"
#include "table/builder.h"
#include "table/labels.h"

namespace poolwise {
namespace {

// Python's dictionaries, from which the weights often come, take True for 1 and False for 0.
const double* FindWeight(const ClassWeights& weights, const std::string& name, LabelType type) {
  static const std::map<std::string, std::string> aliases = {
      {"False", "0"}, {"True", "1"}, {"0", "False"}, {"1", "True"}};
  auto found = weights.find(name);
  if (found == weights.end() && type != LabelType::kText && aliases.contains(name))
    found = weights.find(aliases.at(name));
  return found == weights.end() ? nullptr : &found->second;
}

}  // namespace

std::vector<std::string> CheckTarget(const Column& labels, std::size_t rows, LabelType type,
                                     const TrainOptions& options,
                                     std::span<const std::string> known) {
  std::vector<std::string> classes = Factor(labels).values;
  const Dictionary settled({known.begin(), known.end()});
  std::erase_if(classes, [&](const auto& name) { return settled.Find(name) != Column::kMissing; });
  RequireClasses(classes, labels.name(), rows);

  // As in scikit-learn, a weight for an absent class is harmless if every class has its own.
  std::ranges::copy(settled.levels(), std::back_inserter(classes));
  if (!options.positive.empty()) PositiveClass(options.positive, classes);
  const auto found = Map(classes, [&](const std::string& name) {
    return FindWeight(options.class_weights, name, type);
  });
  for (const auto& [name, weight] : options.class_weights) {
    if (Contains(found, &weight) || !Contains(found, nullptr)) continue;
    Fail<OptionError>("there is a weight for the class {}, but the classes are {}", Quoted(name),
                      QuotedList(classes));
  }
  return classes;
}

void CheckTarget(const Dataset& data, const TrainOptions& options,
                 std::span<const std::string> known) {
  if (!data.labels) return;
  options.Validate(data.task());
  if (data.task() == Task::kClassify)
    CheckTarget(*data.labels, data.labels->size(), data.label_type, options, known);
}

Dataset WithClassWeights(Dataset data, const ClassWeights& class_weights) {
  if (class_weights.empty()) return data;
  const Factor labels(*data.labels);
  const auto factors = Map(labels.values, [&](const std::string& name) {
    const double* weight = FindWeight(class_weights, name, data.label_type);
    return weight == nullptr ? 1 : *weight;
  });
  data.weights.resize(labels.codes.size(), 1);
  for (std::size_t row = 0; row < data.weights.size(); ++row) {
    if (labels.codes[row] != Factor::kMissing) data.weights[row] *= factors[labels.codes[row]];
  }
  return data;
}

}  // namespace poolwise
