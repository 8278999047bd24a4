#include "table/read/arrow_stream.h"

#include <Eigen/Core>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "base/fail.h"
#include "table/amounts.h"
#include "table/builder.h"
#include "table/calendar.h"
#include "table/cells.h"
#include "table/read/arrow_abi.h"
#include "table/vectors.h"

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
      const std::optional<ColumnType> type = Values().Type();
      return type == ColumnType::kNumber ? ColumnType::kCategory : type;
    }
    if (IsList()) {
      if (Elements().Type() != ColumnType::kNumber) return std::nullopt;
      return ColumnType::kVector;
    }
    if (IsText() || type_ == "b") return ColumnType::kCategory;
    if (SecondsPerTick() > 0) return IsDate() ? ColumnType::kDate : ColumnType::kTime;
    const bool plain = type_.size() == 1 && std::strchr("ncCsSiIlLefg", type_[0]) != nullptr;
    const bool decimal =
        type_.starts_with("d:") && (type_.ends_with(",128") || std::ranges::count(type_, ',') == 1);
    return plain || decimal ? std::optional(ColumnType::kNumber) : std::nullopt;
  }

  // Returns whether a double would lose digits of an integer, which must then be a code.
  bool IsLongInteger(std::int64_t row) const {
    return (type_ == "l" || type_ == "L") && !IsNull(row) && std::abs(Number(row)) >= 0x1p53;
  }
  // Lists of several lengths are no vectors.
  std::optional<std::int64_t> ListLength(std::int64_t row) const {
    if (!IsList() || IsNull(row) || ListStart(row + 1) == ListStart(row)) return std::nullopt;
    return ListStart(row + 1) - ListStart(row);
  }

  bool IsNull(std::int64_t row) const {
    return type_ == "n" || (array_.null_count != 0 && array_.buffers[0] != nullptr && !Bit(0, row));
  }

  template <typename T>
  const char* Address(std::int64_t row) const {
    return static_cast<const char*>(array_.buffers[1]) + (offset_ + row) * std::int64_t{sizeof(T)};
  }

  // Arrow recommends aligned buffers, but does not promise them.
  template <typename T>
  T Cell(std::int64_t row) const {
    T value;
    std::memcpy(&value, Address<T>(row), sizeof value);
    return value;
  }

  // Calls `use` with a number cell in its own type.
  template <typename Use>
  auto WithNumber(std::int64_t row, Use use) const {
    switch (type_[0]) {
      case 'c':
        return use(Cell<std::int8_t>(row));
      case 'C':
        return use(Cell<std::uint8_t>(row));
      case 's':
        return use(Cell<std::int16_t>(row));
      case 'S':
        return use(Cell<std::uint16_t>(row));
      case 'i':
        return use(Cell<std::int32_t>(row));
      case 'I':
        return use(Cell<std::uint32_t>(row));
      case 'l':
        return use(Cell<std::int64_t>(row));
      case 'L':
        return use(Cell<std::uint64_t>(row));
      case 'e':
        return use(
            static_cast<float>(Eigen::numext::bit_cast<Eigen::half>(Cell<std::uint16_t>(row))));
      case 'f':
        return use(Cell<float>(row));
      case 'g':
        return use(Cell<double>(row));
      default:
        return use(static_cast<double>(Cell<__int128_t>(row)) / std::pow(10, DecimalScale()));
    }
  }

  double Number(std::int64_t row) const {
    return WithNumber(row, [](auto value) { return static_cast<double>(value); });
  }

  // A cell as text, with every digit that it has. A null is empty.
  std::string Spelling(std::int64_t row) const {
    if (IsNull(row)) return "";
    if (schema_.dictionary != nullptr)
      return Values().Spelling(static_cast<std::int64_t>(Number(row)));
    if (IsText()) return std::string(Text(row));
    if (type_ == "b") return Bit(1, row) ? "true" : "false";
    if (IsList() || !Type()) return "";
    if (IsDate()) return FormatDate(static_cast<double>(Time(row).first)) + SecondsFraction(row);
    if (SecondsPerTick() > 0) return fmt::format("{}", Seconds(row));
    if (type_.starts_with("d:")) return DecimalSpelling(row);
    return WithNumber(row, [](auto value) { return fmt::format("{}", value); });
  }

  void AddTo(std::int64_t row, ColumnBuilder& builder) const {
    if (IsNull(row)) {
      builder.AddMissing();
    } else if (schema_.dictionary != nullptr) {
      Values().AddTo(static_cast<std::int64_t>(Number(row)), builder);
    } else if (builder.holds_numbers()) {
      builder.AddNumber(SecondsPerTick() > 0 ? Seconds(row) : Number(row));
    } else if (IsList()) {
      ListLength(row) ? AddVector(row, builder) : builder.AddMissing();
    } else if (IsText()) {
      const std::string_view text = Text(row);
      IsBlank(text) ? builder.AddMissing() : builder.AddLevel(text);
    } else {
      builder.AddLevel(Spelling(row));
    }
  }

 private:
  Cursor Values() const { return {*schema_.dictionary, *array_.dictionary, 0}; }
  bool IsText() const { return type_ == "u" || type_ == "U" || type_ == "vu"; }
  bool IsDate() const { return type_.starts_with("td") || type_.starts_with("ts"); }
  bool IsList() const { return type_ == "+l" || type_ == "+L" || type_.starts_with("+w:"); }
  Cursor Elements() const { return {*schema_.children[0], *array_.children[0], 0}; }

  std::int64_t ListStart(std::int64_t row) const {
    if (type_ == "+l") return Cell<std::int32_t>(row);
    if (type_ == "+L") return Cell<std::int64_t>(row);
    return (offset_ + row) * std::llround(ParseNumber(type_.substr(3)).value_or(0));
  }

  void AddVector(std::int64_t row, ColumnBuilder& builder) const {
    const Cursor elements = Elements();
    const std::int64_t first = ListStart(row);
    const std::int64_t length = *ListLength(row);
    VectorWriter writer;
    for (std::int64_t k = 0; k < length; ++k)
      writer.Add(k, elements.IsNull(first + k) ? std::nan("") : elements.Number(first + k));
    builder.AddLevel(writer.Finish(length));
  }

  bool Bit(int buffer, std::int64_t row) const {
    const auto bit = static_cast<std::uint64_t>(offset_ + row);
    return (static_cast<const std::uint8_t*>(array_.buffers[buffer])[bit / 8] >> (bit % 8) & 1U) !=
           0;
  }

  int DecimalScale() const {
    const std::string_view scale = type_.substr(type_.find(',') + 1);
    return static_cast<int>(ParseNumber(scale.substr(0, scale.find(','))).value_or(0));
  }

  std::string DecimalSpelling(std::int64_t row) const {
    const auto digits = Cell<__int128_t>(row);
    const int scale = DecimalScale();
    if (scale <= 0) return fmt::format("{}{}", digits, std::string(-scale, '0'));
    std::string text = fmt::format("{:0{}}", digits, scale + (digits < 0 ? 2 : 1));
    return text.insert(text.size() - scale, ".");
  }

  std::string_view Text(std::int64_t row) const {
    const auto between = [&](auto begin, auto end) {
      return std::string_view(static_cast<const char*>(array_.buffers[2]) + begin, end - begin);
    };
    if (type_ == "u") return between(Cell<std::int32_t>(row), Cell<std::int32_t>(row + 1));
    if (type_ == "U") return between(Cell<std::int64_t>(row), Cell<std::int64_t>(row + 1));
    // A view is a length, then up to twelve bytes, or else a prefix, a buffer and an offset.
    using View = std::array<std::int32_t, 4>;
    const auto view = Cell<View>(row);
    const char* first = view[0] <= 12
                            ? Address<View>(row) + sizeof view[0]
                            : static_cast<const char*>(array_.buffers[2 + view[2]]) + view[3];
    return {first, static_cast<std::size_t>(view[0])};
  }

  // Returns zero for a type that is not a date, a time stamp, a time of day or a duration.
  double SecondsPerTick() const {
    if (type_.size() < 3 || type_[0] != 't' || (type_[1] == 'i' && type_ != "tin")) return 0;
    constexpr std::array kSeconds = {kSecondsPerDay, 1.0, 1e-3, 1e-6, 1e-9, 0.0};
    return kSeconds[IndexOf(std::string_view("Dsmun"), type_[2])];
  }

  // Whole seconds since 1970, and the ticks that are left over.
  std::pair<std::int64_t, std::int64_t> Time(std::int64_t row) const {
    if (type_ == "tdD") return {std::int64_t{86'400} * Cell<std::int32_t>(row), 0};
    const std::int64_t per_second = std::llround(1 / SecondsPerTick());
    const auto [seconds, ticks] = std::div(
        type_ == "tts" || type_ == "ttm" ? Cell<std::int32_t>(row) : Cell<std::int64_t>(row),
        per_second);
    return ticks < 0 ? std::pair(seconds - 1, ticks + per_second) : std::pair(seconds, ticks);
  }

  double Seconds(std::int64_t row) const {
    if (type_ == "tin") {  // DuckDB gives durations in this form, and takes a month for 30 days.
      struct Interval {
        std::int32_t months;
        std::int32_t days;
        std::int64_t nanoseconds;
      };
      const auto [months, days, nanoseconds] = Cell<Interval>(row);
      return (30.0 * months + days) * kSecondsPerDay + static_cast<double>(nanoseconds) / 1e9;
    }
    const auto [seconds, ticks] = Time(row);
    return static_cast<double>(seconds) + static_cast<double>(ticks) * SecondsPerTick();
  }

  // Returns the fraction of a second, which `FormatDate` leaves out.
  std::string SecondsFraction(std::int64_t row) const {
    const auto [seconds, ticks] = Time(row);
    if (ticks == 0) return "";
    return fmt::format("{}.{:0{}}", seconds % 86'400 == 0 ? " 00:00:00" : "", ticks,
                       std::lround(-std::log10(SecondsPerTick())));
  }

  const ArrowSchema& schema_;
  const ArrowArray& array_;
  std::string_view type_;
  std::int64_t offset_;
};

// A record batch is a struct array, whose own nulls hide whatever its children hold in those rows.
class RecordBatch {
 public:
  RecordBatch(const ArrowSchema& schema, std::shared_ptr<ArrowArray> array)
      : schema_(schema), array_(std::move(array)), rows_(schema, *array_, 0) {}

  std::string Name(std::int64_t index) const {
    const char* name = schema_.children[index]->name;
    return name == nullptr || *name == '\0' ? Table::PositionName(index) : name;
  }

  std::optional<Column> Import(std::int64_t index) const {
    const Cursor cursor = CursorOf(index);
    std::optional<ColumnType> type = cursor.Type();
    if (!type) return std::nullopt;
    const std::string_view format = schema_.children[index]->format;
    if (format == "g" && CanView<double>(index)) return View<double>(index);
    if (format == "f" && CanView<float>(index)) return View<float>(index);
    std::optional<std::int64_t> length;
    for (std::int64_t row = 0; row < array_->length && Contains(std::string_view("lL+"), format[0]);
         ++row) {
      if (cursor.IsLongInteger(row) && type == ColumnType::kNumber) type = ColumnType::kCategory;
      if (!length) length = cursor.ListLength(row);
      if (cursor.ListLength(row) && cursor.ListLength(row) != length) return std::nullopt;
    }
    ColumnBuilder builder(Name(index), *type);
    builder.Reserve(array_->length);
    for (std::int64_t row = 0; row < array_->length; ++row)
      rows_.IsNull(row) ? builder.AddMissing() : cursor.AddTo(row, builder);
    const Column column = builder.Finish();
    return schema_.children[index]->dictionary == nullptr ? column
                                                          : column.WithFormat({.coded = true});
  }

  Column Spell(std::int64_t index) const {
    const Cursor cursor = CursorOf(index);
    return Column::Categories(Name(index), Map(Iota(array_->length), [&](std::int64_t row) {
                                return rows_.IsNull(row) ? "" : cursor.Spelling(row);
                              }));
  }

 private:
  Cursor CursorOf(std::int64_t index) const {
    return {*schema_.children[index], *array_->children[index], array_->offset};
  }

  template <typename T>
  bool CanView(std::int64_t index) const {
    return array_->length > 0 && array_->null_count == 0 &&
           array_->children[index]->null_count == 0 &&
           reinterpret_cast<std::uintptr_t>(CursorOf(index).Address<T>(0)) % alignof(T) == 0;
  }

  template <typename T>
  Column View(std::int64_t index) const {
    const auto* first = reinterpret_cast<const T*>(CursorOf(index).Address<T>(0));
    return Column::View(Name(index), std::shared_ptr<const T>(array_, first), array_->length, 1);
  }

  const ArrowSchema& schema_;
  std::shared_ptr<ArrowArray> array_;
  Cursor rows_;
};

Column Unreadable(std::string name, std::size_t rows) {
  return Column::Numbers(std::move(name), std::vector(rows, std::nan("")))
      .WithFormat(
          {.reason = "its cells are neither values nor vectors of one length", .unreadable = true});
}

}  // namespace

