// The public `Pool` and `Blend` only pass calls on to the layers below.
#include "poolwise/pool.h"

#include <set>

#include "base/fail.h"
#include "pool/catalog.h"
#include "predict/assess.h"
#include "predict/groups.h"
#include "predict/predictor.h"
#include "predict/stored_fit.h"
#include "rank/ranking.h"

namespace poolwise {
namespace {

// Drops repeated notices and limits their number, since many members would give the same ones.
Runtime WithoutRepeats(Runtime runtime) {
  constexpr std::size_t kMaxNotices = 12;
  if (!runtime.notice) return runtime;
  runtime.notice = [notice = runtime.notice,
                    said = std::set<std::string>()](const std::string& message) mutable {
    if (said.size() < kMaxNotices && said.insert(message).second) notice(message);
  };
  return runtime;
}

// Answers from one state of the pool, and starts again if a writer takes that state away.
template <typename Answer>
auto FromOneState(Catalog& catalog, const Runtime& runtime, Answer answer) {
  const Context context(runtime);
  return UntilUnchanged([&] { return answer(catalog.Current(context), context); });
}

}  // namespace

struct Blend::State {
  State(const SnapshotPtr& snapshot, Plan plan, Novelty novelty, const Context& context)
      : predictor(snapshot, std::move(plan), context), novelty(std::move(novelty)) {
    for (const Voter& voter : predictor.plan().voters) {
      const MemberInfo& info = snapshot->info(voter.member);
      shares.push_back(voter.overall ? Share{.weight = voter.weight}
                                     : Share{info.name, info.uri, voter.weight});
    }
  }

