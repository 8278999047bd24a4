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
    const Roles roles = WithTypedColumns(arguments.roles, options);
    console.Show(Describe(table, reader.layout(), AssignRoles(table, roles, console.Step())));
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
  ReadOptions read = BatchOptions(arguments, first.schema);
  read.widen = true;
  Table second = ReadDataset(arguments.store, {}, read, console.Step()).features;
  // The second of two sparse files may have further features, which are zero in the first.
  std::vector<Column> columns = first.features.columns();
  for (const Column& further : std::span(second.columns()).subspan(columns.size()))
    columns.push_back(Column::Numbers(further.name(), std::vector<double>(first.features.rows())));
  first.features = Table(std::move(columns), first.features.source(), first.features.named());
  const Runtime runtime = console.Step("measuring");
  Table& rows = first.features;
  const MmdResult result =
      arguments.test
          ? MmdTest(std::move(rows), std::move(second), options, arguments.permutation, runtime)
          : Mmd(std::move(rows), std::move(second), options, runtime);
  console.Show(Describe(result));
}

}  // namespace poolwise::cli