BlockSource ArrowBlocks(ArrowArrayStream& stream, const std::string& source,
                        const ReadOptions& options) {
  if (stream.release == nullptr) Fail<DataError>("{} has been read already.", source);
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

  return {[=, &options]() -> std::optional<Table> {
    const auto array = Owned<ArrowArray>();
    require(owned->get_next(owned.get(), array.get()));
    if (array->release == nullptr) return std::nullopt;
    const RecordBatch batch(*schema, array);
    std::vector<Column> columns;
    for (std::int64_t i = 0; i < schema->n_children; ++i) {
      if (std::optional<Column> column = batch.Import(i)) {
        columns.push_back(std::move(*column));
      } else {
        columns.push_back(Unreadable(batch.Name(i), array->length));
      }
    }
    Table table(std::move(columns), source);
    if (options.verbatim.empty() && !options.all_verbatim) return table;
    return table.WithVerbatim(
        Map(VerbatimColumns(table.names(), options, source),
            [&](std::size_t k) { return batch.Spell(static_cast<std::int64_t>(k)); }));
  }};
}

Table ImportArrow(ArrowArrayStream& stream, const Runtime& runtime) {
  const Context context(runtime);
  const ReadOptions options;
  const auto blocks = ArrowBlocks(stream, "the data frame", options).next;
  const std::optional<Table> first = blocks();
  if (!first) Fail<DataError>("the data frame has no rows.");
  std::optional<Table> block = blocks();
  if (!block) return *first;  // A lone block keeps sharing the frame's memory.
  TableBuilder all;
  for (all.Append(*first); block; block = blocks()) all.Append(*block, context);
  return all.Finish();
}

}  // namespace poolwise
