// Runs the commands under `pool`.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "commands.h"
#include "poolwise/error.h"

namespace poolwise::cli {
namespace {

AddOptions AddOptionsOf(const Arguments& arguments) {
  AddOptions options = arguments.add;
  options.train = arguments.train;
  if (arguments.task == Task::kRegress) options.label_type = LabelType::kContinuous;
  options.fit = false;  // The command does that, with a progress bar of its own.
  const bool by = !arguments.roles.domains.empty();
  if (by == !arguments.name.empty())
    throw OptionError(
        "give either --name, for one member, or --by, for one for each value of a column");
  const std::array sources = {!arguments.model.empty(), !options.uri.empty(), arguments.no_model};
  if (std::ranges::count(sources, true) > 1)
    throw OptionError("give at most one of --model, --uri and --no-model");
  if (arguments.no_model) options.source = AddOptions::Source::kNone;
  if (!options.uri.empty()) options.source = AddOptions::Source::kExternal;
  if (!arguments.model.empty()) {
    options.source = AddOptions::Source::kGiven;
    options.model = Model::Load(arguments.model);
  }
  return options;
}

// With --json, a change answers with the pool as it now is.
void Confirm(const Arguments& arguments, Console& console, const Pool& pool,
             const std::string& message) {
  arguments.json ? console.Show(Describe(pool.Info(console.Step()))) : console.Notice(message);
}

// Follows a change to the members: it fits the pool, and says what the file now holds.
void FitAndConfirm(const Arguments& arguments, Console& console, Pool& pool,
                   const std::string& message) {
  const PoolInfo info = pool.Info(console.Step());
  const bool sampled =
      std::ranges::any_of(info.models, [](const MemberInfo& one) { return one.sample_rows > 0; });
  if (arguments.add.fit && sampled)
    console.Notice(Describe(pool.Fit(console.Step("fitting"))).Conclusion());
  const std::size_t rows = info.StoredRows();
  Confirm(
      arguments, console, pool,
      fmt::format("{}; the file now holds {} training row{}", message, rows, rows == 1 ? "" : "s"));
}

}  // namespace

Pool OpenPool(const std::string& path, Console& console) {
  if (!std::filesystem::exists(path))
    throw FileError(fmt::format("there is no pool at {}; `pool add` makes one", path));
  return Pool(path, {}, console.Step());
}

void RunPoolAdd(const Arguments& arguments, Console& console) {
  const AddOptions options = AddOptionsOf(arguments);
  Pool pool(arguments.store, arguments.pool, console.Step());
  pool.RequireWritable();
  ReadOptions read = arguments.read;
  read.schema = pool.schema(console.Step());
  read.widen = !options.model;
  if (!read.schema && options.model) read.schema = options.model->schema();
  Roles roles = arguments.roles;
  roles.task = TaskOf(arguments, options.model ? options.model->task() : pool.task(console.Step()));
  const Dataset data = ReadDataset(arguments.data, roles, read, console.Step());
  std::vector<std::string> names = {arguments.name};
  if (arguments.name.empty()) {
    names = pool.AddByDomain(data, options, console.Step("training"));
  } else {
    pool.Add(arguments.name, data, options, console.Step("training"));
  }
  FitAndConfirm(
      arguments, console, pool,
      fmt::format("{} {} {} {}", options.append ? "added rows to" : "added",
                  names.size() == 1 ? names.front() : fmt::format("{} members", names.size()),
                  options.append ? "in" : "to", arguments.store));
}

void RunPoolList(const Arguments& arguments, Console& console) {
  console.Show(Describe(OpenPool(arguments.store, console).Info(console.Step())));
}

void RunPoolRemove(const Arguments& arguments, Console& console) {
  Pool pool = OpenPool(arguments.store, console);
  pool.Remove(arguments.others, console.Step());
  FitAndConfirm(arguments, console, pool,
                fmt::format("removed {}", fmt::join(arguments.others, ", ")));
}

void RunPoolExport(const Arguments& arguments, Console& console) {
  const Model model = OpenPool(arguments.store, console).Export(arguments.name, console.Step());
  model.Save(arguments.output);
  if (arguments.json) console.Show(Describe(model));
}

void RunPoolMerge(const Arguments& arguments, Console& console) {
  Pool pool(arguments.store, {}, console.Step());
  Pool gathered = OpenPool(arguments.others.front(), console);
  // Several pools are gathered first, so that the target takes all of them or none.
  if (arguments.others.size() > 1) {
    gathered = Pool();
    for (const std::string& path : arguments.others)
      gathered.Merge(OpenPool(path, console), arguments.add.replace, console.Step());
  }
  pool.Merge(gathered, arguments.add.replace, console.Step());
  FitAndConfirm(
      arguments, console, pool,
      fmt::format("merged {} into {}", fmt::join(arguments.others, ", "), arguments.store));
}

void RunPoolFit(const Arguments& arguments, Console& console) {
  Pool pool = OpenPool(arguments.store, console);
  if (arguments.add.overall || !arguments.add.order.empty())
    pool.Configure(PoolSettings::Of(arguments.add), console.Step());
  console.Show(Describe(pool.Fit(console.Step("fitting"))));
}

void RunPoolIndex(const Arguments& arguments, Console& console) {
  Pool pool = OpenPool(arguments.store, console);
  pool.Index(console.Step("indexing"));
  Confirm(arguments, console, pool, "indexed " + arguments.store);
}

void RunPoolPin(const Arguments& arguments, Console& console) {
  Pool pool = OpenPool(arguments.store, console);
  pool.Pin(!arguments.unpin, console.Step());
  Confirm(arguments, console, pool, (arguments.unpin ? "unpinned " : "pinned ") + arguments.store);
}

}  // namespace poolwise::cli
