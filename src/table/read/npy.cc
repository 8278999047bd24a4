// NumPy's array file: a Python dictionary that describes the array, then its bytes.
#include <Eigen/Core>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <map>

#include "base/fail.h"
#include "base/sequence.h"
#include "table/cells.h"
#include "table/limits.h"
#include "table/read/format.h"

namespace poolwise {
namespace {

template <typename T>
double Load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return static_cast<double>(value);
}

template <typename T>
std::string Spell(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return std::isnan(value) ? "" : fmt::format("{}", value);
}

double LoadHalf(const char* bytes) {
  return Eigen::numext::bit_cast<Eigen::half>(
      static_cast<std::uint16_t>(Load<std::uint16_t>(bytes)));
}
std::string SpellHalf(const char* bytes) {
  return std::isnan(LoadHalf(bytes)) ? "" : fmt::format("{}", LoadHalf(bytes));
}

struct CellType {
  double (*load)(const char*);
  std::string (*spell)(const char*);
};
template <typename T>
constexpr CellType kCellsOf{Load<T>, Spell<T>};

struct Header {
  CellType type;
  std::size_t cell_bytes = 0;
  std::size_t rows = 0;
  std::size_t columns = 1;
  bool by_column = false;
  bool big_endian = false;
};

// What lies between `open` and `close` after `key`.
std::string_view Between(std::string_view text, std::string_view key, char open, char close) {
  const std::size_t at = text.find(key);
  const std::size_t begin = at == std::string_view::npos ? at : text.find(open, at + key.size());
  if (begin == std::string_view::npos) return {};
  text.remove_prefix(begin + 1);
  return text.substr(0, text.find(close));
}

void Require(Input& input, std::size_t bytes) {
  input.Fill(bytes);
  if (input.held().size() < bytes) Fail<DataError>("{} is cut short.", input.name());
}

Header ReadHeader(Input& input) {
  Require(input, 12);
  const bool first_version = input.held()[6] == 1;
  const std::size_t start = first_version ? 10 : 12;
  const auto size = static_cast<std::size_t>(first_version ? Load<std::uint16_t>(&input.held()[8])
                                                           : Load<std::uint32_t>(&input.held()[8]));
  if (size > kHeadBytes) Fail<DataError>("{} has no usable .npy header.", input.name());
  Require(input, start + size);
  const std::string_view text = input.held().substr(start, size);
  input.Consume(start + size);

  static const std::map<std::string_view, CellType> loaders = {
      {"<f8", kCellsOf<double>},        {"<f4", kCellsOf<float>},
      {"<i8", kCellsOf<std::int64_t>},  {"<i4", kCellsOf<std::int32_t>},
      {"<i2", kCellsOf<std::int16_t>},  {"|i1", kCellsOf<std::int8_t>},
      {"<u8", kCellsOf<std::uint64_t>}, {"<u4", kCellsOf<std::uint32_t>},
      {"<u2", kCellsOf<std::uint16_t>}, {"|u1", kCellsOf<std::uint8_t>},
      {"|b1", kCellsOf<std::uint8_t>},  {"<f2", {LoadHalf, SpellHalf}}};
  std::string type(Between(text, "'descr'", '\'', '\''));
  const bool big_endian = type.starts_with('>');
  if (big_endian) type.front() = '<';
  if (!loaders.contains(type)) {
    Fail<DataError>("{} holds {} values. Save it as numbers, with array.astype(float).",
                    input.name(), Quoted(type));
  }
  Header header{loaders.at(type), static_cast<std::size_t>(type.back() - '0')};
  header.big_endian = big_endian;
  header.by_column = Trim(Between(text, "'fortran_order'", ':', ',')) == "True";
  Cells shape;
  SplitCells(Between(text, "'shape'", '(', ')'), {}, shape);
  const auto parse = [](std::string_view cell, std::size_t& size) {
    return std::from_chars(cell.data(), cell.data() + cell.size(), size).ec == std::errc();
  };
  if (shape.Filled() > 2 || !parse(shape.views[0], header.rows) ||
      (shape.Filled() == 2 && !parse(shape.views[1], header.columns)) || header.columns == 0 ||
      header.columns > limits::kColumns ||
      (header.by_column && header.rows > limits::kCells / header.columns)) {
    Fail<DataError>("{} must hold rows of 1 to {} columns; its shape is ({}).", input.name(),
                    limits::kColumns, Between(text, "'shape'", '(', ')'));
  }
  return header;
}

}  // namespace

BlockSource NpyBlocks(Input& input, const ReadOptions& options) {
  const Header whole = ReadHeader(input);
  const Indices verbatim =
      VerbatimColumns(Map(Iota(whole.columns), Table::PositionName), options, input.name());
  const auto next = [&input, verbatim, header = whole]() mutable -> std::optional<Table> {
    constexpr std::size_t kBlockCells = 1U << 19U;
    const std::size_t rows = header.by_column
                                 ? header.rows
                                 : std::min(header.rows, DivideUp(kBlockCells, header.columns));
    if (rows == 0) return std::nullopt;
    header.rows -= rows;
    const std::size_t bytes = rows * header.columns * header.cell_bytes;
    Require(input, bytes);
    std::string swapped(header.big_endian ? input.held().substr(0, bytes) : "");
    for (std::size_t at = 0; at < swapped.size(); at += header.cell_bytes)
      std::ranges::reverse(std::span(swapped).subspan(at, header.cell_bytes));
    const char* first = header.big_endian ? swapped.data() : input.held().data();
    input.Consume(bytes);
    const auto cell = [&](std::size_t row, std::size_t column) {
      return first + (header.by_column ? column * rows + row : row * header.columns + column) *
                         header.cell_bytes;
    };
    const auto load = [&](std::size_t column) {
      std::vector<double> values(rows);
      for (std::size_t row = 0; row < rows; ++row)
        values[row] = header.type.load(cell(row, column));
      return Column::Numbers(Table::PositionName(column), std::move(values));
    };
    const auto spell = [&](std::size_t column) {
      return Column::Categories(Table::PositionName(column), Map(Iota(rows), [&](std::size_t row) {
                                  return header.type.spell(cell(row, column));
                                }));
    };
    return Table(Map(Iota(header.columns), load), input.name(), false)
        .WithVerbatim(Map(verbatim, spell));
  };
  return {next, [&input, whole] { RequireRoom(whole.rows, whole.columns, input.name()); }};
}

}  // namespace poolwise
