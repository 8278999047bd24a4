#include <nanobind/stl/string_view.h>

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
  std::vector<std::string_view> words;
  std::vector<std::size_t> places;
  places.reserve(cells.size());
  // The cells of a category are mostly a few objects, each of which need be read only once.
  std::array<std::pair<PyObject*, std::size_t>, 256> recent{};
  bool has_number = false;
  bool has_word = false;
  for (const nb::handle cell : cells) {
    auto& [object, place] =
        recent[reinterpret_cast<std::uintptr_t>(cell.ptr()) / 16 % recent.size()];
    if (std::exchange(object, cell.ptr()) != cell.ptr()) {
      const bool word = PyUnicode_CheckExact(cell.ptr());
      const bool whole = PyLong_CheckExact(cell.ptr());
      double number = std::nan("");
      const bool read =
          whole || PyFloat_Check(cell.ptr()) ? nb::try_cast(cell, number) : word || cell.is_none();
      if (!read || (whole && std::abs(number) >= 0x1p53)) return std::nullopt;
      const auto text = word ? nb::cast<std::string_view>(cell) : "";
      place = words.size();
      words.push_back(text == "?" ? "" : text);
      numbers.push_back(number);
      has_number = has_number || !std::isnan(number);
      has_word = has_word || !words.back().empty();
    }
    places.push_back(place);
  }
  if (has_number && has_word) return std::nullopt;
  return (has_word ? Column::Categories(name, words) : Column::Numbers(name, std::move(numbers)))
      .Take(places);
}

template <typename T>
std::span<const T> SpanOf(const Vector<T>& vector) {
  return {vector.data(), vector.size()};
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
  if (column.holds_numbers()) {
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
      .def("targets", AsTargets)
      .def_static(
          "categories",
          [](std::string name, const Vector<std::int32_t>& codes, std::vector<std::string> levels) {
            return Column::Categories(std::move(name), {codes.data(), codes.data() + codes.size()},
                                      std::move(levels));
          })
      .def_static("vectors",
                  [](std::string name, const Vector<double>& values, std::size_t dimension) {
                    return Column::Vectors(std::move(name), SpanOf(values), dimension);
                  })
      .def_static("sparse",
                  [](std::size_t columns, const Vector<std::int64_t>& starts,
                     const Vector<std::int32_t>& indices, const Vector<double>& values) {
                    return Column::Vectors(
                        Table::PositionName(0),
                        {columns, SpanOf(starts), SpanOf(indices), SpanOf(values)});
                  })
      .def_static("of_list", ColumnOfList)
      .def("retyped", &Column::Retyped)
      .def("coded", [](const Column& column) { return column.WithFormat({.coded = true}); })
      .def("unreadable",
           [](const Column& column, std::string reason) {
             return column.WithFormat({.reason = std::move(reason), .unreadable = true});
           })
      .def("known_labels",
           [](const Column& column, const std::vector<std::string>& classes, const Call& call) {
             return Run(call, [&](const Runtime& runtime) {
               return KnownLabels(column, classes, runtime);
             });
           })
      .def("cells", CellsOf);

  nb::class_<Table>(module, "Table")
      .def("settled",
           [](const Table& table, ReadOptions options, std::vector<std::string> skip,
              const Call& call) {
             options.skip = std::move(skip);
             return Run(call, [&](const Runtime& runtime) {
               return SettleTypes(table, options, runtime);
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
           [](const Table& table, const std::vector<std::string>& names, bool named) {
             std::vector<Column> columns;
             for (const Column& column : table.columns())
               columns.push_back(column.Renamed(names.at(columns.size())));
             return Table(std::move(columns), "the data frame", named);
           })
      .def_prop_ro("first_column", [](const Table& table) { return table.columns().front(); })
      .def_prop_ro("rows", &Table::rows)
      .def_prop_ro("width",
                   [](const Table& table) {
                     return !table.named() && table.columns().size() == 1
                                ? WidthOf(Dataset(table).schema)
                                : table.columns().size();
                   })
      .def_prop_ro("named", &Table::named)
      .def_prop_ro("names", &Table::names);
}

void BindFiles(nb::module_& module) {
  module.def(
      "read_table", [](const std::filesystem::path& path, ReadOptions options, const Call& call) {
        options.plain_types = true;
        const Table table =
            Run(call, [&](const Runtime& runtime) { return ReadTable(path, options, runtime); });
        nb::list columns;
        for (const Column& column : table.columns()) {
          if (column.type() == ColumnType::kVector)
            throw OptionError("read_table cannot give vectors; pass the column on as text");
          columns.append(nb::make_tuple(column.type(), CellsOf(column)));
        }
        return std::pair(table.names(), columns);
      });
  module.def("inspect_table",
             [](const std::filesystem::path& path, const ReadOptions& options, const Call& call) {
               return Run(call, [&](const Runtime& runtime) {
                 TableReader reader(path, options, runtime);
                 const Table table = reader.ReadAll();
                 return Describe(table, reader.layout(),
                                 AssignRoles(table, WithTypedColumns({}, options), runtime));
               });
             });
}

}  // namespace

void BindTables(nb::module_& module) {
  BindColumns(module);
  BindDatasets(module);
  BindFiles(module);
}

}  // namespace poolwise::python
