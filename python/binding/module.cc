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
  for (std::size_t i = 0; i < NamesOf<Enum>().size(); ++i) {
    const nb::object word =
        nb::str(NamesOf<Enum>().at(i)).attr("upper")().attr("replace")("-", "_");
    bound.value(nb::cast<const char*>(word), static_cast<Enum>(i));
  }
}

// nanobind's own translator would raise UnicodeDecodeError for a message that is not UTF-8.
template <typename ErrorType>
void BindError(nb::module_& module, const char* name, nb::handle base) {
  const nb::exception<ErrorType> type(module, name, base);
  const auto translate = [](const std::exception_ptr& thrown, void* python_type) {
    try {
      std::rethrow_exception(thrown);
    } catch (const ErrorType& error) {
      PyErr_SetObject(static_cast<PyObject*>(python_type),
                      ToText(Render(error.message(), Spelling::kPython)).ptr());
    }
  };
  nb::register_exception_translator(translate, type.ptr());
}

void BindCommon(nb::module_& module) {
  BindError<OptionError>(module, "OptionError", PyExc_ValueError);
  BindError<DataError>(module, "DataError", PyExc_ValueError);
  BindError<FileError>(module, "FileError", PyExc_OSError);
  BindEnum<ColumnType>(module, "ColumnType");
  BindEnum<LabelType>(module, "LabelType");
  BindEnum<AddOptions::Source>(module, "Source");
  BindEnum<Outputs>(module, "Outputs");

  nb::class_<Call>(module, "Call")
      .def(nb::init<int, std::optional<std::function<void(double)>>>(), nb::arg("threads"),
           nb::arg("progress") = nb::none());
  nb::class_<Report>(module, "Report")
      .def("text", &Report::Text)
      .def("json", &Report::Json)
      .def("html", [](const Report& report) { return report.Html(); });
  module.def("version", Version);
  module.def("instruction_set", InstructionSet);
  module.def("write_file",
             [](const std::filesystem::path& path, const nb::bytes& bytes, bool secret) {
               const std::string_view view = ViewOf(bytes);
               Run({}, [&](const Runtime&) {
                 WriteFile(path, view, secret ? Readers::OwnerOnly() : Readers());
               });
             });
  module.def("read_file", [](const std::filesystem::path& path) {
    return ToBytes(Run({}, [&](const Runtime&) { return ReadFile(path); }));
  });
}

}  // namespace
}  // namespace poolwise::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  poolwise::python::BindCommon(module);
  poolwise::python::BindTables(module);
  poolwise::python::BindOptions(module);
  poolwise::python::BindModels(module);
  poolwise::python::BindPools(module);
  poolwise::python::BindStreams(module);
}
