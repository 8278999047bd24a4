// Turns rows into members. Training happens before the pool is locked.
#include <set>

#include "base/fail.h"
#include "model/parts.h"
#include "model/target.h"
#include "pool/state.h"
#include "table/labels.h"
#include "table/schema.h"

namespace poolwise {
namespace {

using Source = AddOptions::Source;
using NamedRows = std::vector<std::pair<std::string, Indices>>;

// The moments of fewer rows would come close to giving them away.
constexpr std::size_t kLeastHiddenRows = 10;

TrainOptions WithoutStoredRows(TrainOptions options) {
  const auto keeps_rows = [](const std::string& name) {
    return FindLearner(name) != nullptr && FindLearner(name)->keeps_rows;
  };
  if (const auto found = std::ranges::find_if(options.learners, keeps_rows);
      found != options.learners.end()) {
    Fail<OptionError>("--no-rows cannot use {}, whose model is made of training rows", *found);
  }
  options.learners = LearnerNames(options);
  std::erase_if(options.learners, keeps_rows);
  if (options.learners.empty()) options.learners = {"linear_svm"};
  return options;
}

void CheckAdd(const AddOptions& options, const PoolOptions& pool, const Schema& schema,
              const Table& cells) {
  options.train.Validate();
  if ((options.source == Source::kGiven) != options.model.has_value())
    Fail<OptionError>("give a model if, and only if, the source is kGiven");
  if (options.model) {
    const Table columns(cells.Slice(0, 0).columns(), "the pool", schema.named);
    Conform(options.model->schema(), columns);
  }
  if (!options.no_rows) return;
  if (pool.kernel->type != Kernel::Type::kLinear &&
      pool.kernel->type != Kernel::Type::kPolynomial) {
    Fail<OptionError>(
        "--no-rows needs a pool with the linear or the polynomial kernel; any other is computed "
        "from rows");
  }
  if (options.model && options.model->summary().stored_rows > 0) {
    Fail<OptionError>(
        "--no-rows cannot take this model, which holds {} as support vectors or neighbours",
        Counted(options.model->summary().stored_rows, "training row"));
  }
}

void CheckRows(Store& store, const Dataset& data, const AddOptions& options,
               const Context& context) {
  store.RequireWritable();
  CheckDataset(data);
  const std::shared_ptr<const Head> head = store.ReadHead(context);
  std::vector<std::string> known = options.known_classes;
  if (head) std::ranges::copy(head->Classes(), std::back_inserter(known));
  CheckTarget(data, options.train, known);
}

void CheckNames(const NamedRows& parts, Store& store, const AddOptions& options,
                const Context& context) {
  for (const auto& [name, rows] : parts) {
    if (name.empty()) Fail<OptionError>("a member needs a name");
    if (!options.replace && store.Has(name, context))
      Fail<DataError>("{} already has a member {}. Replace it with --replace.", store.name(),
                      Quoted(name));
    if (options.no_rows && rows.size() < kLeastHiddenRows) {
      Fail<DataError>(
          "--no-rows needs at least {} rows, and {} has {}: moments would give them away.",
          kLeastHiddenRows, Quoted(name), rows.size());
    }
  }
}

// Moments hold in one space only: the pinned one, or else that of the old members and the new.
Space SpaceForMoments(Pool::State& pool, const PoolOptions& options,
                      std::span<const NewMember> members, const Context& context) {
  const Store::Listing old = pool.store->List(context);
  if (old.head && old.head->pinned_space) {
    return {Record::Parse(pool.store->Get(old.head->pinned_space, *old.head, context)),
            old.head->schema, *options.kernel};
  }
  context.Notice(
      "pinned the pool's scaling, since moments cannot be scaled again without their rows");
  std::vector<std::uint64_t> hashes =
      Map(members, [](const NewMember& one) { return Hash(one.fingerprint.Save().Serialize()); });
  for (const Entry& entry : old.entries) hashes.push_back(entry.fingerprint.hash);
  const auto load = [&](std::size_t i) {
    if (i < members.size()) return members[i].fingerprint;
    return Fingerprint(Record::Parse(pool.store->Get(old.entries[i - members.size()].fingerprint,
                                                     *old.head, context)),
                       old.head->schema);
  };
  return SpaceOf(options, hashes, load, Context(context, 0));
}

void AddOnce(Pool::State& pool, const Dataset& given, const NamedRows& parts,
             const AddOptions& options, const Context& context) {
  const std::shared_ptr<const Head> head = pool.store->ReadHead(context);
  Origin origin{head ? head->schema : given.schema,
                head ? head->Resolve(pool.given) : Overlay(pool.given, DefaultPoolOptions()),
                given.labels ? given.label_type : options.label_type};
  if (options.model) origin.label_type = options.model->label_type();
  origin.readers = given.readers & (options.model ? options.model->parts().readers : Readers());
  Dataset data = given;
  data.schema = origin.schema;
  data.features = Conform(origin.schema, given.features);
  CheckAdd(options, origin.options, origin.schema, data.features);
  CheckNames(parts, *pool.store, options, context);
  TrainOptions train = options.no_rows ? WithoutStoredRows(options.train) : options.train;

  std::vector<NewMember> members(parts.size());
  Context(context, 0.1).ForSteps(parts.size(), [&](std::size_t i, const Context& step) {
    members[i].entry = {.name = parts[i].first,
                        .uri = options.uri,
                        .external = options.source == Source::kExternal};
    members[i].fingerprint =
        Fingerprint(data.Take(parts[i].second), origin.options, Random(train.seed), step);
    members[i].AddClasses(options.classes);
  });
  if (options.no_rows) {
    const Space space = SpaceForMoments(pool, origin.options, members, context);
    if (const double terms = Moments::Terms(space.engine(), space.encoder().width());
        terms > Moments::kMostTerms) {
      Fail<OptionError>(
          "degree {} in {} dimensions has {:.3g} moments, and the limit is {:g}; lower the degree, "
          "or store rows",
          space.engine().kernel().degree, space.encoder().width(), terms, Moments::kMostTerms);
    }
    origin.space = space.Save().Serialize();
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const Dataset own = data.Take(parts[i].second);
      members[i].fingerprint.ReplaceByMoments(own.features, own.weights, space, context);
    }
  }

