#include "poolwise/option.h"

#include <fast_float/fast_float.h>

#include <cmath>

#include "base/fail.h"
#include "base/sequence.h"

namespace poolwise {
namespace {

using Type = Option::Type;

// Counts pass through doubles, which hold whole numbers exactly up to here.
constexpr double kMaxCount = 0x1p53;

std::vector<std::string> SplitAt(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char letter : text) {
    letter == separator ? void(parts.emplace_back()) : parts.back().push_back(letter);
  }
  return parts;
}

std::optional<double> ToNumber(std::string_view text) {
  double number = 0;
  if (text.starts_with('+')) text.remove_prefix(1);
  const auto [stop, error] = fast_float::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && stop == text.data() + text.size() ? std::optional(number)
                                                                   : std::nullopt;
}

// Reads LEARNER.PARAMETER=V1,V2 and the like.
bool AddToGrids(const std::string& word, Grids& grids) {
  const std::size_t dot = word.find('.');
  const std::size_t equals = word.find('=');
  if (dot > equals || equals == std::string::npos) return false;
  std::vector<double>& values = grids[word.substr(0, dot)][word.substr(dot + 1, equals - dot - 1)];
  return std::ranges::all_of(SplitAt(word.substr(equals + 1), ','), [&](const std::string& text) {
    values.push_back(ToNumber(text).value_or(0));
    return ToNumber(text).has_value();
  });
}

// Reads CLASS=WEIGHT. The class itself may hold an equals sign.
bool AddToWeights(const std::string& word, ClassWeights& weights) {
  const std::size_t equals = word.rfind('=');
  const auto weight =
      equals == std::string::npos ? std::nullopt : ToNumber(word.substr(equals + 1));
  if (weight) weights[word.substr(0, equals)] = *weight;
  return weight.has_value();
}

std::string Show(const OptionValue& value) {
  if (const auto* number = std::get_if<double>(&value)) return fmt::format("{}", *number);
  if (const auto* text = std::get_if<std::string>(&value)) return Quoted(*text);
  if (const auto* on = std::get_if<bool>(&value)) return *on ? "true" : "false";
  return "of the wrong kind";
}

std::string Wanted(const Option& option) {
  const OptionSpec& spec = option.spec();
  switch (option.type()) {
    case Type::kSwitch:
      return "give " + Spelled("true or false", "True or False", "true or false");
    case Type::kChoice:
      return fmt::format("choose from {}", fmt::join(option.Choices(), ", "));
    case Type::kLetter:
      return "give one character";
    case Type::kText:
    case Type::kList:
      return "give text";
    case Type::kClassWeights:
      return "write it as in " + Spelled("fraud=10", "{'fraud': 10}", R"({{"fraud", 10}})");
    case Type::kGrids:
      return "write it as in " + Spelled("svm.C=1,10,100", "{'svm': {'C': [1, 10, 100]}}", "");
    case Type::kCount:
    case Type::kNumber:
      break;
  }
  const bool bounded = spec.max < kMaxCount;
  std::string range = fmt::format("{} {}", spec.above_min ? "above" : "from", spec.min);
  if (!bounded && !spec.above_min) range = fmt::format("of {} or more", spec.min);
  if (bounded) range += fmt::format(" {}to {}", spec.above_min ? "and up " : "", spec.max);
  if (!spec.zero.empty()) range += fmt::format(", or {}", spec.zero);
  return fmt::format("give a {}number {}", option.type() == Type::kCount ? "whole " : "", range);
}

}  // namespace

