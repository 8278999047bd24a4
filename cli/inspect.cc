// Runs the commands `inspect` and `mmd`.
#include "commands.h"
#include "poolwise/error.h"

namespace poolwise::cli {

void RunInspect(const Arguments& arguments, Console& console) {
  if (Pool::Recognizes(arguments.data)) {
    console.Show(Describe(OpenPool(arguments.data, console).Info(console.Step())));
  } else if (Model::Recognizes(arguments.data)) {
    console.Show(Describe(Model::Load(arguments.data)));
  } else {
    ReadOptions options = BatchOptions(arguments, std::nullopt);
    options.skip = arguments.roles.ignore;
    TableReader reader(arguments.data, options, console.Step());
    const Table table = reader.ReadAll();
    console.Show(Describe(table, reader.layout(),
                          AssignRoles(table, arguments.roles, console.Step()).schema));
  }
}

void RunMmd(const Arguments& arguments, Console& console) {
  if (arguments.data == "-" && arguments.store == "-")
    throw OptionError("only one of the two tables can be standard input");
  MmdOptions options = arguments.mmd;
  options.kernel = arguments.kernel;
  options.seed = arguments.train.seed;
  Roles roles = arguments.roles;
  roles.keep_empty = true;
  Dataset first = ReadDataset(arguments.data, roles, arguments.read, console.Step());
  // A column that is empty in the first table may hold anything in the second.
  for (std::size_t k = 0; k < first.schema.fields.size(); ++k) {
    if (!first.features.columns()[k].has_value())
      first.schema.fields[k].type = ColumnType::kCategory;
  }
  Table second =
      ReadDataset(arguments.store, {}, BatchOptions(arguments, first.schema), console.Step())
          .features;
  const Runtime runtime = console.Step("measuring");
  console.Show(Describe(arguments.test
                            ? MmdTest(std::move(first.features), std::move(second), options,
                                      arguments.permutation, runtime)
                            : Mmd(std::move(first.features), std::move(second), options, runtime)));
}

}  // namespace poolwise::cli
