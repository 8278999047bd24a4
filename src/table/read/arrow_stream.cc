#include "table/read/arrow_stream.h"

#include <fmt/chrono.h>

#include <cmath>
#include <cstdlib>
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
        return use(FromHalf(Cell<std::uint16_t>(row)));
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
    if (SecondsPerTick() > 0) return Date(row) + SecondsFraction(row);
    if (type_.starts_with("d:")) return DecimalSpelling(row);
    return WithNumber(row, [](auto value) { return fmt::format("{}", value); });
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

  // Returns zero for a type that is not a date or a time stamp.
  double SecondsPerTick() const {
    if (type_ == "tdD") return 86'400;
    if (type_ == "tdm" || type_.starts_with("tsm")) return 1e-3;
    if (type_.starts_with("tsu")) return 1e-6;
    if (type_.starts_with("tsn")) return 1e-9;
    return type_.starts_with("tss") ? 1 : 0;
  }

  // Whole seconds since 1970, and the ticks that are left over.
  std::pair<std::int64_t, std::int64_t> Time(std::int64_t row) const {
    if (type_ == "tdD") return {std::int64_t{86'400} * Cell<std::int32_t>(row), 0};
    const std::int64_t per_second = std::llround(1 / SecondsPerTick());
    const auto [seconds, ticks] = std::div(Cell<std::int64_t>(row), per_second);
    return ticks < 0 ? std::pair(seconds - 1, ticks + per_second) : std::pair(seconds, ticks);
  }

  std::string Date(std::int64_t row) const {
    const auto seconds = std::clamp<std::time_t>(Time(row).first, -60'000'000'000, 250'000'000'000);
    std::string text = fmt::format("{:%Y-%m-%d %H:%M:%S}", fmt::gmtime(seconds));
    if (text.ends_with(" 00:00:00")) text.resize(text.find(' '));
    return text;
  }

  // Returns the fraction of a second, which `Date` leaves out.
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
    const std::optional<ColumnType> type = cursor.Type();
    if (!type) return std::nullopt;
    const std::string_view format = schema_.children[index]->format;
    if (format == "g" && CanView<double>(index)) return View<double>(index);
    if (format == "f" && CanView<float>(index)) return View<float>(index);
    ColumnBuilder builder(Name(index), *type);
    builder.Reserve(array_->length);
    for (std::int64_t row = 0; row < array_->length; ++row)
      rows_.IsNull(row) ? builder.AddMissing() : cursor.AddTo(row, builder);
    return builder.Finish();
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

}  // namespace

BlockSource ArrowBlocks(ArrowArrayStream& stream, const std::string& source,
                        const ReadOptions& options, const Context& context) {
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

  return {[=, &options, &context, first = true]() mutable -> std::optional<Table> {
    const auto array = Owned<ArrowArray>();
    require(owned->get_next(owned.get(), array.get()));
    if (array->release == nullptr) return std::nullopt;
    const RecordBatch batch(*schema, array);
    std::vector<Column> columns;
    std::vector<std::int64_t> children;
    for (std::int64_t i = 0; i < schema->n_children; ++i) {
      if (std::optional<Column> column = batch.Import(i)) {
        columns.push_back(std::move(*column));
        children.push_back(i);
      } else if (first) {
        context.Notice(fmt::format("left out column {}, which holds neither numbers nor categories",
                                   Quoted(batch.Name(i))));
      }
    }
    first = false;
    Table table(std::move(columns), source);
    if (options.verbatim.empty()) return table;
    return table.WithVerbatim(Map(VerbatimColumns(table.names(), options, source),
                                  [&](std::size_t k) { return batch.Spell(children[k]); }));
  }};
}

Table ImportArrow(ArrowArrayStream& stream, const Runtime& runtime) {
  const Context context(runtime);
  const ReadOptions options;
  const auto blocks = ArrowBlocks(stream, "the data frame", options, context).next;
  const std::optional<Table> first = blocks();
  if (!first) Fail<DataError>("the data frame has no rows.");
  std::optional<Table> block = blocks();
  if (!block) return *first;  // A lone block keeps sharing the frame's memory.
  TableBuilder all;
  for (all.Append(*first); block; block = blocks()) all.Append(*block, context);
  return all.Finish();
}

}  // namespace poolwise