  if (options.model) {
    for (NewMember& member : members) member.SetModel(*options.model);
  } else if (options.source == Source::kTrain && data.labels) {
    const bool overall =
        options.overall && parts.size() > 1 && origin.options.combine == Combine::kBlend;
    Indices all;
    for (const auto& [name, rows] : parts) std::ranges::copy(rows, std::back_inserter(all));
    std::ranges::sort(all);
    const double share = overall ? 0.5 : 1;  // of the time, for the members' own models
    const auto fit = [&](const Indices& rows, double time_share, const Context& step) {
      TrainOptions own = train;
      if (own.time_limit_seconds) *own.time_limit_seconds *= time_share;
      return Training(data.Take(rows), own, step).Fit(own, step);
    };
    const double each = share / static_cast<double>(DivideUp(parts.size(), context.threads()));
    Context(context, 0.9 * share).ForSteps(parts.size(), [&](std::size_t i, const Context& step) {
      members[i].SetModel(fit(parts[i].second, each, step));
    });
    if (overall) {
      const auto bytes =
          std::make_shared<std::string>(fit(all, 1 - share, Context(context, 0.45)).Serialize());
      for (NewMember& member : members) member.overall = bytes;
    }
  }
  context.Check();
  pool.Insert(members, origin, options.replace, context);
}

void AddParts(Pool::State& pool, const Dataset& data, const NamedRows& parts,
              const AddOptions& options, Runtime runtime) {
  if (runtime.notice) {  // many members would otherwise say the same thing
    runtime.notice = [notice = runtime.notice,
                      said = std::set<std::string>()](const std::string& message) mutable {
      if (said.size() < 10 && said.insert(message).second) notice(message);
    };
  }
  UntilUnchanged([&] { AddOnce(pool, data, parts, options, Context(runtime)); });
}

}  // namespace

void Pool::Add(const std::string& name, const Dataset& data, const AddOptions& options,
               const Runtime& runtime) {
  const Context context(runtime);
  CheckRows(*state_->store, data, options, context);
  AddParts(*state_, data, {{name, UsableRows(data, context)}}, options, runtime);
}

std::vector<std::string> Pool::AddByDomain(const Dataset& data, const AddOptions& options,
                                           const Runtime& runtime) {
  if (!data.domains) Fail<OptionError>("adding by domain needs a domain for each row");
  const Context context(runtime);
  CheckRows(*state_->store, data, options, context);
  const Indices usable = UsableRows(data, context);
  const Factor domains(data.domains->Take(usable));
  if (domains.values.empty())
    Fail<DataError>("{}: no row has a value of {}.", data.features.source(),
                    Quoted(data.domains->name()));
  if (domains.values.size() > 50 && 2 * domains.values.size() > usable.size()) {
    Fail<DataError>(
        "{} has {} distinct values in {} rows, so it looks like an id. Divide by a column that "
        "many rows share.",
        Quoted(data.domains->name()), domains.values.size(), usable.size());
  }
  if (const auto lost = std::ranges::count(domains.codes, Factor::kMissing); lost > 0) {
    context.Notice(fmt::format("left out {} with no value of {}", Counted(lost, "row"),
                               Quoted(data.domains->name())));
  }
  NamedRows parts;
  for (const Indices& rows : domains.RowsByValue())
    parts.emplace_back(domains.values[parts.size()], Gather(usable, rows));
  AddParts(*state_, data, parts, options, runtime);
  return domains.values;
}

}  // namespace poolwise
