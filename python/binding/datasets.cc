#include <nanobind/stl/tuple.h>

#include "binding.h"
#include "poolwise/read.h"

namespace poolwise::python {
namespace {

// A field's type and format, as values that can be sent to Dask's workers.
using Reading =
    std::tuple<ColumnType, int, int, std::string, int, std::size_t, bool, bool, bool, std::string>;

Reading ReadingOf(const Schema::Field& field) {
  const CellFormat& format = field.format;
  return {field.type,
          format.decimal,
          format.thousands,
          format.unit,
          static_cast<int>(format.date_order),
          format.dimension,
          format.merge_spellings,
          format.drop_leading_zeros,
          format.na_is_missing,
          format.reason};
}

Schema::Field FieldOf(const std::string& name, std::size_t position, const Reading& reading) {
  const auto& [type, decimal, thousands, unit, order, dimension, merge, zeros, na, reason] =
      reading;
  return {name,
          type,
          position,
          {.decimal = static_cast<char>(decimal),
           .thousands = static_cast<char>(thousands),
           .unit = unit,
           .date_order = static_cast<DateOrder>(order),
           .dimension = dimension,
           .merge_spellings = merge,
           .drop_leading_zeros = zeros,
           .na_is_missing = na,
           .reason = reason}};
}

}  // namespace

std::size_t WidthOf(const Schema& schema) {
  const bool sparse =
      schema.fields.size() == 1 && schema.fields.front().type == ColumnType::kVector;
  return sparse ? schema.fields.front().format.dimension : schema.fields.size();
}

void BindDatasets(nb::module_& module) {
  nb::class_<Schema>(module, "Schema")
      .def("__init__",
           [](Schema* schema, const std::vector<std::string>& names, bool named,
              const std::map<std::size_t, Reading>& features, std::vector<std::string> missing) {
             new (schema) Schema{
                 .named = named, .source_width = names.size(), .missing = std::move(missing)};
             for (const auto& [position, reading] : features)
               schema->fields.push_back(FieldOf(names.at(position), position, reading));
             if (features.size() < names.size()) schema->source_names = names;
           })
      .def_ro("named", &Schema::named)
      .def("locate",
           [](const Schema& schema, const Table& table) {
             std::vector<std::size_t> positions;
             for (const Schema::Field& field : AssignRoles(table, {}, {}, &schema).schema.fields)
               positions.push_back(field.position);
             return positions;
           })
      .def_prop_ro("width", WidthOf)
      .def_ro("source_names", &Schema::source_names)
      .def_prop_ro("features",
                   [](const Schema& schema) {
                     std::map<std::size_t, Reading> features;
                     for (const Schema::Field& field : schema.fields)
                       features[field.position] = ReadingOf(field);
                     return features;
                   })
      .def_prop_ro("non_numbers",
                   [](const Schema& schema) {
                     std::vector<std::string> names;
                     for (const Schema::Field& field : schema.fields) {
                       if (field.type != ColumnType::kNumber || field.format != CellFormat())
                         names.push_back(field.name);
                     }
                     return names;
                   })
      .def_prop_ro("names", [](const Schema& schema) {
        std::vector<std::string> names;
        names.reserve(schema.fields.size());
        for (const Schema::Field& field : schema.fields) names.push_back(field.name);
        return names;
      });

  nb::class_<Dataset>(module, "Dataset")
      .def("__init__", [](Dataset* data, const Table& features) { new (data) Dataset(features); })
      .def_static(
          "of_new_table",
          [](const Table& table, const ReadOptions& options, std::vector<std::string> include,
             std::vector<std::string> ignore, bool keep_empty, std::optional<Column> labels,
             const Call& call) {
            // An array's columns have no names to judge them by, and were chosen by hand.
            const Roles roles{.ignore = std::move(ignore),
                              .include = std::move(include),
                              .keep_empty = keep_empty,
                              .include_all = !table.named(),
                              .labels = std::move(labels)};
            Dataset data = Run(call, [&](const Runtime& runtime) {
              return AssignRoles(table, WithTypedColumns(roles, options), runtime);
            });
            for (Schema::Field& field : data.schema.fields) {
              if (!table.named()) field.name = Table::PositionName(field.position);
            }

            return data;
          },
          nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def_static("of_schema",
                  [](const Table& table, const Schema& schema) {
                    Dataset data = AssignRoles(table, {}, {}, &schema);
                    data.schema = schema;
                    return data;
                  })
      .def_ro("features", &Dataset::features)
      .def_ro("schema", &Dataset::schema)
      .def("set_missing",
           [](Dataset& data, std::vector<std::string> missing) {
             data.schema.missing = std::move(missing);
           })
      .def_rw("labels", &Dataset::labels)
      .def("set_targets", &Dataset::SetTargets)
      .def_rw("label_type", &Dataset::label_type)
      .def_rw("groups", &Dataset::groups)
      .def_rw("domains", &Dataset::domains)
      .def("set_weights", [](Dataset& data, const Vector<double>& weights) {
        data.weights.assign(weights.data(), weights.data() + weights.size());
      });
}

}  // namespace poolwise::python
