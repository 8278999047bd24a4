// The groups of flags that several commands share.
#pragma once

#include <CLI/CLI.hpp>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "arguments.h"
#include "poolwise/error.h"
#include "poolwise/names.h"

namespace poolwise::cli {

// Adds flags to one command. Presets apply first, wherever they stand, and flags then override
// them.
class Flags {
 public:
  Flags(CLI::App& app, Arguments& arguments) : app_(&app), arguments_(&arguments) {}

  Flags& Path(const std::string& name, std::string& target, const std::string& help,
              bool required = true) {
    app_->add_option(name, target, help)->required(required)->type_name("");
    return *this;
  }
  Flags& Paths(const std::string& name, const std::string& help) {
    app_->add_option(name, arguments_->others, help)->required()->type_name("");
    return *this;
  }
  Flags& Switch(const std::string& name, bool& target, const std::string& help, bool value = true) {
    return Switch(name, [&target, value] { target = value; }, help);
  }
  Flags& Switch(const std::string& name, const std::function<void()>& action,
                const std::string& help) {
    app_->add_flag_callback(name, action, help)->group(group_);
    return *this;
  }
  // `name` is the flag, a blank, and what its value is called.
  template <typename T>
  Flags& Value(const std::string& name, const std::function<void(const T&)>& action,
               const std::string& help) {
    CLI::Option* option =
        app_->add_option_function<T>(name.substr(0, name.find(' ')), action, help);
    option->type_name(name.substr(name.find(' ') + 1))->group(group_);
    if constexpr (std::is_unsigned_v<T>) option->check(NotNegative());
    if constexpr (std::is_same_v<T, std::vector<std::string>>) option->allow_extra_args(false);
    last_ = option;
    return *this;
  }
  template <typename T>
  Flags& Value(const std::string& name, T& target, const std::string& help) {
    return Value<T>(name, [&target](const T& value) { target = value; }, help);
  }
  template <typename T>
  Flags& Value(const std::string& name, std::optional<T>& target, const std::string& help) {
    return Value<T>(name, [&target](const T& value) { target = value; }, help);
  }
  Flags& List(const std::string& name, std::vector<std::string>& target, const std::string& help) {
    Value(name, target, help).last_->delimiter(',');
    return *this;
  }
  Flags& Choice(const std::string& name, const std::vector<std::string>& choices,
                const std::function<void(std::size_t)>& action, const std::string& help) {
    const auto choose = [=](const std::string& value) {
      action(std::ranges::find(choices, value) - choices.begin());
    };
    Value<std::string>(name + " " + CLI::detail::join(choices, "|"), choose, help)
        .last_->check(CLI::IsMember(choices).description(""));
    return *this;
  }
  template <typename Enum, typename Target>
  Flags& Choice(const std::string& name, Target& target, const std::string& help) {
    return Choice(
        name, {kNames<Enum>.begin(), kNames<Enum>.end()},
        [&target](std::size_t i) { target = static_cast<Enum>(i); }, help);
  }
  Flags& Required() {
    last_->required();
    return *this;
  }

  Flags& Preset();
  Flags& Target(const std::string& help);
  Flags& Training();
  Flags& Kernels();
  Flags& Fingerprints();
  Flags& Reading();
  Flags& Predicting();
  Flags& General(bool report = false);

 private:
  static CLI::Validator NotNegative() {
    return {
        [](const std::string& text) { return text.starts_with('-') ? "cannot be negative" : ""; },
        ""};
  }
  Kernel& kernel() const {
    return arguments_->pool.kernel ? *arguments_->pool.kernel : arguments_->pool.kernel.emplace();
  }

  CLI::App* app_;
  Arguments* arguments_;
  std::string group_ = "Options";
  CLI::Option* last_ = nullptr;
};

}  // namespace poolwise::cli
