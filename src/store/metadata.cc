#include "store/metadata.h"

#include <array>
#include <cmath>
#include <cstring>
#include <tuple>

#include "base/fail.h"
#include "table/labels.h"
#include "table/schema.h"

namespace poolwise {
namespace {

using Counters = std::array<std::uint64_t, 6>;

// Returns only the settings that the kernel's type makes use of.
auto Essentials(const Kernel& kernel) {
  const bool polynomial = kernel.type == Kernel::Type::kPolynomial;
  return std::tuple(kernel.type, kernel.gamma,
                    kernel.type == Kernel::Type::kGaussian && !kernel.gamma && kernel.three_widths,
                    polynomial ? kernel.degree : 0, polynomial ? kernel.offset : 0);
}

// Each option is stored as a number under the name of its field. One that a file lacks is unset.
Record SaveOptions(PoolOptions options) {
  Record record;
  record.PutCount("kernel", options.kernel->type);
  for (const std::vector<Option>& group : {options.kernel->Declare(), options.Declare()}) {
    for (const Option& option : group) {
      if (const auto number = option.Number(); number && option.field() != "type")
        record.PutOne(std::string(option.field()), *number);
    }
  }
  return record;
}

PoolOptions LoadOptions(const Record& record) {
  PoolOptions options{.kernel = Kernel{.type = record.GetEnum<Kernel::Type>("kernel")}};
  for (const std::vector<Option>& group : {options.kernel->Declare(), options.Declare()}) {
    for (const Option& option : group) {
      if (option.field() != "type" && record.Has(option.field()))
        RequireStored(option.SetNumber(record.GetOne<double>(option.field())), option.field());
    }
  }
  return Overlay(options, PoolOptions::Defaults());
}

Record SaveSettings(const PoolSettings& settings) {
  Record record;
  if (settings.keep_rows) record.PutWord("keep_rows", *settings.keep_rows);
  if (settings.no_rows) record.PutCount("no_rows", *settings.no_rows);
  if (settings.overall) record.PutCount("overall", *settings.overall);
  record.Put("order", settings.order);
  if (settings.metric) record.PutCount("metric", *settings.metric);
  if (!settings.positive.empty()) record.PutOne("positive", settings.positive);
  return record;
}

PoolSettings LoadSettings(const Record& record) {
  PoolSettings settings{.order = record.Get<std::string>("order")};
  if (record.Has("keep_rows")) settings.keep_rows = record.GetWord("keep_rows");
  if (record.Has("no_rows")) settings.no_rows = record.GetFlag("no_rows");
  if (record.Has("overall")) settings.overall = record.GetFlag("overall");
  if (record.Has("metric")) settings.metric = record.GetEnum<Metric>("metric");
  if (record.Has("positive")) settings.positive = record.GetOne<std::string>("positive");
  return settings;
}

template <std::size_t kCount>
std::uint64_t HashNumbers(const std::array<std::uint64_t, kCount>& numbers,
                          std::uint64_t seed = 0) {
  return Hash({reinterpret_cast<const char*>(numbers.data()), sizeof numbers}, seed);
}

}  // namespace

void PoolSettings::Update(const PoolSettings& given) {
  if (given.keep_rows) keep_rows = given.keep_rows;
  if (given.no_rows) no_rows = given.no_rows;
  if (given.overall) overall = given.overall;
  if (!given.order.empty()) order = given.order;
  if (given.metric) metric = given.metric;
  if (!given.positive.empty()) positive = given.positive;
}

PoolOptions PoolOptions::Paper() {
  return {.kernel = Kernel{.three_widths = false},
          .standardize = false,
          .size_correction = false,
          .weigh_columns = false,
          .sampling = Sampling::kRandom,
          .fingerprint_size = 0.2,
          .combine = Combine::kBest};
}

void PoolOptions::Validate() const {
  CheckLimits(*this);
  if (kernel) kernel->Validate();
  if (const double size = fingerprint_size.value_or(1); size > 1 && size != std::floor(size)) {
    Fail<OptionError>("{} is {}; give a number of rows, or a share below 1",
                      Mention(&PoolOptions::fingerprint_size), size);
  }
}

PoolOptions Overlay(const PoolOptions& given, const PoolOptions& fallback) {
  PoolOptions result = given;
  PoolOptions others = fallback;
  if (!result.kernel) result.kernel = others.kernel;
  const std::vector<Option> targets = result.Declare();
  const std::vector<Option> sources = others.Declare();
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (!targets[i].Number() && sources[i].Number()) targets[i].SetNumber(*sources[i].Number());
  }
  return result;
}

PoolOptions OverlayUnlessFixed(const PoolOptions& given, const PoolOptions& stored) {
  const auto require = [](bool same, std::string_view what) {
    if (same) return;
    Fail<OptionError>(
        "the pool's {} was fixed by its first add, and this one differs; leave it unset, or start "
        "another pool",
        what);
  };
  PoolOptions resolved = Overlay(given, stored);
  PoolOptions fixed = stored;
  require(Essentials(*resolved.kernel) == Essentials(*stored.kernel), "kernel");
  const std::vector<Option> now = resolved.Declare();
  const std::vector<Option> then = fixed.Declare();
  for (std::size_t i = 0; i < now.size(); ++i) {
    if (now[i].spec().fixed && now[i].Number() != then[i].Number())
      require(false,
              "setting of " + Spelled(now[i].Flag().empty() ? std::string(now[i].spec().off_flag)
                                                            : now[i].Flag(),
                                      now[i].spec().name, now[i].field()));
  }
  return resolved;
}

