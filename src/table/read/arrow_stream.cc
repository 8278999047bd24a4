#include "table/read/arrow_stream.h"

#include <fmt/chrono.h>

#include <cmath>
#include <cstring>
#include <ctime>

#include "base/fail.h"
#include "table/builder.h"
#include "table/read/arrow_abi.h"

namespace poolwise {
namespace {

// Holds one of Arrow's structures and releases it.
template <typename T>
std::shared_ptr<T> Owned(T value = {}) {
  return {new T(value), [](T* owned) {  // NOLINT(cppcoreguidelines-owning-memory)
            if (owned->release != nullptr) owned->release(owned);
            delete owned;  // NOLINT(cppcoreguidelines-owning-memory)
          }};
}

// One array and its type. Rows count from the start of the parent batch.
class Cursor {
 public:
  Cursor(const ArrowSchema& schema, const ArrowArray& array, std::int64_t parent_offset)
      : schema_(schema),
        array_(array),
        type_(schema.format),
        offset_(array.offset + parent_offset) {}

  std::optional<ColumnType> Type() const {
    if (schema_.dictionary != nullptr) {
      return Values().Type() ? std::optional(ColumnType::kCategory) : std::nullopt;
    }
    if (IsText() || type_ == "b" || SecondsPerTick() > 0) return ColumnType::kCategory;
    const bool plain = type_.size() == 1 && std::strchr("ncCsSiIlLefg", type_[0]) != nullptr;
    const bool decimal =
        type_.starts_with("d:") && (type_.ends_with(",128") || std::ranges::count(type_, ',') == 1);
    return plain || decimal ? std::optional(ColumnType::kNumber) : std::nullopt;
  }

  bool IsNull(std::int64_t row) const {
    return type_ == "n" || (array_.null_count != 0 && array_.buffers[0] != nullptr && !Bit(0, row));
  }

  template <typename T>
  const T* Cells(std::int64_t row) const {
    return static_cast<const T*>(array_.buffers[1]) + offset_ + row;
  }

  double Number(std::int64_t row) const {
    switch (type_[0]) {
      case 'c':
        return *Cells<std::int8_t>(row);
      case 'C':
        return *Cells<std::uint8_t>(row);
      case 's':
        return *Cells<std::int16_t>(row);
      case 'S':
        return *Cells<std::uint16_t>(row);
      case 'i':
        return *Cells<std::int32_t>(row);
      case 'I':
        return *Cells<std::uint32_t>(row);
      case 'l':
        return static_cast<double>(*Cells<std::int64_t>(row));
      case 'L':
        return static_cast<double>(*Cells<std::uint64_t>(row));
      case 'e':
        return FromHalf(*Cells<std::uint16_t>(row));
      case 'f':
        return *Cells<float>(row);
      case 'g':
        return *Cells<double>(row);
      default:
        return Decimal(row);
    }
  }

  void AddTo(std::int64_t row, ColumnBuilder& builder) const {
    if (IsNull(row)) {
      builder.AddMissing();
    } else if (schema_.dictionary != nullptr) {
      Values().AddTo(static_cast<std::int64_t>(Number(row)), builder);
    } else if (builder.type() == ColumnType::kNumber) {
      builder.AddNumber(Number(row));
    } else if (IsText()) {
      const std::string_view text = Text(row);
      IsBlank(text) ? builder.AddMissing() : builder.AddLevel(text);
    } else if (type_ == "b") {
      builder.AddLevel(Bit(1, row) ? "true" : "false");
    } else {
      builder.AddLevel(SecondsPerTick() > 0 ? Date(row) : fmt::format("{}", Number(row)));
    }
  }

 private:
  Cursor Values() const { return {*schema_.dictionary, *array_.dictionary, 0}; }
  bool IsText() const { return type_ == "u" || type_ == "U" || type_ == "vu"; }

  bool Bit(int buffer, std::int64_t row) const {
    const auto bit = static_cast<std::uint64_t>(offset_ + row);
    return (static_cast<const std::uint8_t*>(array_.buffers[buffer])[bit / 8] >> (bit % 8) & 1U) !=
           0;
  }

  static double FromHalf(unsigned bits) {
    const int exponent = static_cast<int>(bits >> 10U & 31U);
    const unsigned fraction = bits & 1023U;
    double size =
        exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
    if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
    return bits >> 15U != 0 ? -size : size;
  }

  double Decimal(std::int64_t row) const {
    __int128_t digits = 0;
    std::memcpy(&digits, Cells<std::array<char, sizeof digits>>(row), sizeof digits);
    const std::string_view scale = type_.substr(type_.find(',') + 1);
    return static_cast<double>(digits) /
           std::pow(10, ParseNumber(scale.substr(0, scale.find(','))).value_or(0));
  }

