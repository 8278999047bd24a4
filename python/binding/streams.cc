#include "binding.h"
#include "poolwise/report.h"

namespace poolwise::python {
namespace {

std::vector<std::string> EventLines(const std::vector<StreamEvent>& events) {
  std::vector<std::string> lines;
  lines.reserve(events.size());
  for (const StreamEvent& event : events) lines.push_back(ToJson(event));
  return lines;
}

}  // namespace

void BindStreams(nb::module_& module) {
  nb::class_<StreamOutput>(module, "StreamOutput")
      .def_ro("predictions", &StreamOutput::predictions)
      .def_ro("models", &StreamOutput::models)
      .def_prop_ro("events", [](const StreamOutput& output) { return EventLines(output.events); });
  nb::class_<Stream>(module, "Stream")
      .def_static("open",
                  [](const Pool& pool, const StreamOptions& options, const nb::bytes& checkpoint,
                     const Call& call) {
                    const std::string_view view = ViewOf(checkpoint);
                    return Run(call, [&](const Runtime& runtime) {
                      return Stream(pool, options, view, runtime);
                    });
                  })
      .def_static("open",
                  [](const Pool& pool, const StreamOptions& options, const Call& call) {
                    return Run(call, [&](const Runtime& runtime) {
                      return Stream(pool, options, runtime);
                    });
                  })
      .def_prop_ro("schema", &Stream::schema, nb::rv_policy::copy)
      .def_prop_ro(
          "pool_has_changed",
          [](const Stream& stream) {
            return Run({}, [&](const Runtime& runtime) { return stream.PoolHasChanged(runtime); });
          })
      .def_prop_ro("label_type", &Stream::label_type)
      .def("report", [](const Stream& stream) { return Describe(stream.summary()); })
      .def("checkpoint", [](const Stream& stream) { return ToBytes(stream.Checkpoint()); })
      .def("process",
           [](Stream& stream, const Dataset& rows, const Call& call) {
             return Run(call,
                        [&](const Runtime& runtime) { return stream.Process(rows, runtime); });
           })
      .def("learn",
           [](Stream& stream, const Dataset& rows, const Call& call) {
             return Run(call, [&](const Runtime& runtime) {
               return EventLines(stream.Learn(rows, runtime));
             });
           })
      .def("scores", [](Stream& stream) {
        std::vector<std::pair<std::string, double>> scores;
        for (const RankedModel& model : stream.Scores())
          scores.emplace_back(model.name, model.mmd2);
        return scores;
      });
}

}  // namespace poolwise::python
