#include "binding.h"
#include "poolwise/report.h"
#include "poolwise/types.h"

namespace poolwise::python {
namespace {

void BindMmd(nb::module_& module) {
  module.def(
      "mmd", [](const Table& a, const Table& b, const MmdOptions& options, const Call& call) {
        return Run(call, [&](const Runtime& runtime) { return Mmd(a, b, options, runtime).mmd2; });
      });
  module.def("mmd_test", [](const Table& a, const Table& b, const MmdOptions& options,
                            const TestOptions& test, const Call& call) {
    return Run(call, [&](const Runtime& runtime) {
      return Describe(MmdTest(a, b, options, test, runtime));
    });
  });
}

template <auto kField>
auto Each(const Ranking& ranking) {
  std::vector<std::decay_t<decltype(RankedModel().*kField)>> values;
  values.reserve(ranking.models.size());
  for (const RankedModel& model : ranking.models) values.push_back(model.*kField);
  return values;
}

void BindResults(nb::module_& module) {
  nb::class_<Batch>(module, "Batch")
      .def(nb::init<Table, std::optional<Column>>(), nb::arg("table"),
           nb::arg("labels") = nb::none())
      .def_static("from_summaries", [](const std::vector<nb::bytes>& parts) {
        std::vector<std::string> summaries;
        summaries.reserve(parts.size());
        for (const nb::bytes& part : parts) summaries.emplace_back(ViewOf(part));
        return Batch::FromSummaries(std::move(summaries));
      });
  using Entries = std::optional<Column>;
  nb::class_<BatchColumns>(module, "BatchColumns")
      .def(nb::init<Entries, Entries, Entries, Entries>(), nb::arg("by").none(),
           nb::arg("labels").none(), nb::arg("known").none(), nb::arg("given").none());
  nb::class_<Ranking>(module, "Ranking")
      .def_prop_ro("names", Each<&RankedModel::name>)
      .def_prop_ro("mmd2", Each<&RankedModel::mmd2>)
      .def_prop_ro("accuracy", Each<&RankedModel::accuracy>)
      .def_prop_ro("uris", Each<&RankedModel::uri>)
      .def_ro("scored", &Ranking::scored)
      .def("novel_share",
           [](const Ranking& ranking, const Call& call) {
             return Run(call, [&](const Runtime& runtime) {
               return ranking.check_novelty(runtime).novel_share;
             });
           })
      .def("report", [](const Ranking& ranking, const Call& call) {
        return Run(call, [&](const Runtime& runtime) {
          return Describe(ranking, ranking.diagnose(runtime), true);
        });
      });
  nb::class_<Blend>(module, "Blend")
      .def_prop_ro("shares",
                   [](const Blend& blend) {
                     std::vector<std::pair<std::string, double>> shares;
                     for (const Blend::Share& share : blend.shares())
                       shares.emplace_back(share.name, share.weight);
                     return shares;
                   })
      .def("serialize", [](const Blend& blend) { return ToBytes(blend.Serialize()); })
      .def_prop_ro("alarm",
                   [](const Blend& blend) {
                     return blend.novelty().alarm() ? blend.novelty().Reason() : "";
                   })
      .def_prop_ro("classes", &Blend::classes)
      .def("report", [](const Blend& blend) { return Describe(blend); })
      .def("predict", [](const Blend& blend, const Table& table, const ExternalModels& external,
                         Outputs outputs, const Call& call) {
        return Run(call, [&](const Runtime& runtime) {
          return blend.Predict(table, external, runtime, outputs);
        });
      });
  nb::class_<GroupedPredictions>(module, "GroupedPredictions")
      .def_ro("predictions", &GroupedPredictions::predictions)
      .def_prop_ro("alarm", &GroupedPredictions::Alarm)
      .def("report", [](const GroupedPredictions& grouped) { return Describe(grouped); });
  module.def("periods", [](const Column& dates, const std::string& name) {
    const DomainColumn by(":" + name);
    if (!by.period)
      throw OptionError("period is '" + name + "'; choose from day, week, month, quarter, year");
    return by.Domains(dates);
  });
}

template <auto kMethod>
auto Released(const Pool& pool) {
  return Run({}, [&](const Runtime& runtime) { return (pool.*kMethod)(runtime); });
}

void BindPool(nb::module_& module) {
  // Whatever reads the file may wait for another process, so it releases the GIL and can be
  // stopped.
  nb::class_<Pool>(module, "Pool")
      .def(nb::init<const PoolOptions&>())
      .def_static("open",
                  [](const std::filesystem::path& path, const PoolOptions& options) {
                    return Run(
                        {}, [&](const Runtime& runtime) { return Pool(path, options, runtime); });
                  })
      .def_static("parse",
                  [](const nb::bytes& bytes, const PoolOptions& options) {
                    return Pool::Parse(ViewOf(bytes), options);
                  })
      .def_static("recognizes", Pool::Recognizes)
      .def("require_writable", &Pool::RequireWritable)
      .def("serialize", [](const Pool& pool) { return ToBytes(Released<&Pool::Serialize>(pool)); })
      .def("serialize_without_samples",
           [](const Pool& pool, bool fitted, const Call& call) {
             return ToBytes(Run(call, [&](const Runtime& runtime) {
               return pool.SerializeWithoutSamples(fitted, runtime);
             }));
           })
      .def("without_members", Released<&Pool::WithoutMembers>)
      .def("restore_blend",
           [](const Pool& pool, const nb::bytes& bytes, const Call& call) {
             const std::string_view view = ViewOf(bytes);
             return Run(call,
                        [&](const Runtime& runtime) { return pool.RestoreBlend(view, runtime); });
           })
      .def("schema", Released<&Pool::schema>)
      .def("classes", Released<&Pool::classes>)
      .def("label_type", Released<&Pool::label_type>)
      .def("report", [](const Pool& pool) { return Describe(Released<&Pool::Info>(pool)); })
      .def("remove",
           [](Pool& pool, const std::vector<std::string>& names) {
             Run({}, [&](const Runtime& runtime) { pool.Remove(names, runtime); });
           })
      .def("export",
           [](const Pool& pool, const std::string& name) {
             return Run({}, [&](const Runtime& runtime) { return pool.Export(name, runtime); });
           })
      .def("add",
           [](Pool& pool, const std::string& name, const Dataset& data, const AddOptions& options,
              const Call& call) {
             const bool trains = options.source == AddOptions::Source::kTrain && data.labels;
             Run(
                 call, [&](const Runtime& runtime) { pool.Add(name, data, options, runtime); },
                 trains ? Length::kLongSteps : Length::kShortSteps);
           })
      .def("add_by_domain",
           [](Pool& pool, const Dataset& data, const AddOptions& options, const Call& call) {
             return Run(
                 call,
                 [&](const Runtime& runtime) { return pool.AddByDomain(data, options, runtime); },
                 Length::kLongSteps);
           })
      .def("merge",
           [](Pool& pool, const Pool& other, bool replace, const Call& call) {
             Run(call, [&](const Runtime& runtime) { pool.Merge(other, replace, runtime); });
           })
      .def("configure",
           [](Pool& pool, const AddOptions& options) {
             Run({}, [&](const Runtime& runtime) {
               pool.Configure(PoolSettings::Of(options), runtime);
             });
           })
      .def("fit",
           [](Pool& pool, const Call& call) {
             return Run(
                 call, [&](const Runtime& runtime) { return Describe(pool.Fit(runtime)); },
                 Length::kLongSteps);
           })
      .def("pin",
           [](Pool& pool, bool pinned, const Call& call) {
             Run(call, [&](const Runtime& runtime) { pool.Pin(pinned, runtime); });
           })
      .def("index",
           [](Pool& pool, const Call& call) {
             Run(call, [&](const Runtime& runtime) { pool.Index(runtime); });
           })
      .def("rank",
           [](const Pool& pool, const Batch& batch, const RankOptions& options, const Call& call) {
             return Run(call,
                        [&](const Runtime& runtime) { return pool.Rank(batch, options, runtime); });
           })
      .def("choose",
           [](const Pool& pool, const Batch& batch, const BlendOptions& options, const Call& call) {
             return Run(call, [&](const Runtime& runtime) {
               return pool.Choose(batch, options, runtime);
             });
           })
      .def("predict_by",
           [](const Pool& pool, const Table& table, const BatchColumns& columns,
              const BlendOptions& options, Outputs outputs, const Call& call) {
             return Run(call, [&](const Runtime& runtime) {
               return pool.PredictBy(table, columns, options, runtime, outputs);
             });
           })
      .def("assess",
           [](const Pool& pool, const Table& table, const BatchColumns& columns,
              const BlendOptions& options, const Call& call) {
             return Run(call, [&](const Runtime& runtime) {
               const std::vector<Assessment> batches =
                   pool.Assess(table, columns, options, runtime);
               return columns.by ? Describe(batches) : Describe(batches.front());
             });
           })
      .def("explain",
           [](const Pool& pool, const Table& table, const ExplainOptions& options,
              const Call& call) {
             return Run(call, [&](const Runtime& runtime) {
               return Explain(pool, table, options, runtime);
             });
           })
      .def("suggest",
           [](const Pool& pool, const Table& table, const BatchColumns& columns,
              const SuggestOptions& suggest, const BlendOptions& options, const Call& call) {
             return Run(call, [&](const Runtime& runtime) {
               return pool.Suggest(table, columns, suggest, options, runtime);
             });
           })
      .def("summarize", [](const Pool& pool, const Table& part, std::size_t first_row,
                           std::size_t total_rows, const Call& call) {
        return ToBytes(Run(call, [&](const Runtime& runtime) {
          return pool.Summarize(part, first_row, total_rows, runtime);
        }));
      });
  module.def("backtest", [](const Dataset& data, const BacktestOptions& options, const Call& call) {
    return Run(
        call, [&](const Runtime& runtime) { return Describe(Backtest(data, options, runtime)); },
        Length::kLongSteps);
  });
}

}  // namespace

void BindPools(nb::module_& module) {
  BindMmd(module);
  BindResults(module);
  BindPool(module);
}

}  // namespace poolwise::python