ModelKind MemberRecord::KindOf(std::uint64_t flags) {
  const std::uint64_t kind = (flags & 1U) | (flags >> 2U << 1U);
  RequireStored(kind < kEnumeratorCount<ModelKind>, "member kind");
  return static_cast<ModelKind>(kind);
}

std::uint64_t MemberRecord::Flags() const {
  const auto number = static_cast<std::uint64_t>(kind);
  return (number & 1U) | (number >> 1U << 2U) | (learned ? kLearnedFlag : 0);
}

std::uint64_t MemberRecord::Checksum() const {
  const std::array<std::uint64_t, 10> numbers = {
      fingerprint.id, fingerprint.hash, model.id,   model.hash, overall.id, overall.hash,
      rows,           fingerprint_rows, model_rows, Flags()};
  // Format 1 had no samples, so a member without one keeps the checksum that it had there.
  const std::uint64_t seed =
      sample_rows == 0 ? 0 : HashNumbers(std::array{sample.id, sample.hash, sample_rows});
  return Hash(name, Hash(uri, HashNumbers(numbers, seed)));
}

std::uint64_t MemberRecord::FitHash() const {
  if (sample_rows == 0) return 0;
  return Hash(name, HashNumbers(std::array{sample.hash, model.hash, fingerprint.hash}));
}

Metadata::Metadata(Schema schema, const PoolOptions& given, LabelType label_type)
    : schema(std::move(schema)),
      options(Overlay(given, PoolOptions::Defaults())),
      label_type(label_type) {}

Metadata::Metadata(const Record& record)
    : schema(LoadSchema(record.GetOne<Record>("schema"))),
      options(LoadOptions(record.GetOne<Record>("options"))),
      label_type(record.GetEnum<LabelType>("label_type")) {
  const Indices counts = record.GetIndices("class_members", std::size_t{1} << 31U);
  const auto& classes = record.Get<std::string>("classes", counts.size());
  for (std::size_t i = 0; i < counts.size(); ++i) members_by_class[classes[i]] = counts[i];
  Counters counters{};
  std::memcpy(counters.data(), record.Get<std::uint8_t>("counters", sizeof counters).data(),
              sizeof counters);
  std::tie(pinned_space.id, pinned_space.hash, next_blob, members, member_sum, fingerprint_sum) =
      std::tuple_cat(counters);
  if (!record.Has("settings")) return;  // Format 1 ends here.
  settings = LoadSettings(record.GetOne<Record>("settings"));
  sampled_members = record.GetCount("sampled_members");
  fit_sum = record.GetWord("fit_sum");
}

Record Metadata::Save() const {
  const Counters counters = {pinned_space.id, pinned_space.hash, next_blob,
                             members,         member_sum,        fingerprint_sum};
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(counters.data());
  Record record;
  record.PutOne("schema", SaveSchema(schema))
      .PutOne("options", SaveOptions(options))
      .PutCount("label_type", label_type)
      .Put("classes", Map(members_by_class, [](const auto& one) { return one.first; }))
      .PutIndices("class_members",
                  Map(members_by_class, [](const auto& one) { return one.second; }))
      .Put("counters", std::vector(bytes, bytes + sizeof counters))
      .PutOne("settings", SaveSettings(settings))
      .PutCount("sampled_members", sampled_members)
      .PutWord("fit_sum", fit_sum);
  return record;
}

PoolOptions Metadata::Resolve(const PoolOptions& given) const {
  return OverlayUnlessFixed(given, options);
}

std::uint64_t Metadata::SettingsKey() const {
  return Hash(SaveSchema(schema).Serialize(), Hash(SaveOptions(options).Serialize()));
}

MemberInfo Metadata::Info(const MemberRecord& record) const {
  return {.name = record.name,
          .uri = record.uri,
          .rows = record.rows,
          .fingerprint_rows = record.fingerprint_rows,
          .model_rows = record.model_rows,
          .has_model = static_cast<bool>(record.model),
          .kind = record.kind,
          .has_overall = record.sample_rows > 0 ? FitsOverall() : static_cast<bool>(record.overall),
          .learned = record.learned,
          .sample_rows = record.sample_rows};
}

bool Metadata::FitsOverall() const {
  return sampled_members > 1 && settings.overall.value_or(true);
}

std::uint64_t Metadata::FitKey() const {
  const std::array<std::uint64_t, 3> numbers = {fit_sum, schema.fields.size(),
                                                static_cast<std::uint64_t>(label_type)};
  return Hash(SaveSettings({.overall = FitsOverall(), .order = settings.order}).Serialize(),
              HashNumbers(numbers));
}

std::vector<std::string> Metadata::Classes() const {
  std::vector<std::string> classes =
      Map(members_by_class, [](const auto& one) { return one.first; });
  SortClasses(classes, label_type);
  return classes;
}

}  // namespace poolwise
