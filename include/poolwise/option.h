// Options can be set by name. Each struct of options has a method `Declare`, which lists its fields
// with their names, limits and help. The command line's flags, Python's keywords and docstrings,
// the checks on limits and the names in messages all come from that list. The defaults come from
// the struct.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "poolwise/error.h"
#include "poolwise/names.h"

namespace poolwise {

// A grid lists the values to try for each of a learner's parameters.
using Grid = std::map<std::string, std::vector<double>>;
using Grids = std::map<std::string, Grid>;
using ClassWeights = std::map<std::string, double>;

// The first alternative means unset. A choice is given by its name.
using OptionValue = std::variant<std::monostate, bool, double, std::string,
                                 std::vector<std::string>, ClassWeights, Grids>;

struct OptionSpec {
  enum class Reach : std::uint8_t { kEverywhere, kCommandLine, kPython, kCppOnly };

  std::string_view name;  // This is the keyword in Python.
  // The help is in whole sentences. For a switch, it says what turning the switch on does.
  std::string_view help;
  std::string_view field;     // This is the name in C++, if that differs.
  std::string_view flag;      // It is needed only if the flag is not the name with dashes.
  std::string_view off_flag;  // This flag turns a switch off. Only `flag` can then turn it on.
  std::string_view value;     // The help uses this word for the value.
  std::string_view choices;   // It lists the choices as "a|b", if they are not an enum's own.
  std::string_view zero;      // This word stands for a count of zero.
  double min = 0;
  double max = std::numeric_limits<double>::max();
  bool above_min = false;  // The minimum itself is too small.
  bool repeated = false;   // The flag takes one item each time, and not a list with commas.
  bool fixed = false;      // A pool's first add fixes it.
  Reach reach = Reach::kEverywhere;
};

// Refers to one field of one struct of options, which must outlive it.
class Option {
 public:
  enum class Type : std::uint8_t {
    kSwitch,
    kCount,
    kNumber,
    kChoice,
    kLetter,
    kText,
    kList,
    kClassWeights,
    kGrids,
  };

  template <typename Field>
  Option(Field& field, const OptionSpec& spec)
      : spec_(spec), address_(&field), read_(Read<Field>), write_(Write<Field>) {
    using Plain = Unwrapped<Field>::Type;
    type_ = spec.choices.empty() ? TypeOf<Plain>() : Type::kChoice;
    if constexpr (std::is_enum_v<Plain>) enumerators_ = NamesOf<Plain>();
  }

  const OptionSpec& spec() const { return spec_; }
  Type type() const { return type_; }
  std::string_view field() const { return spec_.field.empty() ? spec_.name : spec_.field; }
  bool Is(const void* field) const { return field == address_; }
  // It is empty for a switch that the command line can only turn off.
  std::string Flag() const;
  std::vector<std::string> Choices() const;
  // Names the option for a message, with `value` if one is given, in a form that `Render` can
  // spell.
  std::string Mention(std::string_view value) const;

  OptionValue Get() const;
  // These three throw OptionError on a value of the wrong kind, or one outside the limits.
  void Set(const OptionValue& value) const;
  void SetFromWords(std::span<const std::string> words) const;
  void Check() const;

  // These two convert a switch, a number or an enum to and from the number that files store.
  // `SetNumber` returns false if the number is invalid.
  std::optional<double> Number() const;
  bool SetNumber(double number) const;

 private:
  template <typename T>
  struct Unwrapped {
    using Type = T;
  };
  template <typename T>
  struct Unwrapped<std::optional<T>> {
    using Type = T;
  };
  template <typename T>
  static constexpr bool kIsNumber = std::is_arithmetic_v<T> || std::is_enum_v<T>;

  template <typename T>
  static constexpr Type TypeOf() {
    if (std::is_same_v<T, bool>) return Type::kSwitch;
    if (std::is_same_v<T, char>) return Type::kLetter;
    if (std::is_enum_v<T>) return Type::kChoice;
    if (std::is_arithmetic_v<T>) return std::is_integral_v<T> ? Type::kCount : Type::kNumber;
    if (std::is_same_v<T, std::string>) return Type::kText;
    if (std::is_same_v<T, ClassWeights>) return Type::kClassWeights;
    return std::is_same_v<T, Grids> ? Type::kGrids : Type::kList;
  }

  // These two pass every kind of number as a double.
  template <typename Field>
  static OptionValue Read(const void* address) {
    const Field& field = *static_cast<const Field*>(address);
    if constexpr (!std::is_same_v<Field, typename Unwrapped<Field>::Type>) {
      return field ? Read<typename Field::value_type>(&*field) : OptionValue();
    } else if constexpr (kIsNumber<Field>) {
      return static_cast<double>(field);
    } else {
      return field;
    }
  }
  template <typename Field>
  static void Write(void* address, const OptionValue& value) {
    using Plain = Unwrapped<Field>::Type;
    Field& field = *static_cast<Field*>(address);
    if constexpr (std::is_enum_v<Plain>) {
      field = static_cast<Plain>(static_cast<int>(std::get<double>(value)));
    } else if constexpr (kIsNumber<Plain>) {
      field = static_cast<Plain>(std::get<double>(value));
    } else {
      field = std::get<Plain>(value);
    }
  }

  bool Allows(double number) const;
  OptionValue Choose(const OptionValue& value) const;
  [[noreturn]] void Refuse(const OptionValue& value) const;

  OptionSpec spec_;
  void* address_;
  OptionValue (*read_)(const void*);
  void (*write_)(void*, const OptionValue&);
  Type type_ = Type::kText;
  std::span<const char* const> enumerators_;
};

// Sets an option by its name in Python, as in `SetOption(options, "trees", 50.0)`.
void SetOption(std::span<const Option> options, std::string_view name, const OptionValue& value);

template <typename Options>
  requires requires(Options options) { options.Declare(); }
void SetOption(Options& options, std::string_view name, const OptionValue& value) {
  SetOption(options.Declare(), name, value);
}

// Throws OptionError if an option is outside its declared limits.
template <typename Options>
void CheckLimits(Options options) {
  for (const Option& option : options.Declare()) option.Check();
}

// Names a field of a struct of options for a message, as `Option::Mention` does.
template <typename Options, typename Field>
std::string Mention(Field Options::* field, std::string_view value = {}) {
  Options options;
  for (const Option& option : options.Declare()) {
    if (option.Is(&(options.*field))) return option.Mention(value);
  }
  throw std::logic_error("a message names a field that is not a declared option");
}

}  // namespace poolwise
