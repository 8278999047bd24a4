// Builds a command's flags, most of them from the library's declarations of its options.
#pragma once

#include <CLI/CLI.hpp>

#include <functional>
#include <string>
#include <vector>

#include "arguments.h"

namespace poolwise::cli {

// Adds flags to one command. A preset applies first, wherever it stands, and flags then override
// it.
class Flags {
 public:
  Flags(CLI::App& app, Arguments& arguments) : app_(&app), arguments_(&arguments) {}

  // A flag for each option that `options` declares, or for each of those in `names`.
  template <typename Options>
  Flags& Declared(Options& options, const std::vector<std::string>& names = {}) {
    return Add(options.Declare(), options.Declare(), names);
  }

  // The flags that only the command line has. A `name` is the flag, a blank, and what its value is
  // called.
  Flags& Path(const std::string& name, std::string& target, const std::string& help,
              bool required = true);
  Flags& Paths(const std::string& name, const std::string& help);
  Flags& Switch(const std::string& name, bool& target, const std::string& help);
  Flags& Text(const std::string& name, std::string& target, const std::string& help);
  Flags& List(const std::string& name, std::vector<std::string>& target, const std::string& help);
  // The flag that was added last must be given.
  Flags& Required();

  // The groups that several commands share.
  Flags& Preset(const std::vector<std::string>& names = {"fast", "paper"});
  Flags& Target(const std::string& help);
  Flags& By(const std::string& help);
  Flags& Tasks();
  Flags& Training();
  Flags& Kernels();
  Flags& Fingerprints();
  Flags& Reading();
  Flags& Predicting();
  Flags& General(bool report = false);

 private:
  // The help shows the values that `defaults` have now. `on_set` runs after a flag has been
  // applied.
  Flags& Add(const std::vector<Option>& options, const std::vector<Option>& defaults,
             const std::vector<std::string>& names = {}, const std::function<void()>& on_set = {});
  void AddSwitch(const Option& option, const std::function<void()>& on_set);
  void AddValue(const Option& option, const OptionValue& usual,
                const std::function<void()>& on_set);
  template <typename T>
  Flags& Value(const std::string& name, T& target, const std::string& help);

  CLI::App* app_;
  Arguments* arguments_;
  std::string group_ = "Options";
  CLI::Option* last_ = nullptr;
};

}  // namespace poolwise::cli
