#include "poolwise/mmd.h"

#include <cmath>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/fail.h"
#include "mmd/moments.h"
#include "mmd/permutation.h"
#include "mmd/space.h"
#include "table/conversion.h"
#include "table/schema.h"

namespace poolwise {
namespace {

// Gives `b` the columns of `a`. A column that is empty in one table has no type there, so only the
// presence of its cells is compared.
void Align(Table& a, Table& b) {
  const Schema schema = SchemaOf(a);
  b = InShapeOf(schema, b);
  const Indices positions = Locate(schema, b.names(), b.named(), b.source());
  std::vector<Column> first = a.columns();
  std::vector<Column> second = Gather(b.columns(), positions);
  const auto presence = [](const Column& column) {
    return Column::Numbers(column.name(), Map(Iota(column.size()), [&](std::size_t row) {
                             return column.missing(row) ? std::nan("") : 0;
                           }));
  };
  for (std::size_t k = 0; k < first.size(); ++k) {
    if (!first[k].has_value() || !second[k].has_value()) {
      first[k] = presence(first[k]);
      second[k] = presence(second[k]);
    }
    const Schema::Field field = FieldOf(first[k], k);
    second[k] = Convert(second[k], field.type, field.format).Renamed(field.name);
  }
  b = Table(std::move(second), b.source(), a.named());
  a = Table(std::move(first), a.source(), a.named());
}

Space SharedSpace(const Table& a, const Table& b, const MmdOptions& options,
                  const Context& context) {
  TableStats stats = StatsOf(a);
  const TableStats second = StatsOf(b);
  for (std::size_t i = 0; i < stats.size(); ++i) stats[i].Merge(second[i]);
  TableBuilder sample;
  for (const Table* table : {&a, &b}) {
    const std::size_t share = DivideUp(Space::kSampleRows * table->rows(), a.rows() + b.rows());
    sample.Append(table->Take(Random(0).Sample(table->rows(), share)));
  }
  return {
      options.kernel,        options.standardize,   std::move(stats), sample.Finish(), context, {},
      Space::Median::kClose, MissingCells::kFlagged};
}

Matrix<double> EmbedAndFree(const Space& space, Table& table, const Context& context) {
  Matrix<double> points = space.Embed(std::exchange(table, {}), context);
#ifdef __GLIBC__
  // The columns were many small blocks, which the allocator would keep and the matrices cannot use.
  if (points.cells().size() > 1'000'000) malloc_trim(0);
#endif
  return points;
}

// Both tables as points in one space.
struct Pair {
  Pair(Table a, Table b, const MmdOptions& options, const Context& context) {
    options.kernel.Validate();
    for (const Table* table : {&a, &b}) {
      if (table->rows() == 0) Fail<DataError>("{} has no rows.", table->source());
      if (table->rows() == 1 && options.estimator != Estimator::kBiased) {
        Fail<DataError>("the unbiased estimators need at least 2 rows, and {} has 1.",
                        table->source());
      }
    }
    Align(a, b);
    const Space space = SharedSpace(a, b, options, context);
    engine = space.engine();
    first = EmbedAndFree(space, a, context);
    second = EmbedAndFree(space, b, context);
  }

  KernelEngine engine;
  Matrix<double> first;
  Matrix<double> second;
};

double Discrepancy(const Pair& pair, const MmdOptions& options, const Context& context) {
  const KernelEngine& engine = pair.engine;
  if (options.estimator == Estimator::kLinear) {
    const SourceSet a(pair.first);
    const SourceSet b(pair.second);
    const Random random(options.seed);
    return engine.SampledMean(a, a, random.Fork(0)) + engine.SampledMean(b, b, random.Fork(1)) -
           2 * engine.SampledMean(a, b, random.Fork(2));
  }
  const auto finish = [&](const SelfTerm& a, const SelfTerm& b, double cross) {
    return options.estimator == Estimator::kUnbiased
               ? a.Unbiased() + b.Unbiased() - 2 * cross
               : std::max(a.biased + b.biased - 2 * cross, 0.0);
  };
  const std::size_t dimension = pair.first.columns();
  const auto rows = static_cast<double>(pair.first.rows() + pair.second.rows());
  if (engine.polynomial() &&
      Moments::Terms(engine, dimension) <
          std::min(Moments::kMaxTerms, rows * static_cast<double>(dimension + 16) / 8)) {
    const Moments moments(engine, dimension);
    const SourceSet a(pair.first);
    const SourceSet b(pair.second);
    const std::vector<double> of_a = moments.Of(a, context);
    const std::vector<double> of_b = moments.Of(b, context);
    return finish(moments.Self(a, of_a), moments.Self(b, of_b), Dot(of_a, of_b));
  }
  const double share = static_cast<double>(pair.first.rows()) / rows;
  const SelfTerm second =
      engine.Self(SourceSet(pair.second), Context(context, (1 - share) * (1 - share)));
  const SourceSet a(pair.first);
  const double cross = Sum(engine.Means(a, pair.second, Context(context, 2 * share * (1 - share))));
  return finish(engine.Self(a, Context(context, share * share)), second,
                cross / static_cast<double>(pair.second.rows()));
}

MmdResult Measure(const Pair& pair, const MmdOptions& options, const Context& context) {
  MmdResult result{Discrepancy(pair, options, context), pair.engine.gamma(), pair.first.rows(),
                   pair.second.rows()};
  if (options.kernel.type == Kernel::Type::kLinear || options.kernel.type == Kernel::Type::kCustom)
    result.gamma.reset();
  if (!std::isfinite(result.mmd2))
    Fail<DataError>("the kernel's values overflow. Standardise the columns, or lower the degree.");
  return result;
}

}  // namespace

MmdResult Mmd(Table a, Table b, const MmdOptions& options, const Runtime& runtime) {
  const Context context(runtime);
  return Measure(Pair(std::move(a), std::move(b), options, context), options, context);
}

MmdResult MmdTest(Table a, Table b, const MmdOptions& options, const TestOptions& test,
                  const Runtime& runtime) {
  CheckLimits(test);
  if (options.estimator == Estimator::kLinear)
    Fail<OptionError>("the test needs every pair; choose the biased or the unbiased estimator");
  if (test.block > std::max<std::size_t>(std::min(a.rows(), b.rows()) / 2, 1)) {
    Fail<OptionError>(
        "a block of {} rows leaves too few to permute; give at most half the smaller sample",
        test.block);
  }
  const Context context(runtime);
  const Pair pair(std::move(a), std::move(b), options, context);
  MmdResult result = Measure(pair, options, Context(context, 0.1));

  Matrix<double> joined(result.rows_a + result.rows_b, pair.first.columns());
  std::ranges::copy(pair.second.cells(), std::ranges::copy(pair.first.cells(), joined.data()).out);
  const JoinedSamples samples{joined, result.rows_a};
  const std::size_t suggested = BlockLength(samples);
  if (test.block == 1 && suggested > 5) {
    context.Notice(
        "neighbouring rows are alike, which makes the p-value too small if they are in time order; "
        "use " +
        Mention(&TestOptions::block, "auto"));
  }
  result.block = test.block == 0 ? suggested : test.block;
  result.permutations = test.permutations;
  result.p_value = PermutationPValue(pair.engine, samples, test.permutations, result.block,
                                     Random(options.seed), Context(context, 0.9));
  return result;
}

}  // namespace poolwise
