// Turns rows into members. Training happens before the pool is locked.
#include "pool/add.h"

#include "base/fail.h"
#include "mmd/moments.h"
#include "model/parts.h"
#include "model/target.h"
#include "poolwise/types.h"
#include "store/metadata.h"
#include "table/labels.h"
#include "table/schema.h"
#include "table/spellings.h"
#include "table/suspects.h"

namespace poolwise {
namespace {

using Source = AddOptions::Source;
using NamedRows = std::vector<std::pair<std::string, Indices>>;

// The moments of fewer rows would come close to giving them away.
constexpr std::size_t kMinHiddenRows = 10;

// Under a time limit, the overall model gets this share, and the members the rest.
constexpr double kOverallTimeShare = 0.5;

TrainOptions WithoutStoredRows(TrainOptions options) {
  const auto keeps_rows = [](const std::string& name) {
    return FindLearner(name) != nullptr && FindLearner(name)->keeps_rows;
  };
  if (const auto found = std::ranges::find_if(options.learners, keeps_rows);
      found != options.learners.end()) {
    Fail<OptionError>("{} cannot use {}, whose model is made of training rows",
                      Mention(&AddOptions::no_rows), *found);
  }
  options.learners = LearnerNames(options);
  std::erase_if(options.learners, keeps_rows);
  if (options.learners.empty()) options.learners = {"linear_svm"};
  return options;
}

void CheckAdd(const AddOptions& options, const PoolOptions& pool, const Schema& schema,
              const Table& cells) {
  CheckLimits(options);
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
        "{} needs a pool with the linear or the polynomial kernel; any other is computed "
        "from rows",
        Mention(&AddOptions::no_rows));
  }
  if (options.model && options.model->summary().stored_rows > 0) {
    Fail<OptionError>("{} cannot take this model, which holds {} as support vectors or neighbours",
                      Mention(&AddOptions::no_rows),
                      Counted(options.model->summary().stored_rows, "training row"));
  }
}

// Returns the rows with their labels spelled as the pool or the given model spells them.
Dataset CheckRows(const Catalog& pool, const Dataset& given, const AddOptions& options,
                  const Context& context) {
  pool.RequireWritable();
  CheckDataset(given);
  if (!given.labels) return given;
  const PoolInfo info = pool.Summary(context).value_or(PoolInfo());
  std::vector<std::string> known = info.classes;
  std::ranges::copy(options.known_classes, std::back_inserter(known));
  const bool by_model = options.model && known.empty();
  Dataset data = given;
  data.labels =
      KnownLabels(*given.labels, by_model ? options.model->classes() : known, context.runtime());
  // Labels that were spelled 1.0 are integers after all, if the pool's are.
  const std::vector<std::string> own = Factor(*data.labels).values;
  if (!info.classes.empty() && own != Factor(*given.labels).values &&
      std::ranges::all_of(own, [&](const auto& name) { return Contains(info.classes, name); }))
    data.label_type = info.label_type;
  CheckTarget(data, options.train, known);
  return data;
}

// A sparse file may have features that no earlier one had, and that were zero in those.
const Schema& WiderOf(const PoolInfo& pool, const Dataset& data, const Context& context) {
  if (!data.widened || !Extends(data.schema, pool.schema)) return pool.schema;
  if (!pool.pinned) return data.schema;
  context.Notice(
      fmt::format("left out {} that the pool did not have when it was pinned",
                  Counted(data.schema.fields.size() - pool.schema.fields.size(), "feature")));
  return pool.schema;
}

void CheckNames(const NamedRows& parts, const Catalog& pool, const AddOptions& options,
                const Context& context) {
  for (const auto& [name, rows] : parts) {
    if (name.empty()) Fail<OptionError>("a member needs a name");
    if (!options.replace && pool.Has(name, context)) FailOnTakenName(pool.name(), name);
    if (options.no_rows && rows.size() < kMinHiddenRows) {
      Fail<DataError>("{} needs at least {} rows, and {} has {}: moments would give them away.",
                      Mention(&AddOptions::no_rows), kMinHiddenRows, Quoted(name), rows.size());
    }
  }
}

