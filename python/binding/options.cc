// Python sets every option by its name, and builds its signatures and docstrings from `declared`.
#include <nanobind/stl/variant.h>

#include <algorithm>

#include "binding.h"
#include "poolwise/backtest.h"
#include "poolwise/evaluate.h"
#include "poolwise/explain.h"
#include "poolwise/stream.h"

namespace poolwise::python {
namespace {

using Type = Option::Type;

std::vector<nb::object> ItemsOf(nb::handle value) {
  if (nb::isinstance<nb::str>(value) || !nb::hasattr(value, "__len__")) return {nb::borrow(value)};
  std::vector<nb::object> items;
  for (const nb::handle item : value) items.push_back(nb::borrow(item));
  return items;
}

std::string TextOf(nb::handle value) { return nb::cast<std::string>(nb::str(value)); }
double NumberOf(nb::handle value) { return static_cast<double>(nb::float_(value)); }

template <typename Convert>
auto MapOf(nb::handle mapping, Convert convert) {
  std::map<std::string, decltype(convert(mapping))> result;
  for (const nb::handle key : mapping) result[TextOf(key)] = convert(mapping[key]);
  return result;
}

std::vector<double> NumbersOf(nb::handle values) {
  std::vector<double> numbers;
  for (const nb::object& item : ItemsOf(values)) numbers.push_back(NumberOf(item));
  return numbers;
}

// A value that the option cannot take comes out as its text, which the option then refuses by name.
OptionValue ValueOf(const Option& option, nb::handle given) {
  if (option.type() == Type::kList) {
    std::vector<std::string> words;
    if (nb::hasattr(given, "keys") && option.spec().value == "COL=TYPE") {
      for (const auto& [column, type] : MapOf(given, TextOf))
        words.push_back(std::string(column).append("=").append(type));
      return words;
    }
    for (const nb::object& item : ItemsOf(given)) words.push_back(TextOf(item));
    return words;
  }
  if (option.type() == Type::kClassWeights && nb::hasattr(given, "keys"))
    return MapOf(given, NumberOf);
  if (option.type() == Type::kGrids && nb::hasattr(given, "keys"))
    return MapOf(given, [](nb::handle grid) { return MapOf(grid, NumbersOf); });
  // A class may be a number or a truth value, and is known by its text.
  if (option.spec().value == "CLASS") return TextOf(given);
  // NumPy's scalars, which a parameter search draws, turn into Python's own.
  const bool numpy = nb::hasattr(given, "dtype") && !nb::hasattr(given, "__len__");
  const nb::object value = numpy ? given.attr("item")() : nb::borrow(given);
  if (nb::isinstance<nb::bool_>(value)) return nb::cast<bool>(value);
  // pandas reads header=0 as "the first row", so no number may stand for that switch.
  if (nb::hasattr(value, "__float__") && option.spec().name != "header") return NumberOf(value);
  return TextOf(value);
}

nb::dict Declaration(const Option& option) {
  constexpr std::array kTypes = {"bool", "int",         "float", "str", "str",
                                 "str",  "list of str", "dict",  "dict"};
  static_assert(kTypes.size() == kEnumeratorCount<Type>);
  nb::dict declaration;
  declaration["name"] = option.spec().name;
  declaration["help"] = option.spec().help;
  declaration["type"] = kTypes.at(static_cast<std::size_t>(option.type()));
  declaration["choices"] = option.Choices();
  declaration["value"] = option.Get();
  return declaration;
}

template <typename Options>
nb::class_<Options> BindGroup(nb::module_& module, const char* name) {
  const auto set = [](Options& options, const std::string& name, nb::handle value) {
    const std::vector<Option> all = options.Declare();
    const auto option =
        std::ranges::find(all, name, [](const auto& one) { return one.spec().name; });
    SetOption(all, name, option == all.end() ? OptionValue() : ValueOf(*option, value));
  };
  const auto declared = [](Options& options) {
    nb::list declarations;
    for (const Option& option : options.Declare()) {
      const OptionSpec::Reach reach = option.spec().reach;
      if (reach == OptionSpec::Reach::kEverywhere || reach == OptionSpec::Reach::kPython)
        declarations.append(Declaration(option));
    }
    return declarations;
  };
  return nb::class_<Options>(module, name)
      .def(nb::init<>())
      .def("set", set)
      .def("declared", declared);
}

}  // namespace

void BindOptions(nb::module_& module) {
  using CanRun = decltype(ExternalModels::can_run);
  // Python's models get the caller's own frame, which the function already holds, and not the rows.
  using Run = std::function<Predictions(const std::string&, const std::string&)>;
  nb::class_<ExternalModels>(module, "ExternalModels")
      .def("__init__", [](ExternalModels* models, CanRun can_run, Run run) {
        new (models)
            ExternalModels{std::move(can_run),
                           [run = std::move(run)](const std::string& name, const std::string& uri,
                                                  const Table&) { return run(name, uri); }};
      });

  BindGroup<ReadOptions>(module, "ReadOptions");
  BindGroup<TrainOptions>(module, "TrainOptions")
      .def_static("paper", TrainOptions::Paper)
      .def_static("fast", TrainOptions::Fast)
      .def_rw("seed", &TrainOptions::seed);
  BindGroup<EvaluateOptions>(module, "EvaluateOptions").def_rw("train", &EvaluateOptions::train);
  BindGroup<Kernel>(module, "Kernel");
  BindGroup<MmdOptions>(module, "MmdOptions")
      .def_rw("kernel", &MmdOptions::kernel)
      .def_rw("seed", &MmdOptions::seed);
  BindGroup<TestOptions>(module, "TestOptions");
  BindGroup<PoolOptions>(module, "PoolOptions")
      .def_static("paper", PoolOptions::Paper)
      .def_rw("kernel", &PoolOptions::kernel);
  BindGroup<AddOptions>(module, "AddOptions")
      .def_rw("source", &AddOptions::source)
      .def_rw("train", &AddOptions::train)
      .def_rw("model", &AddOptions::model)
      .def_rw("classes", &AddOptions::classes)
      .def_rw("label_type", &AddOptions::label_type)
      .def_rw("known_classes", &AddOptions::known_classes);
  BindGroup<RankOptions>(module, "RankOptions")
      .def_rw("seed", &RankOptions::seed)
      .def_rw("external", &RankOptions::external);
  BindGroup<BlendOptions>(module, "BlendOptions")
      .def_rw("external", &BlendOptions::external)
      .def_rw("decision", &BlendOptions::decision);
  BindGroup<Decision>(module, "Decision");
  BindGroup<ExplainOptions>(module, "ExplainOptions")
      .def_rw("rows", &ExplainOptions::rows)
      .def_rw("blend", &ExplainOptions::blend)
      .def_rw("background", &ExplainOptions::background, nb::arg().none())
      .def_rw("labels", &ExplainOptions::labels, nb::arg().none());
  BindGroup<SuggestOptions>(module, "SuggestOptions");
  BindGroup<BacktestOptions>(module, "BacktestOptions")
      .def_rw("pool", &BacktestOptions::pool)
      .def_rw("train", &BacktestOptions::train);
  BindGroup<StreamOptions>(module, "StreamOptions").def_rw("train", &StreamOptions::train);
}

}  // namespace poolwise::python
