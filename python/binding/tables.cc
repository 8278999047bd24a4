#include <cmath>

#include "binding.h"
#include "poolwise/read.h"
#include "poolwise/report.h"
#include "poolwise/types.h"

namespace poolwise::python {
namespace {

template <typename T, int kDimensions>
using Array = nb::ndarray<const T, nb::ndim<kDimensions>, nb::device::cpu>;

// Columns view the array's own memory, whatever its layout, and keep it alive.
template <typename T>
Table TableOfArray(const Array<T, 2>& array) {
  const auto owner = std::make_shared<Array<T, 2>>(array);
  std::vector<Column> columns;
  columns.reserve(array.shape(1));
  for (std::size_t k = 0; k < array.shape(1); ++k) {
    std::shared_ptr<const T> first(owner,
                                   array.data() + static_cast<std::ptrdiff_t>(k) * array.stride(1));
    columns.push_back(
        Column::View(Table::PositionName(k), std::move(first), array.shape(0), array.stride(0)));
  }
  return Table(std::move(columns), "the array", false);
}

template <typename T>
Column ColumnOfArray(std::string name, const Array<T, 1>& array) {
  return Column::View(std::move(name),
                      std::shared_ptr<const T>(std::make_shared<Array<T, 1>>(array), array.data()),
                      array.shape(0), array.stride(0));
}

// Returns nothing unless the cells are all plain numbers or all plain strings, apart from None and
// NaN.
std::optional<Column> ColumnOfList(const std::string& name, const nb::list& cells) {
  std::vector<double> numbers;
  std::vector<std::string> words;
  bool has_number = false;
  bool has_word = false;
  for (const nb::handle cell : cells) {
    const bool word = PyUnicode_CheckExact(cell.ptr());
    const bool number = PyFloat_Check(cell.ptr()) || PyLong_CheckExact(cell.ptr());
    if (!word && !number && !cell.is_none()) return std::nullopt;
    numbers.push_back(number ? nb::cast<double>(cell) : std::nan(""));
    if (words.emplace_back(word ? nb::cast<std::string>(cell) : "") == "?") words.back().clear();
    has_number = has_number || !std::isnan(numbers.back());
    has_word = has_word || !words.back().empty();
  }
  if (has_number && has_word) return std::nullopt;
  return has_word ? Column::Categories(name, words) : Column::Numbers(name, std::move(numbers));
}

// Returns nothing unless each cell is None, a string, or a number or truth value that has the same
// spelling here as in Python. A model may read any of them as a category.
std::optional<Table> TableOfRow(std::vector<std::string> names, const nb::list& cells, bool named) {
  constexpr double kLargestExact = 1e15;
  const nb::object numpy_bool = nb::module_::import_("numpy").attr("bool_");
  const auto numbers = std::make_shared<std::vector<double>>(cells.size(), std::nan(""));
  std::vector<Column> columns;
  columns.reserve(cells.size());
  for (const nb::handle cell : cells) {
    std::string& name = names.at(columns.size());
    if (PyUnicode_CheckExact(cell.ptr()) || PyBool_Check(cell.ptr()) ||
        cell.type().is(numpy_bool)) {
      std::array word = {nb::cast<std::string>(nb::str(cell))};
      if (word.front() == "?") word.front().clear();
      columns.push_back(Column::Categories(std::move(name), word));
      continue;
    }
    double& number = (*numbers)[columns.size()];
    if (PyFloat_Check(cell.ptr()) || PyIndex_Check(cell.ptr()) != 0) {
      if (!nb::try_cast(cell, number) || std::abs(number) > kLargestExact) return std::nullopt;
    } else if (!cell.is_none()) {
      return std::nullopt;
    }
    columns.push_back(
        Column::View(std::move(name), std::shared_ptr<const double>(numbers, &number), 1, 1));
  }
  return Table(std::move(columns), "the data frame", named);
}

// Returns a column's numbers without a copy, or its codes and levels. The column must come from
// `ReadTable`, so that it is contiguous and nothing else holds it.
nb::object CellsOf(const Column& column) {
  if (column.type() == ColumnType::kNumber) {
    auto* first = const_cast<double*>(column.contiguous_numbers().data());
    return nb::cast(nb::ndarray<nb::numpy, double>(first, {column.size()}, nb::cast(column)));
  }
  std::vector<std::int32_t> codes(column.size());
  for (std::size_t row = 0; row < codes.size(); ++row) codes[row] = column.code(row);
  return nb::make_tuple(nb::ndarray<nb::numpy, std::int32_t>(codes.data(), {codes.size()}).cast(),
                        column.levels());
}

void BindColumns(nb::module_& module) {
  nb::class_<Column>(module, "Column")
      .def_static("numbers", ColumnOfArray<double>)
      .def_static("numbers", ColumnOfArray<float>)
      .def_static(
          "categories",
          [](std::string name,
             const nb::ndarray<const std::int32_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>&
                 codes,
             std::vector<std::string> levels) {
            return Column::Categories(std::move(name), {codes.data(), codes.data() + codes.size()},
                                      std::move(levels));
          })
      .def_static("of_list", ColumnOfList);

  nb::class_<Table>(module, "Table")
      .def("settled",
           [](const Table& table, const std::vector<std::string>& categorical, const Call& call) {
             return Run(call, [&](const Runtime& runtime) {
               return SettleTypes(table, categorical, runtime);
             });
           })
      .def("__init__",
           [](Table* table, std::vector<Column> columns, bool named) {
             new (table) Table(std::move(columns), "the data frame", named);
           })
      .def_static("of_row", TableOfRow)
      .def_static("of_array", TableOfArray<double>)
      .def_static("of_array", TableOfArray<float>)
      .def_static(
          "of_arrow",
          [](const nb::capsule& capsule, const Call& call) {
            auto* stream = static_cast<ArrowArrayStream*>(
                PyCapsule_GetPointer(capsule.ptr(), "arrow_array_stream"));
            if (stream == nullptr) throw nb::python_error();
            return Run(call, [&](const Runtime& runtime) { return ImportArrow(*stream, runtime); });
          })
      .def("renamed",
           [](const Table& table, const std::vector<std::string>& names) {
             std::vector<Column> columns;
             for (const Column& column : table.columns())
               columns.push_back(column.Renamed(names.at(columns.size())));
             return Table(std::move(columns), "the data frame");
           })
      .def_prop_ro("rows", &Table::rows)
      .def_prop_ro("width", [](const Table& table) { return table.columns().size(); })
      .def_prop_ro("named", &Table::named)
      .def_prop_ro("names", &Table::names);
}

void BindDatasets(nb::module_& module) {
  nb::class_<Schema>(module, "Schema")
      .def("__init__",
           [](Schema* schema, const std::vector<std::string>& names, bool named,
              const std::map<std::size_t, ColumnType>& features) {
             new (schema) Schema{.named = named, .source_width = names.size()};
             for (const auto& [position, type] : features)
               schema->fields.push_back({names.at(position), type, position});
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
      .def_ro("source_names", &Schema::source_names)
      .def_prop_ro("features",
                   [](const Schema& schema) {
                     std::map<std::size_t, ColumnType> features;
                     for (const Schema::Field& field : schema.fields)
                       features[field.position] = field.type;
                     return features;
                   })
      .def_prop_ro("categories",
                   [](const Schema& schema) {
                     std::vector<std::string> names;
                     for (const Schema::Field& field : schema.fields) {
                       if (field.type == ColumnType::kCategory) names.push_back(field.name);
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
      .def_static("without_ids",
                  [](const Table& table, std::vector<std::string> include, bool keep_empty,
                     const Call& call) {
                    return Run(call, [&](const Runtime& runtime) {
                      return AssignRoles(table,
                                         {.include = std::move(include), .keep_empty = keep_empty},
                                         runtime);
                    });
                  })
      .def_static("of_schema",
                  [](const Table& table, const Schema& schema) {
                    Dataset data = AssignRoles(table, {}, {}, &schema);
                    data.schema = schema;
                    return data;
                  })
      .def_ro("features", &Dataset::features)
      .def_ro("schema", &Dataset::schema)
      .def_rw("labels", &Dataset::labels)
      .def_rw("label_type", &Dataset::label_type)
      .def_rw("groups", &Dataset::groups)
      .def_rw("domains", &Dataset::domains)
      .def(
          "set_weights",
          [](Dataset& data,
             const nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>& weights) {
            data.weights.assign(weights.data(), weights.data() + weights.size());
          });

  module.def("read_table",
             [](const std::filesystem::path& path, const ReadOptions& options, const Call& call) {
               const Table table = Run(
                   call, [&](const Runtime& runtime) { return ReadTable(path, options, runtime); });
               nb::list columns;
               for (const Column& column : table.columns()) columns.append(CellsOf(column));
               return std::pair(table.names(), columns);
             });
  module.def("inspect_table",
             [](const std::filesystem::path& path, const ReadOptions& options, const Call& call) {
               return Run(call, [&](const Runtime& runtime) {
                 TableReader reader(path, options, runtime);
                 const Table table = reader.ReadAll();
                 return Describe(table, reader.layout(), AssignRoles(table, {}, runtime).schema);
               });
             });
}

}  // namespace

void BindTables(nb::module_& module) {
  module.def("require_room", RequireRoom);
  BindColumns(module);
  BindDatasets(module);
}

}  // namespace poolwise::python
