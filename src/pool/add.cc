// Checks what is to be added, and divides its rows among the new members.
#include "base/fail.h"
#include "model/parts.h"
#include "model/recipe.h"
#include "model/target.h"
#include "pool/new_members.h"
#include "poolwise/types.h"
#include "store/metadata.h"
#include "table/domains.h"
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

void CheckAdd(const AddOptions& options, bool no_rows, const PoolOptions& pool,
              const Schema& schema, const Table& cells) {
  CheckLimits(options);
  options.train.Validate();
  if ((options.source == Source::kGiven) != options.model.has_value())
    Fail<OptionError>("give a model if, and only if, the source is kGiven");
  if (options.model) {
    const Table columns(cells.Slice(0, 0).columns(), "the pool", schema.named);
    Conform(options.model->schema(), columns);
  }
  if (options.append && (options.replace || options.source != Source::kTrain)) {
    Fail<OptionError>(
        "{} trains a member again on more rows, so it cannot go with {} or a given model",
        Mention(&AddOptions::append), Mention(&AddOptions::replace));
  }
  if (!no_rows) return;
  if (options.keep_rows.value_or(0) > 0) {
    Fail<OptionError>("a pool with {} keeps no rows; leave out {}, or turn that off with {}",
                      Mention(&AddOptions::no_rows), Mention(&AddOptions::keep_rows),
                      Spelled("--with-rows", "no_rows=False", "`no_rows = false`"));
  }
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
  RequireTask(info.task(), given.task());
  if (options.model && options.model->task() != given.task())
    Fail<DataError>("the model's task is {}, but that of the labels is {}.",
                    NameOf(options.model->task()), NameOf(given.task()));
  if (given.task() == Task::kRegress) {
    CheckTarget(given, options.train);
    Dataset data = given;
    data.labels = WithoutValues(*given.labels, info.schema.missing);
    return data;
  }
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
                bool no_rows, const Context& context) {
  for (const auto& [name, rows] : parts) {
    if (name.empty()) Fail<OptionError>("a member needs a name");
    if (!options.replace && !options.append && pool.Has(name, context))
      FailOnTakenName(pool.name(), name);
    if (no_rows && rows.size() < kMinHiddenRows) {
      Fail<DataError>("{} needs at least {} rows, and {} has {}: moments would give them away.",
                      Mention(&AddOptions::no_rows), kMinHiddenRows, Quoted(name), rows.size());
    }
  }
  // The order may name members that are still to come, so a name that is absent is no error.
  std::vector<std::string> absent = options.order;
  CheckOrder(absent, absent);
  std::erase_if(absent, [&](const std::string& name) {
    return std::ranges::count(parts, name, &NamedRows::value_type::first) > 0 ||
           pool.Has(name, context);
  });
  if (!absent.empty())
    context.Notice(fmt::format("the order names {}, which the pool lacks", QuotedList(absent)));
}

// Puts the sample of the member of the same name, if there is one, before the part's own rows.
void PrependSample(MemberRows& part, const Catalog& pool, const Context& context) {
  if (!part.data.labels)
    Fail<OptionError>("{} needs labels; {}", Mention(&AddOptions::append), GiveLabels());
  // A member that another writer adds after this line must not pass for one without a sample.
  const bool existed = pool.Has(part.name, context);
  const std::optional<Catalog::StoredSample> old =
      pool.FindSample(part.name, part.data.schema, context);
  part.extends = old ? old->hash : 0;
  if (!old && !(existed && pool.Has(part.name, context))) return;
  if (!old || !old->sample.trained()) {
    Fail<DataError>(
        "{} was not trained here from a stored sample, so no rows can be appended to it. Give all "
        "its rows, with {}.",
        Quoted(part.name), Mention(&AddOptions::replace));
  }
  if (const std::size_t kept = old->sample.data.features.rows(); kept < old->training_rows) {
    context.Notice(fmt::format("{} kept only {} of its {}, and is trained again on those",
                               Quoted(part.name), kept, Counted(old->training_rows, "row")));
  }
  part.data = Concatenate(std::array{old->sample.data, part.data});
  if (SaveRecipe(part.train).Serialize() == SaveRecipe({}).Serialize())
    part.train = old->sample.recipe;
}

void AddOnce(Catalog& pool, const Dataset& given, const NamedRows& named, const AddOptions& options,
             const Context& context) {
  const std::optional<PoolInfo> info = pool.Summary(context);
  PoolSpec spec{info ? WiderOf(*info, given, context) : given.schema,
                info ? info->options : Overlay(pool.given(), PoolOptions::Defaults()),
                given.labels ? given.label_type : options.label_type};
  if (options.model) spec.label_type = options.model->label_type();
  spec.readers = given.readers & (options.model ? options.model->parts().readers : Readers());
  spec.settings = PoolSettings::Of(options);
  PoolSettings settings = info ? info->settings : PoolSettings();
  settings.Update(spec.settings);
  const bool no_rows = settings.no_rows.value_or(false);

  Dataset data = given;
  Absorb(spec.schema, {.missing = given.schema.missing});
  data.features = Conform(spec.schema, given.features);
  Absorb(spec.schema, SchemaOf(data.features));
  data.schema = spec.schema;
  CheckAdd(options, no_rows, spec.options, spec.schema, data.features);
  CheckNames(named, pool, options, no_rows, context);
  WarnOfSuspectColumns(data, context);

  std::vector<MemberRows> parts;
  for (const auto& [name, rows] : named) {
    MemberRows& part = parts.emplace_back(MemberRows{name, data.Take(rows), options.train});
    if (options.append) PrependSample(part, pool, context);
    if (no_rows) part.train = WithoutStoredRows(part.train, data.task());
  }
  const std::vector<NewMember> members = MakeMembers(pool, parts, options, settings, spec, context);
  context.Check();
  pool.Insert(members, spec, options.replace, context);
}

// `chosen` says that the user picked the length of the periods that name the domains.
void CheckDomains(const std::string& column, const Factor& domains, bool chosen,
                  const Context& context) {
  // Past this many domains, very small ones are more likely a mistake than a plan.
  constexpr std::size_t kManyDomains = 50;
  constexpr std::size_t kFewRows = 20;
  const std::size_t count = domains.values.size();
  const std::size_t rows = domains.codes.size();
  if (count <= kManyDomains || rows >= kFewRows * count || chosen) return;
  const std::string evidence =
      fmt::format("{} has {} distinct values in {} rows", Quoted(column), count, rows);
  if (OrderByDate(domains.values)) {
    Fail<DataError>("{}, which leaves too few rows for each model. Divide by a period, as in {}.",
                    evidence,
                    Spelled(fmt::format("--by {}:month", column), "period=\"month\"",
                            "`Periods(dates, Period::kMonth)`"));
  }
  if (2 * count > rows)
    Fail<DataError>("{}, so it looks like an id. Divide by a column that many rows share.",
                    evidence);
  context.Notice(fmt::format(
      "{}, so each member learns from very few; a column that more rows share may do better",
      evidence));
}

}  // namespace

void Catalog::Add(const std::string& member, const Dataset& given, const AddOptions& options,
                  const Context& context) {
  const Dataset data = CheckRows(*this, given, options, context);
  const NamedRows parts = {{member, UsableRows(data, context)}};
  UntilUnchanged([&] { AddOnce(*this, data, parts, options, context); });
}

std::vector<std::string> Catalog::AddByDomain(const Dataset& given, const AddOptions& options,
                                              const Context& context) {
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
  CheckDomains(data.domains->name(), domains, given.domains->format().declared, context);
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