  std::string_view Text(std::int64_t row) const {
    const auto between = [&](const auto* offsets) {
      return std::string_view(static_cast<const char*>(array_.buffers[2]) + offsets[0],
                              offsets[1] - offsets[0]);
    };
    if (type_ == "u") return between(Cells<std::int32_t>(row));
    if (type_ == "U") return between(Cells<std::int64_t>(row));
    // A view is a length, then up to twelve bytes, or else a prefix, a buffer and an offset.
    const auto& view = *Cells<std::array<std::int32_t, 4>>(row);
    const char* first = view[0] <= 12
                            ? reinterpret_cast<const char*>(&view[1])
                            : static_cast<const char*>(array_.buffers[2 + view[2]]) + view[3];
    return {first, static_cast<std::size_t>(view[0])};
  }

  // Zero for a type that is not a date or a time stamp.
  double SecondsPerTick() const {
    if (type_ == "tdD") return 86'400;
    if (type_ == "tdm" || type_.starts_with("tsm")) return 1e-3;
    if (type_.starts_with("tsu")) return 1e-6;
    if (type_.starts_with("tsn")) return 1e-9;
    return type_.starts_with("tss") ? 1 : 0;
  }

  std::string Date(std::int64_t row) const {
    const auto ticks =
        static_cast<double>(type_ == "tdD" ? *Cells<std::int32_t>(row) : *Cells<std::int64_t>(row));
    const double seconds = std::clamp(std::floor(ticks * SecondsPerTick() + 1e-5), -6e10, 2.5e11);
    std::string text =
        fmt::format("{:%Y-%m-%d %H:%M:%S}", fmt::gmtime(static_cast<std::time_t>(seconds)));
    if (text.ends_with(" 00:00:00")) text.resize(text.find(' '));
    return text;
  }

  const ArrowSchema& schema_;
  const ArrowArray& array_;
  std::string_view type_;
  std::int64_t offset_;
};

std::optional<Column> ImportColumn(const ArrowSchema& schema,
                                   const std::shared_ptr<ArrowArray>& batch, std::int64_t index) {
  const ArrowArray& array = *batch->children[index];
  const Cursor cursor(schema, array, batch->offset);
  const std::optional<ColumnType> type = cursor.Type();
  if (!type) return std::nullopt;
  std::string name = schema.name == nullptr ? "" : schema.name;
  if (name.empty()) name = Table::PositionName(index);
  const auto rows = static_cast<std::size_t>(batch->length);
  const std::string_view format = schema.format;
  if (array.null_count == 0 && format == "g") {
    return Column::View(name, std::shared_ptr<const double>(batch, cursor.Cells<double>(0)), rows,
                        1);
  }
  if (array.null_count == 0 && format == "f") {
    return Column::View(name, std::shared_ptr<const float>(batch, cursor.Cells<float>(0)), rows, 1);
  }
  ColumnBuilder builder(name, *type);
  builder.Reserve(rows);
  for (std::int64_t row = 0; row < batch->length; ++row) cursor.AddTo(row, builder);
  return builder.Finish();
}

}  // namespace

BlockSource ArrowBlocks(ArrowArrayStream& stream, const std::string& source,
                        const Context& context) {
  const auto owned = Owned(stream);
  stream.release = nullptr;
  const auto require = [owned, source](int status) {
    if (status == 0) return;
    const char* reason = owned->get_last_error(owned.get());
    Fail<DataError>("cannot read {}: {}", source, reason == nullptr ? "no reason given" : reason);
  };
  const auto schema = Owned<ArrowSchema>();
  require(owned->get_schema(owned.get(), schema.get()));
  if (std::string_view(schema->format) != "+s") Fail<DataError>("{} is not a table.", source);

  return [=, &context, first = true]() mutable -> std::optional<Table> {
    const auto batch = Owned<ArrowArray>();
    require(owned->get_next(owned.get(), batch.get()));
    if (batch->release == nullptr) return std::nullopt;
    std::vector<Column> columns;
    for (std::int64_t i = 0; i < schema->n_children; ++i) {
      const ArrowSchema& field = *schema->children[i];
      if (std::optional<Column> column = ImportColumn(field, batch, i)) {
        columns.push_back(std::move(*column));
      } else if (first) {
        context.Notice(fmt::format("left out column {}, which holds neither numbers nor categories",
                                   Quoted(field.name == nullptr ? "" : field.name)));
      }
    }
    first = false;
    return Table(std::move(columns), source);
  };
}

Table ImportArrow(ArrowArrayStream& stream, const Runtime& runtime) {
  const Context context(runtime);
  const BlockSource blocks = ArrowBlocks(stream, "the data frame", context);
  const std::optional<Table> first = blocks();
  if (!first) Fail<DataError>("the data frame has no rows.");
  std::optional<Table> block = blocks();
  if (!block) return *first;  // which shares the frame's memory
  TableBuilder all;
  for (all.Append(*first); block; block = blocks()) all.Append(*block, context);
  return all.Finish();
}

}  // namespace poolwise
