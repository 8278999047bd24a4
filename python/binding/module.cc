#include "binding.h"
#include "poolwise/error.h"
#include "poolwise/file.h"
#include "poolwise/names.h"
#include "poolwise/report.h"

namespace poolwise::python {
namespace {

// Python sees the names of the command line, in capitals.
template <typename Enum>
void BindEnum(nb::module_& module, const char* name) {
  nb::enum_<Enum> bound(module, name);
  for (std::size_t i = 0; i < kNames<Enum>.size(); ++i) {
    const nb::object word = nb::str(kNames<Enum>.at(i)).attr("upper")().attr("replace")("-", "_");
    bound.value(nb::cast<const char*>(word), static_cast<Enum>(i));
  }
}

void BindCommon(nb::module_& module) {
  const nb::exception<OptionError> option_error(module, "OptionError", PyExc_ValueError);
  const nb::exception<DataError> data_error(module, "DataError", PyExc_ValueError);
  const nb::exception<FileError> file_error(module, "FileError", PyExc_OSError);
  BindEnum<ColumnType>(module, "ColumnType");
  BindEnum<LabelType>(module, "LabelType");
  BindEnum<Method>(module, "Method");
  BindEnum<Kernel::Type>(module, "KernelType");
  BindEnum<Estimator>(module, "Estimator");
  BindEnum<Sampling>(module, "Sampling");
  BindEnum<Score>(module, "Score");
  BindEnum<Combine>(module, "Combine");
  BindEnum<AddOptions::Source>(module, "Source");
  BindEnum<Scheme>(module, "Scheme");

  nb::class_<Call>(module, "Call")
      .def(nb::init<int, std::optional<std::function<void(double)>>>(), nb::arg("threads"),
           nb::arg("progress") = nb::none());
  nb::class_<Report>(module, "Report")
      .def("text", &Report::Text)
      .def("json", &Report::Json)
      .def("html", &Report::Html);
  module.def("version", Version);
  module.def("instruction_set", InstructionSet);
  module.def("write_file", [](const std::filesystem::path& path, const nb::bytes& bytes) {
    WriteFile(path, ViewOf(bytes));
  });
}

}  // namespace
}  // namespace poolwise::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  poolwise::python::BindCommon(module);
  poolwise::python::BindTables(module);
  poolwise::python::BindModels(module);
  poolwise::python::BindPools(module);
  poolwise::python::BindStreams(module);
}
