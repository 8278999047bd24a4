// Runs the command `explain`.
#include "poolwise/explain.h"

#include "commands.h"
#include "poolwise/error.h"

namespace poolwise::cli {
namespace {

template <typename Predictor>
void ExplainWith(const Predictor& predictor, const Schema& schema, const Arguments& arguments,
                 Console& console) {
  Output output(arguments.output, console);
  const Table table =
      ReadTable(arguments.data, BatchOptions(arguments, schema, predictor.task()), console.Step());
  ExplainOptions options = arguments.explanation;
  options.seed = arguments.train.seed;
  if (!arguments.roles.target.empty()) options.labels = table.at(arguments.roles.target);
  if (!arguments.background.empty()) {
    ReadOptions reading = arguments.read;
    reading.schema = schema;
    options.background = ReadTable(arguments.background, reading, console.Step());
  }
  const Explanation explanation = Explain(predictor, table, options, console.Step("explaining"));
  const Report report = Describe(explanation);
  console.WritePage(report);
  if (options.rows) {
    output.Write(FormatContributions(explanation, table.verbatim(), arguments.json));
  } else {
    output.Write(arguments.json ? report.Json() : report.Text());
  }
  output.Finish();
}

}  // namespace

void RunExplain(const Arguments& arguments, Console& console) {
  if (!Pool::Recognizes(arguments.store)) {
    const Model model = Model::Load(arguments.store);
    ExplainWith(model, model.schema(), arguments, console);
    return;
  }
  const Pool pool = OpenPool(arguments.store, console);
  ExplainWith(pool, SchemaOf(arguments, pool, console), arguments, console);
}

}  // namespace poolwise::cli