// Moments are valid in only one space. It is the pinned one, or else the one that the old members
// and the new make together.
Space SpaceForMoments(const Catalog& pool, const PoolSpec& spec, std::span<const NewMember> members,
                      const Context& context) {
  MemberCopies old;
  if (const std::optional<PoolInfo> info = pool.Summary(context))
    old = pool.Copy([&](const std::string&) { return !info->pinned; }, context);
  if (!old.spec.space.empty())
    return {Record::Parse(old.spec.space), old.spec.schema, *spec.options.kernel};
  context.Notice(
      "pinned the pool's scaling, since moments cannot be scaled again without their rows");
  const auto load = [&](std::size_t i) {
    return (i < members.size() ? members[i] : old.members[i - members.size()]).fingerprint;
  };
  const auto hashes = Map(Iota(members.size() + old.members.size()),
                          [&](std::size_t i) { return Hash(load(i).Save().Serialize()); });
  return SpaceOf(spec.options, hashes, load, Context(context, 0));
}

// Swaps each member's rows for their moments, and returns the space that those are taken in.
std::string HideRows(const Catalog& pool, const PoolSpec& spec, const Dataset& data,
                     const NamedRows& parts, std::span<NewMember> members, const Context& context) {
  Space space = SpaceForMoments(pool, spec, members, context);
  for (const NewMember& member : members) space.ReuseForgotten(member.fingerprint.Stats());
  if (const double terms = Moments::Terms(space.engine(), space.encoder().width());
      terms > Moments::kMaxTerms) {
    Fail<OptionError>(
        "degree {} in {} dimensions has {:.3g} moments, and the limit is {:g}; lower the degree, "
        "or store rows",
        space.engine().kernel().degree, space.encoder().width(), terms, Moments::kMaxTerms);
  }
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Dataset own = data.Take(parts[i].second);
    members[i].fingerprint.ReplaceByMoments(own.features, own.weights, space, context);
  }
  return space.Save().Serialize();
}

Model TrainWithin(const Dataset& data, TrainOptions options, double time_share,
                  const Context& context) {
  if (options.time_limit_seconds) *options.time_limit_seconds *= time_share;
  return Training(data, options, context).Fit(options, context);
}

void TrainMembers(const Dataset& data, const NamedRows& parts, const TrainOptions& options,
                  bool overall, std::span<NewMember> members, const Context& context) {
  const double share = overall ? 1 - kOverallTimeShare : 1;
  const double each = share / static_cast<double>(DivideUp(parts.size(), context.threads()));
  Context(context, share).ForSteps(parts.size(), [&](std::size_t i, const Context& step) {
    members[i].SetModel(TrainWithin(data.Take(parts[i].second), options, each, step));
  });
  if (!overall) return;
  Indices all;
  for (const auto& [name, rows] : parts) std::ranges::copy(rows, std::back_inserter(all));
  AttachOverallModel(data, std::move(all), options, members, Context(context, 1 - share));
}

void AddOnce(Catalog& pool, const Dataset& given, const NamedRows& parts, const AddOptions& options,
             const Context& context) {
  const std::optional<PoolInfo> info = pool.Summary(context);
  PoolSpec spec{info ? WiderOf(*info, given, context) : given.schema,
                info ? info->options : Overlay(pool.given(), PoolOptions::Defaults()),
                given.labels ? given.label_type : options.label_type};
  if (options.model) spec.label_type = options.model->label_type();
  spec.readers = given.readers & (options.model ? options.model->parts().readers : Readers());
  Dataset data = given;
  Absorb(spec.schema, {.missing = given.schema.missing});
  data.features = Conform(spec.schema, given.features);
  Absorb(spec.schema, SchemaOf(data.features));
  data.schema = spec.schema;
  CheckAdd(options, spec.options, spec.schema, data.features);
  CheckNames(parts, pool, options, context);
  WarnOfSuspectColumns(data, context);
  const TrainOptions train = options.no_rows ? WithoutStoredRows(options.train) : options.train;

  constexpr double kFingerprintShare = 0.1;  // Fingerprints take this share of the progress bar.
  std::vector<NewMember> members(parts.size());
  Context(context, kFingerprintShare)
      .ForSteps(parts.size(), [&](std::size_t i, const Context& step) {
        members[i].info = {.name = parts[i].first, .uri = options.uri};
        members[i].fingerprint =
            Fingerprint(data.Take(parts[i].second), spec.options, Random(train.seed), step);
        members[i].AddClasses(options.classes);
      });
  if (options.no_rows) spec.space = HideRows(pool, spec, data, parts, members, context);

  switch (options.source) {
    case Source::kTrain:
      if (!data.labels) break;
      TrainMembers(data, parts, train,
                   options.overall && UsesOverallModel(spec.options, parts.size()), members,
                   Context(context, 1 - kFingerprintShare));
      break;
    case Source::kGiven:
      for (NewMember& member : members) member.SetModel(*options.model);
      break;
    case Source::kExternal:
      for (NewMember& member : members) member.info.kind = ModelKind::kExternal;
      break;
    case Source::kNone:
      break;
  }
  context.Check();
  pool.Insert(members, spec, options.replace, context);
}

}  // namespace