std::string Option::Flag() const {
  if (!spec_.flag.empty() || !spec_.off_flag.empty()) return std::string(spec_.flag);
  std::string flag = fmt::format("--{}", spec_.name);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

std::vector<std::string> Option::Choices() const {
  if (!spec_.choices.empty()) return SplitAt(spec_.choices, '|');
  return {enumerators_.begin(), enumerators_.end()};
}

std::string Option::Mention(std::string_view value) const {
  if (type_ == Type::kSwitch) {
    // A switch with two flags is named by the one that starts with "no", which is not the default.
    const bool on = spec_.off_flag.empty() || spec_.flag.starts_with("--no-");
    return Spelled(on ? Flag() : std::string(spec_.off_flag),
                   fmt::format("{}={}", spec_.name, on ? "True" : "False"),
                   fmt::format("`{} = {}`", field(), on));
  }
  if (value.empty()) return Spelled(Flag(), spec_.name, fmt::format("`{}`", field()));
  const bool plain =
      value.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string_view::npos;
  const std::string cpp = value == spec_.zero ? "0" : Quoted(value);
  return Spelled(fmt::format("{} {}", Flag(), plain ? std::string(value) : Quoted(value)),
                 fmt::format("{}={}", spec_.name, Quoted(value)),
                 fmt::format("`{} = {}`", field(), type_ == Type::kList ? "{" + cpp + "}" : cpp));
}

OptionValue Option::Get() const {
  const std::optional<double> number = Number();
  if (!number) return read_(address_);
  if (type_ == Type::kSwitch) return *number != 0;
  if (type_ == Type::kLetter) return std::string(1, static_cast<char>(*number));
  if (type_ == Type::kChoice) return Choices().at(static_cast<std::size_t>(*number));
  return *number;
}

std::optional<double> Option::Number() const {
  const OptionValue value = read_(address_);
  const auto* number = std::get_if<double>(&value);
  return number == nullptr ? std::nullopt : std::optional(*number);
}

bool Option::Allows(double number) const {
  const bool whole = number == std::floor(number) && number <= kMaxCount;
  if (type_ == Type::kSwitch) return number == 0 || number == 1;
  if (type_ == Type::kChoice)
    return whole && number >= 0 && number < static_cast<double>(Choices().size());
  return (spec_.above_min ? number > spec_.min : number >= spec_.min) && number <= spec_.max &&
         (whole || type_ == Type::kNumber);
}

bool Option::SetNumber(double number) const {
  if (Allows(number)) write_(address_, number);
  return Allows(number);
}

// A choice may be written in any case, and with underscores for its dashes.
OptionValue Option::Choose(const OptionValue& value) const {
  const auto* given = std::get_if<std::string>(&value);
  const auto plain = [](std::string name) {
    std::ranges::transform(name, name.begin(), [](unsigned char letter) {
      return static_cast<char>(letter == '_' ? '-' : std::tolower(letter));
    });
    return name;
  };
  const std::vector<std::string> choices = Choices();
  const std::size_t index = IndexOf(Map(choices, plain), plain(given == nullptr ? "" : *given));
  if (index == choices.size()) Refuse(value);
  if (std::holds_alternative<std::string>(read_(address_))) return choices[index];
  return static_cast<double>(index);
}

void Option::Set(const OptionValue& value) const {
  const auto* text = std::get_if<std::string>(&value);
  const auto* on = std::get_if<bool>(&value);
  const auto* number = std::get_if<double>(&value);
  OptionValue stored = value;
  if (type_ == Type::kChoice) {
    stored = Choose(value);
  } else if (type_ == Type::kLetter) {
    if (text == nullptr) Refuse(value);
    const std::string letter = *text == "tab" || *text == "\\t" ? "\t"
                               : *text == "space"               ? " "
                                                                : *text;
    if (letter.size() != 1) Refuse(value);
    stored = static_cast<double>(letter.front());
  } else if (type_ == Type::kSwitch && on != nullptr) {
    stored = *on ? 1.0 : 0.0;
  } else if (text != nullptr && !spec_.zero.empty() && *text == spec_.zero) {
    stored = 0.0;
  } else if (type_ == Type::kSwitch || type_ == Type::kCount || type_ == Type::kNumber) {
    if (number == nullptr || !Allows(*number)) Refuse(value);
  } else if (type_ == Type::kList && text != nullptr) {
    stored = std::vector{*text};
  } else if (value.index() != read_(address_).index()) {
    Refuse(value);
  }
  write_(address_, stored);
}

void Option::SetFromWords(std::span<const std::string> words) const {
  Grids grids;
  ClassWeights weights;
  for (const std::string& word : words) {
    if (type_ == Type::kGrids && !AddToGrids(word, grids)) Refuse(word);
    if (type_ == Type::kClassWeights && !AddToWeights(word, weights)) Refuse(word);
  }
  const bool numeric = type_ == Type::kCount || type_ == Type::kNumber;
  if (type_ == Type::kGrids) {
    Set(grids);
  } else if (type_ == Type::kClassWeights) {
    Set(weights);
  } else if (type_ == Type::kList) {
    Set(std::vector(words.begin(), words.end()));
  } else if (const std::optional<double> number = ToNumber(words.back()); numeric && number) {
    Set(*number);
  } else {
    Set(words.back());
  }
}

void Option::Check() const {
  const OptionValue value = read_(address_);
  if (type_ == Type::kChoice && std::holds_alternative<std::string>(value) &&
      !Contains(Choices(), std::get<std::string>(value))) {
    Refuse(value);
  }
  const auto* number = std::get_if<double>(&value);
  if (number == nullptr || (type_ != Type::kCount && type_ != Type::kNumber)) return;
  // A caller in C++ may say "no limit" with the largest count that there is.
  const double checked = type_ == Type::kCount ? std::min(*number, kMaxCount) : *number;
  if (!Allows(checked) && (*number != 0 || spec_.zero.empty())) Refuse(value);
}

void Option::Refuse(const OptionValue& value) const {
  Fail<OptionError>("{} is {}; {}", type_ == Type::kSwitch ? std::string(spec_.name) : Mention(""),
                    Show(value), Wanted(*this));
}

void SetOption(std::span<const Option> options, std::string_view name, const OptionValue& value) {
  const auto name_of = [](const Option& option) { return option.spec().name; };
  const auto option = std::ranges::find(options, name, name_of);
  if (option == options.end()) {
    Fail<OptionError>("there is no option {}; choose from {}", Quoted(name),
                      fmt::join(Map(options, name_of), ", "));
  }
  option->Set(value);
}

}  // namespace poolwise