  Predictor predictor;
  Novelty novelty;
  std::vector<Share> shares;
};

const std::vector<Blend::Share>& Blend::shares() const { return state_->shares; }
const Adaptation& Blend::adaptation() const { return state_->predictor.plan().adaptation; }
const Schema& Blend::schema() const { return state_->predictor.snapshot().schema(); }
const Novelty& Blend::novelty() const { return state_->novelty; }
const std::vector<std::string>& Blend::classes() const {
  return state_->predictor.snapshot().classes();
}

Predictions Blend::Predict(const Table& rows, const ExternalModels& external,
                           const Runtime& runtime, Outputs outputs) const {
  return state_->predictor.Predict(rows, external, Context(runtime), outputs);
}

std::string Blend::Serialize() const {
  return state_->predictor.plan().Save(state_->predictor.snapshot()).Serialize();
}

const std::shared_ptr<Catalog>& CatalogOf(const Pool& pool) { return pool.catalog_; }

Pool::Pool(const PoolOptions& options) : catalog_(std::make_shared<Catalog>("", options)) {}

Pool::Pool(const std::filesystem::path& path, const PoolOptions& options, const Runtime& runtime)
    : catalog_(std::make_shared<Catalog>(path.string(), options)) {
  if (path.empty()) Fail<OptionError>("the pool's path is empty");
  catalog_->Summary(Context(runtime));  // A foreign file or a conflicting option fails here.
}

Pool Pool::Parse(std::string_view bytes, const PoolOptions& options) {
  Pool pool;
  pool.catalog_ = Catalog::Parse(bytes, options);
  return pool;
}

std::string Pool::Serialize(const Runtime& runtime) const {
  return catalog_->Serialize(Context(runtime));
}

std::string Pool::SerializeWithoutSamples(bool fitted, const Runtime& runtime) const {
  return poolwise::SerializeWithoutSamples(*catalog_, fitted, Context(runtime));
}

Pool Pool::WithoutMembers(const Runtime& runtime) const {
  const Context context(runtime);
  Pool empty(catalog_->given());
  if (const std::optional<PoolInfo> info = catalog_->Summary(context))
    empty.catalog_->Insert({},
                           {.schema = info->schema,
                            .options = info->options,
                            .label_type = info->label_type,
                            .settings = info->settings},
                           false, context);
  return empty;
}

bool Pool::Recognizes(const std::filesystem::path& path) { return IsPoolFile(path); }
void Pool::RequireWritable() const { catalog_->RequireWritable(); }
PoolInfo Pool::Info(const Runtime& runtime) const { return catalog_->Info(Context(runtime)); }

std::optional<Schema> Pool::schema(const Runtime& runtime) const {
  std::optional<PoolInfo> info = catalog_->Summary(Context(runtime));
  return info ? std::optional(std::move(info->schema)) : std::nullopt;
}

std::vector<std::string> Pool::classes(const Runtime& runtime) const {
  return catalog_->Summary(Context(runtime)).value_or(PoolInfo()).classes;
}

LabelType Pool::label_type(const Runtime& runtime) const {
  return catalog_->Summary(Context(runtime)).value_or(PoolInfo()).label_type;
}

std::optional<Task> Pool::task(const Runtime& runtime) const {
  return catalog_->Summary(Context(runtime)).value_or(PoolInfo()).task();
}

void Pool::Add(const std::string& name, const Dataset& data, const AddOptions& options,
               const Runtime& runtime) {
  catalog_->Add(name, data, options, Context(WithoutRepeats(runtime)));
}

std::vector<std::string> Pool::AddByDomain(const Dataset& data, const AddOptions& options,
                                           const Runtime& runtime) {
  const Runtime terse = WithoutRepeats(runtime);
  const Context context(terse);
  const bool fits = options.fit && options.source == AddOptions::Source::kTrain;
  // The members take about half of the time, and the fit the rest.
  std::vector<std::string> names =
      catalog_->AddByDomain(data, options, Context(context, fits ? 0.5 : 1));
  if (options.fit && catalog_->HasSamples(context)) {
    const Context rest(context, fits ? 0.5 : 0);
    UntilUnchanged([&] { RenewFit(*catalog_->Current(rest), rest); });
  }
  return names;
}

void Pool::Remove(const std::vector<std::string>& names, const Runtime& runtime) {
  catalog_->Remove(names, Context(runtime));
}

void Pool::Merge(const Pool& other, bool replace, const Runtime& runtime) {
  catalog_->Merge(*other.catalog_, replace, Context(runtime));
}

void Pool::Configure(const PoolSettings& settings, const Runtime& runtime) {
  catalog_->Configure(settings, Context(runtime));
}

FitSummary Pool::Fit(const Runtime& runtime) {
  if (!catalog_->HasSamples(Context(runtime))) {
    catalog_->RequireMembers(Context(runtime));
    return {};
  }
  return FromOneState(*catalog_, runtime, [](const SnapshotPtr& snapshot, const Context& context) {
    return RenewFit(*snapshot, context)->Summary(*snapshot);
  });
}

Model Pool::Export(const std::string& name, const Runtime& runtime) const {
  return catalog_->Export(name, Context(runtime));
}

void Pool::Pin(bool pinned, const Runtime& runtime) { catalog_->Pin(pinned, Context(runtime)); }

void Pool::Index(const Runtime& runtime) {
  FromOneState(*catalog_, runtime, [](const SnapshotPtr& snapshot, const Context& context) {
    snapshot->CacheSpace(context);
    IndexesOf(*snapshot).Cache(context);
  });
}

Ranking Pool::Rank(const Batch& batch, const RankOptions& options, const Runtime& runtime) const {
  return FromOneState(*catalog_, runtime, [&](const SnapshotPtr& snapshot, const Context& context) {
    const Batch known = batch.WithKnownLabels(snapshot->classes(), context.runtime());
    return RankBatch(snapshot, known, options, AccuracyOn(*snapshot, known, options.external),
                     context);
  });
}

Blend Pool::Choose(const Batch& batch, const BlendOptions& options, const Runtime& runtime) const {
  return FromOneState(*catalog_, runtime, [&](const SnapshotPtr& snapshot, const Context& context) {
    Novelty novelty;
    Plan plan = PlanBatch(snapshot, batch.WithKnownLabels(snapshot->classes(), context.runtime()),
                          options, context, &novelty);
    return Blend(
        std::make_shared<Blend::State>(snapshot, std::move(plan), std::move(novelty), context));
  });
}

Blend Pool::RestoreBlend(std::string_view bytes, const Runtime& runtime) const {
  return FromOneState(*catalog_, runtime, [&](const SnapshotPtr& snapshot, const Context& context) {
    return Blend(std::make_shared<Blend::State>(
        snapshot, Plan::Load(Record::Parse(bytes), *snapshot, context), Novelty(), context));
  });
}

Predictions Pool::Predict(const Table& batch, const BlendOptions& options,
                          const Runtime& runtime) const {
  return Choose(batch, options, runtime).Predict(batch, options.external, runtime);
}

GroupedPredictions Pool::PredictBy(const Table& batch, const BatchColumns& columns,
                                   const BlendOptions& options, const Runtime& runtime,
                                   Outputs outputs) const {
  GroupedPredictions result = FromOneState(
      *catalog_, WithoutRepeats(runtime), [&](const SnapshotPtr& snapshot, const Context& context) {
        return PredictGroups(snapshot, batch, columns, options, outputs, context);
      });
  for (const std::string& notice : result.predictions.filled.Notices())
    Context(runtime).Notice(notice);
  return result;
}

std::vector<Assessment> Pool::Assess(const Table& batch, const BatchColumns& columns,
                                     const BlendOptions& options, const Runtime& runtime) const {
  return FromOneState(*catalog_, WithoutRepeats(runtime),
                      [&](const SnapshotPtr& snapshot, const Context& context) {
                        return AssessGroups(snapshot, batch, columns, options, context);
                      });
}

std::vector<std::size_t> Pool::Suggest(const Table& batch, const BatchColumns& columns,
                                       const SuggestOptions& suggest, const BlendOptions& options,
                                       const Runtime& runtime) const {
  return FromOneState(*catalog_, WithoutRepeats(runtime),
                      [&](const SnapshotPtr& snapshot, const Context& context) {
                        return SuggestInGroups(snapshot, batch, columns, suggest, options, context);
                      });
}

std::string Pool::Summarize(const Table& part, std::size_t first_row, std::size_t total_rows,
                            const Runtime& runtime) const {
  return FromOneState(*catalog_, runtime, [&](const SnapshotPtr& snapshot, const Context& context) {
    return Query::Summarize(*snapshot, part, first_row, total_rows, context).Serialize();
  });
}

}  // namespace poolwise
