#include "flags.h"

#include <fmt/format.h>

#include <algorithm>

namespace poolwise::cli {
namespace {

using Type = Option::Type;

// An option's help is whole sentences, and a flag's has no full stop at its end.
std::string HelpOf(const Option& option) {
  const std::string_view help = option.spec().help;
  return std::string(help.substr(0, help.size() - 1));
}

std::string ShowDefault(const OptionValue& value) {
  std::string text;
  if (const auto* number = std::get_if<double>(&value)) text = fmt::format("{}", *number);
  if (const auto* word = std::get_if<std::string>(&value)) text = *word;
  if (const auto* list = std::get_if<std::vector<std::string>>(&value))
    text = fmt::to_string(fmt::join(*list, ", "));
  return text.empty() ? "" : " (" + text + ")";
}

std::string ValueName(const Option& option) {
  if (option.type() == Type::kChoice) return fmt::to_string(fmt::join(option.Choices(), "|"));
  return option.spec().value.empty() ? "N" : std::string(option.spec().value);
}

}  // namespace

Flags& Flags::Add(const std::vector<Option>& options, const std::vector<Option>& defaults,
                  const std::vector<std::string>& names, const std::function<void()>& on_set) {
  for (std::size_t i = 0; i < options.size(); ++i) {
    const OptionSpec& spec = options[i].spec();
    if (spec.reach != OptionSpec::Reach::kEverywhere &&
        spec.reach != OptionSpec::Reach::kCommandLine)
      continue;
    if (!names.empty() && std::ranges::find(names, spec.name) == names.end()) continue;
    options[i].type() == Type::kSwitch ? AddSwitch(options[i], on_set)
                                       : AddValue(options[i], defaults[i].Get(), on_set);
  }
  return *this;
}

void Flags::AddSwitch(const Option& option, const std::function<void()>& on_set) {
  const auto add = [&](const std::string& flag, bool on, const std::string& help) {
    const auto set = [=] {
      option.Set(on);
      if (on_set) on_set();
    };
    if (!flag.empty()) app_->add_flag_callback(flag, set, help)->group(group_);
  };
  std::string help = HelpOf(option);
  add(option.Flag(), true, help);
  help.front() = static_cast<char>(std::tolower(help.front()));
  add(std::string(option.spec().off_flag), false, "Do not " + help.substr(0, help.find(". ")));
}

void Flags::AddValue(const Option& option, const OptionValue& usual,
                     const std::function<void()>& on_set) {
  const bool listed = option.type() == Type::kList && !option.spec().repeated;
  const auto set = [=](const std::vector<std::string>& words) {
    option.SetFromWords(words);
    if (on_set) on_set();
  };
  const std::string help =
      HelpOf(option) + ShowDefault(usual) + (option.spec().repeated ? "; may be repeated" : "");
  if (listed || option.spec().repeated) {
    last_ = app_->add_option_function<std::vector<std::string>>(option.Flag(), set, help);
    last_->allow_extra_args(false);
  } else {
    last_ = app_->add_option_function<std::string>(
        option.Flag(), [=](const std::string& word) { set({word}); }, help);
  }
  last_->type_name(ValueName(option))->group(group_);
  if (listed) last_->delimiter(',');
}

template <typename T>
Flags& Flags::Value(const std::string& name, T& target, const std::string& help) {
  const std::size_t blank = name.find(' ');
  last_ = app_->add_option(name.substr(0, blank), target, help);
  last_->type_name(name.substr(blank + 1))->group(group_);
  return *this;
}

Flags& Flags::Path(const std::string& name, std::string& target, const std::string& help,
                   bool required) {
  app_->add_option(name, target, help)->required(required)->type_name("");
  return *this;
}

Flags& Flags::Paths(const std::string& name, const std::string& help) {
  app_->add_option(name, arguments_->others, help)->required()->type_name("");
  return *this;
}

Flags& Flags::Switch(const std::string& name, bool& target, const std::string& help) {
  app_->add_flag_callback(name, [&target] { target = true; }, help)->group(group_);
  return *this;
}

Flags& Flags::Text(const std::string& name, std::string& target, const std::string& help) {
  return Value(name, target, help);
}

Flags& Flags::List(const std::string& name, std::vector<std::string>& target,
                   const std::string& help) {
  Value(name, target, help).last_->allow_extra_args(false)->delimiter(',');
  return *this;
}

Flags& Flags::Required() {
  last_->required();
  return *this;
}

// CLI11 runs callbacks in the order that flags were added, so this must come before the others.
Flags& Flags::Preset(const std::vector<std::string>& names) {
  const auto apply = [&a = *arguments_](const std::string& name) {
    if (name == "fast") {
      a.train = a.stream.train = TrainOptions::Fast();
      return;
    }
    a.train = TrainOptions::Paper();
    a.pool = PoolOptions::Paper();
    a.kernel = *a.pool.kernel;
    a.mmd.standardize = *a.pool.standardize;
    a.blend.combine = a.pool.combine;
  };
  std::string help;
  for (const std::string& name : names)
    help += name == "fast" ? "fast trains boosted trees alone. "
                           : "paper takes the settings of the two papers. ";
  help.pop_back();
  app_->add_option_function<std::string>("--preset", apply, help)
      ->check(CLI::IsMember(names).description(""))
      ->type_name(fmt::to_string(fmt::join(names, "|")));
  return *this;
}

Flags& Flags::Target(const std::string& help) {
  return Text("--target COL", arguments_->roles.target, help + ", by name or 1-based position");
}

Flags& Flags::By(const std::string& help) {
  return Text("--by COL[:PERIOD]", arguments_->roles.domains,
              help + ". Dates may be grouped by day, week, month, quarter or year");
}

Flags& Flags::Tasks() {
  AddValue({arguments_->task,
            {.name = "task",
             .help = "Whether to predict a class or a number. Unless given, it is the pool's task, "
                     "or regress if the target has too many numbers to be classes."}},
           {}, nullptr);
  return *this;
}

Flags& Flags::Training() {
  group_ = "Training";
  return Tasks()
      .Declared(arguments_->train)
      .Text("--groups COL", arguments_->roles.groups,
            "Rows of one group stay on one side of every split")
      .Text("--weights COL", arguments_->roles.weights, "Each row's weight");
}

Flags& Flags::Kernels() {
  group_ = "Kernel";
  // A pool's kernel is left unset, and so is the stored one, unless one of these flags is given.
  Arguments& a = *arguments_;
  return Add(a.kernel.Declare(), a.kernel.Declare(), {}, [&a] { a.pool.kernel = a.kernel; });
}

Flags& Flags::Fingerprints() {
  Kernels();
  group_ = "Pool";
  PoolOptions defaults = PoolOptions::Defaults();
  return Add(arguments_->pool.Declare(), defaults.Declare());
}

Flags& Flags::Reading() {
  group_ = "Reading";
  return List("--ignore COLS", arguments_->roles.ignore, "Columns to leave out")
      .List("--include COLS", arguments_->roles.include,
            "Columns to use though they look like serial numbers or ids")
      .Declared(arguments_->read);
}

Flags& Flags::Predicting() {
  return Switch("--proba", arguments_->probabilities, "Add each class's probability")
      .List("--keep COLS", arguments_->keep, "Copy these columns to the output")
      .Text("-o,--output FILE", arguments_->output, "Write here, not to standard output");
}

Flags& Flags::General(bool report) {
  group_ = "General";
  if (report) Text("--report FILE.html", arguments_->report, "Also write a page");
  Switch("--json", arguments_->json, "Write JSON")
      .Value("--seed N", arguments_->train.seed, "One seed gives one result (0)")
      .last_->check([](const std::string& text) {
        return text.starts_with('-') ? "cannot be negative" : "";
      });
  return Value("--threads N", arguments_->threads, "(all cores)")
      .Switch("-q,--quiet", arguments_->quiet, "No notices and no progress bar");
}

}  // namespace poolwise::cli
