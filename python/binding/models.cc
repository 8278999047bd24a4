#include "binding.h"
#include "poolwise/report.h"

namespace poolwise::python {
namespace {

template <auto kField>
nb::ndarray<nb::numpy, double> Numbers(Predictions& self) {
  return {(self.*kField).data(), {(self.*kField).size()}};
}

void BindPredictions(nb::module_& module) {
  using Probabilities = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
  nb::class_<Predictions>(module, "Predictions")
      .def("__init__",
           [](Predictions* self, std::vector<std::string> classes, const Probabilities& cells) {
             new (self)
                 Predictions{std::move(classes), {}, {cells.data(), cells.data() + cells.size()}};
           })
      .def_static("of_values",
                  [](const Vector<double>& values) {
                    return Predictions{.label_type = LabelType::kContinuous,
                                       .values = {values.data(), values.data() + values.size()}};
                  })
      .def_prop_ro("values", Numbers<&Predictions::values>)
      .def_prop_ro("lows", Numbers<&Predictions::lows>)
      .def_prop_ro("highs", Numbers<&Predictions::highs>)
      .def_prop_ro("notices", [](const Predictions& self) { return self.filled.Notices(); })
      .def_ro("classes", &Predictions::classes)
      .def_ro("label_type", &Predictions::label_type)
      .def_prop_ro("labels",
                   [](Predictions& self) {
                     return nb::ndarray<nb::numpy, std::size_t>(self.labels.data(),
                                                                {self.labels.size()});
                   })
      .def_prop_ro("sets",
                   [](const Predictions& self) {
                     const std::size_t columns = self.classes.size();
                     nb::bytearray flags;
                     flags.resize(self.set_floors.size() * columns);
                     for (std::size_t i = 0; i < flags.size(); ++i)
                       static_cast<bool*>(flags.data())[i] = self.InSet(i / columns, i % columns);
                     return flags;
                   })
      .def_prop_ro("probabilities", [](Predictions& self) {
        const std::size_t columns = self.probabilities.empty() ? 0 : self.classes.size();
        return nb::ndarray<nb::numpy, double>(self.probabilities.data(), {self.rows(), columns});
      });
}

void BindTraining(nb::module_& module) {
  nb::class_<Explanation>(module, "Explanation")
      .def_ro("columns", &Explanation::columns)
      .def_ro("importance", &Explanation::importance)
      .def_ro("predictions", &Explanation::predictions)
      .def_ro("baselines", &Explanation::baselines)
      .def_ro("contributions", &Explanation::contributions)
      .def("report", [](const Explanation& explanation) { return Describe(explanation); });
  nb::class_<Model>(module, "Model")
      .def_static("load", Model::Load)
      .def_static("recognizes", Model::Recognizes)
      .def("save", &Model::Save)
      .def("__getstate__", [](const Model& model) { return ToBytes(model.Serialize()); })
      .def("__setstate__",
           [](Model* model, const nb::bytes& bytes) {
             new (model) Model(Model::Parse(ViewOf(bytes)));
           })
      .def_prop_ro("schema", &Model::schema)
      .def_prop_ro("classes", &Model::classes)
      .def_prop_ro("label_type", &Model::label_type)
      .def("report", [](const Model& model) { return Describe(model); })
      .def("predict",
           [](const Model& model, const Table& table, Outputs outputs, const Call& call) {
             return Run(call, [&](const Runtime& runtime) {
               return model.Predict(table, runtime, outputs);
             });
           })
      .def("decide",
           [](const Model& model, const Table& table, const Decision& decision, Outputs outputs,
              const Call& call) {
             return Run(call, [&](const Runtime& runtime) {
               return model.Decide(table, decision, runtime, outputs);
             });
           })
      .def("explain",
           [](const Model& model, const Table& table, const ExplainOptions& options,
              const Call& call) {
             return Run(call, [&](const Runtime& runtime) {
               return Explain(model, table, options, runtime);
             });
           })
      .def("pair_scores", [](const Model& model, const Table& table, const Call& call) {
        return Run(call, [&](const Runtime& runtime) { return model.PairScores(table, runtime); });
      });

  module.def("check_target",
             [](const Column& labels, std::size_t rows, LabelType type, const TrainOptions& options,
                const std::vector<std::string>& known) {
               return CheckTarget(labels, rows, type, options, known);
             });
  module.def("train", [](const Dataset& data, const TrainOptions& options, const Call& call) {
    return Run(
        call, [&](const Runtime& runtime) { return Train(data, options, runtime); },
        Length::kLongSteps);
  });
  module.def(
      "evaluate",
      [](const Dataset& data, const Dataset* test, const EvaluateOptions& options,
         const Call& call) {
        const auto work = [&](const Runtime& runtime) {
          return Describe(test == nullptr ? Evaluate(data, options, runtime)
                                          : EvaluateOn(data, *test, options, runtime));
        };
        return Run(call, work, Length::kLongSteps);
      },
      nb::arg("data"), nb::arg("test").none(), nb::arg("options"), nb::arg("call"));
}

}  // namespace

void BindModels(nb::module_& module) {
  BindPredictions(module);
  BindTraining(module);
}

}  // namespace poolwise::python