bool UsesOverallModel(const PoolOptions& options, std::size_t members) {
  return members > 1 && options.combine == Combine::kBlend;
}

Model AttachOverallModel(const Dataset& data, Indices rows, const TrainOptions& options,
                         std::span<NewMember> members, const Context& context) {
  std::ranges::sort(rows);
  Model model = TrainWithin(data.Take(rows), options, kOverallTimeShare, context);
  const auto bytes = members.empty() ? nullptr : std::make_shared<std::string>(model.Serialize());
  for (NewMember& member : members) member.overall = bytes;
  return model;
}

void Catalog::Add(const std::string& member, const Dataset& given, const AddOptions& options,
                  const Context& context) {
  const Dataset data = CheckRows(*this, given, options, context);
  const NamedRows parts = {{member, UsableRows(data, context)}};
  UntilUnchanged([&] { AddOnce(*this, data, parts, options, context); });
}

std::vector<std::string> Catalog::AddByDomain(const Dataset& given, const AddOptions& options,
                                              const Context& context) {
  // Past this many domains, most of them must have more than one row.
  constexpr std::size_t kMaxSingletons = 50;
  if (!given.domains) Fail<OptionError>("adding by domain needs a domain for each row");
  Dataset data = CheckRows(*this, given, options, context);
  data.domains =
      MatchLabels(*data.domains,
                  Map(Info(context).models, [](const MemberInfo& member) { return member.name; }));
  const Indices usable = UsableRows(data, context);
  const Factor domains(data.domains->Take(usable));
  if (domains.values.empty())
    Fail<DataError>("{}: no row has a value of {}.", data.features.source(),
                    Quoted(data.domains->name()));
  if (domains.values.size() > kMaxSingletons && 2 * domains.values.size() > usable.size()) {
    Fail<DataError>(
        "{} has {} distinct values in {} rows, so it looks like an id. Divide by a column that "
        "many rows share.",
        Quoted(data.domains->name()), domains.values.size(), usable.size());
  }
  if (const auto lost = std::ranges::count(domains.codes, Factor::kMissing); lost > 0) {
    context.Notice(fmt::format("left out {} with no value of {}", Counted(lost, "row"),
                               Quoted(data.domains->name())));
  }
  const std::vector<double> weights =
      options.source == Source::kTrain && data.labels
          ? WithClassWeights(data, options.train.class_weights).weights
          : data.weights;
  const std::vector<Indices> by_domain = domains.RowsByValue();
  NamedRows parts;
  for (std::size_t d = 0; d < by_domain.size(); ++d) {
    Indices rows = Gather(usable, by_domain[d]);
    if (weights.empty() || Sum(Gather(weights, rows)) > 0) {
      parts.emplace_back(domains.values[d], std::move(rows));
    } else {
      context.Notice(fmt::format("left out {}, whose classes all have a weight of zero",
                                 Quoted(domains.values[d])));
    }
  }
  if (parts.empty()) Fail<DataError>("every class has a weight of zero. Give some class a weight.");
  UntilUnchanged([&] { AddOnce(*this, data, parts, options, context); });
  return Map(parts, [](const auto& part) { return part.first; });
}

}  // namespace poolwise
