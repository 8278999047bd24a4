#include "store/head.h"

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

// Only what the kernel's type makes use of.
auto Essentials(const Kernel& kernel) {
  const bool polynomial = kernel.type == Kernel::Type::kPolynomial;
  return std::tuple(kernel.type, kernel.gamma,
                    kernel.type == Kernel::Type::kGaussian && !kernel.gamma && kernel.three_widths,
                    polynomial ? kernel.degree : 0, polynomial ? kernel.offset : 0);
}

Record SaveOptions(const PoolOptions& options) {
  const Kernel& kernel = *options.kernel;
  Record record;
  record.PutCount("kernel", kernel.type)
      .PutCount("three_widths", kernel.three_widths)
      .PutCount("degree", kernel.degree)
      .PutOne("offset", kernel.offset)
      .PutCount("standardize", *options.standardize)
      .PutCount("size_correction", *options.size_correction)
      .PutCount("weigh_columns", *options.weigh_columns)
      .PutCount("sampling", *options.sampling)
      .PutCount("combine", *options.combine);
  if (kernel.gamma) record.PutOne("gamma", *kernel.gamma);
  if (options.fingerprint_size) record.PutOne("fingerprint_size", *options.fingerprint_size);
  return record;
}

PoolOptions LoadOptions(const Record& record) {
  const auto if_there = [&](std::string_view name) {
    return record.Has(name) ? std::optional(record.GetOne<double>(name)) : std::nullopt;
  };
  return {Kernel{record.GetCount("kernel", Kernel::Type::kCustom), if_there("gamma"),
                 record.GetCount("three_widths", true), record.GetCount("degree", 100),
                 record.GetOne<double>("offset")},
          record.GetCount("standardize", true),
          record.GetCount("size_correction", true),
          record.GetCount("weigh_columns", true),
          record.GetCount("sampling", Sampling::kRandom),
          if_there("fingerprint_size"),
          record.GetCount("combine", Combine::kUniform)};
}

}  // namespace

PoolOptions PoolOptions::Paper() {
  return {
      Kernel{.three_widths = false}, false, false, false, Sampling::kRandom, 0.2, Combine::kBest};
}

PoolOptions DefaultPoolOptions() {
  return {Kernel{}, true, true, false, Sampling::kHerded, std::nullopt, Combine::kBlend};
}

void PoolOptions::Validate() const {
  if (kernel) kernel->Validate();
  const double size = fingerprint_size.value_or(1);
  if (!(size > 0 && size <= 1e9) || (size > 1 && size != std::floor(size))) {
    Fail<OptionError>("the fingerprint size is {}; give a number of rows, or a share below 1",
                      size);
  }
}

PoolOptions Overlay(const PoolOptions& given, const PoolOptions& fallback) {
  const auto pick = [&](auto field) { return given.*field ? given.*field : fallback.*field; };
  return {pick(&PoolOptions::kernel),          pick(&PoolOptions::standardize),
          pick(&PoolOptions::size_correction), pick(&PoolOptions::weigh_columns),
          pick(&PoolOptions::sampling),        pick(&PoolOptions::fingerprint_size),
          pick(&PoolOptions::combine)};
}

std::uint64_t Entry::Checksum() const {
  const std::array<std::uint64_t, 10> numbers = {
      fingerprint.id, fingerprint.hash, model.id,   model.hash, overall.id, overall.hash,
      rows,           fingerprint_rows, model_rows, Flags()};
  return Hash(name,
              Hash(uri, Hash({reinterpret_cast<const char*>(numbers.data()), sizeof numbers})));
}

MemberInfo Entry::Info() const {
  return {name,       uri,
          rows,       fingerprint_rows,
          model_rows, static_cast<bool>(model),
          external,   static_cast<bool>(overall),
          learned};
}

Head::Head(Schema schema, const PoolOptions& given, LabelType label_type)
    : schema(std::move(schema)),
      options(Overlay(given, DefaultPoolOptions())),
      label_type(label_type) {}

Head::Head(const Record& record)
    : schema(LoadSchema(record.GetOne<Record>("schema"))),
      options(LoadOptions(record.GetOne<Record>("options"))),
      label_type(record.GetCount("label_type", LabelType::kBoolean)) {
  const Indices counts = record.GetIndices("class_members", std::size_t{1} << 31U);
  const auto& classes = record.Get<std::string>("classes", counts.size());
  for (std::size_t i = 0; i < counts.size(); ++i) members_by_class[classes[i]] = counts[i];
  Counters counters{};
  std::memcpy(counters.data(), record.Get<std::uint8_t>("counters", sizeof counters).data(),
              sizeof counters);
  std::tie(pinned_space.id, pinned_space.hash, next_blob, members, entry_sum, fingerprint_sum) =
      std::tuple_cat(counters);
}

Record Head::Save() const {
  const Counters counters = {pinned_space.id, pinned_space.hash, next_blob,
                             members,         entry_sum,         fingerprint_sum};
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(counters.data());
  Record record;
  record.PutOne("schema", SaveSchema(schema))
      .PutOne("options", SaveOptions(options))
      .PutCount("label_type", label_type)
      .Put("classes", Map(members_by_class, [](const auto& one) { return one.first; }))
      .PutIndices("class_members",
                  Map(members_by_class, [](const auto& one) { return one.second; }))
      .Put("counters", std::vector(bytes, bytes + sizeof counters));
  return record;
}

PoolOptions Head::Resolve(const PoolOptions& given) const {
  PoolOptions resolved = Overlay(given, options);
  const auto require = [](bool same, std::string_view what) {
    if (same) return;
    Fail<OptionError>(
        "the pool's {0} was fixed by its first add, and this one differs; leave the {0} unset, or "
        "start another pool",
        what);
  };
  require(Essentials(*resolved.kernel) == Essentials(*options.kernel), "kernel");
  require(resolved.standardize == options.standardize, "scaling");
  require(resolved.size_correction == options.size_correction, "size correction");
  require(resolved.weigh_columns == options.weigh_columns, "column weighting");
  return resolved;
}

std::uint64_t Head::SettingsKey() const {
  return Hash(SaveSchema(schema).Serialize(), Hash(SaveOptions(options).Serialize()));
}

std::vector<std::string> Head::Classes() const {
  std::vector<std::string> classes =
      Map(members_by_class, [](const auto& one) { return one.first; });
  SortClasses(classes, label_type);
  return classes;
}

}  // namespace poolwise
