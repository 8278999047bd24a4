#include "base/envelope.h"
#include "base/fail.h"
#include "ensemble/classifiers.h"
#include "model/parts.h"
#include "poolwise/file.h"
#include "table/limits.h"
#include "table/schema.h"

namespace poolwise {
namespace {

constexpr FileKind kModelFile{"\x89PWMODEL", 2, "model"};

Record SaveSummary(const TrainSummary& summary) {
  std::vector<std::string> members;
  for (const auto& member : summary.members)
    members.insert(members.end(), {member.learner, member.settings});
  std::vector<std::string> pairs;
  for (const auto& pair : summary.pairs)
    pairs.insert(pairs.end(), {pair.first, pair.second, pair.learner, pair.settings});
  Record record;
  record.PutCount("method", summary.method)
      .PutCount("rows", summary.rows)
      .PutCount("stored_rows", summary.stored_rows)
      .Put("members", std::move(members))
      .Put("weights", Map(summary.members, [](const auto& member) { return member.weight; }))
      .Put("pairs", std::move(pairs))
      .Put("tuning_errors", Map(summary.pairs, [](const auto& pair) { return pair.tuning_error; }))
      .Put("notes", summary.notes);
  return record;
}

TrainSummary LoadSummary(const Record& record) {
  TrainSummary summary{record.GetEnum<Method>("method"), record.GetCount("rows"),
                       record.GetCount("stored_rows")};
  const auto& weights = record.Get<double>("weights");
  const auto& members = record.Get<std::string>("members", 2 * weights.size());
  for (std::size_t i = 0; i < weights.size(); ++i)
    summary.members.push_back({members[2 * i], members[2 * i + 1], weights[i]});
  const auto& errors = record.Get<double>("tuning_errors");
  const auto& pairs = record.Get<std::string>("pairs", 4 * errors.size());
  for (std::size_t i = 0; i < errors.size(); ++i) {
    summary.pairs.push_back(
        {pairs[4 * i], pairs[4 * i + 1], pairs[4 * i + 2], pairs[4 * i + 3], errors[i]});
  }
  summary.notes = record.Get<std::string>("notes");
  return summary;
}

Model::Parts::Spread LoadSpread(const Record& record) {
  const auto& bytes = record.GetOne<std::string>("spread");
  RequireStored(!Unseal(kModelFile, bytes).Has("spread"), "spread");
  const auto& line = record.Get<double>("spread_line", 2);
  Model::Parts::Spread spread{Model::Parse(bytes), line[0], line[1]};
  RequireStored(spread.sizes.task() == Task::kRegress, "spread");
  return spread;
}

}  // namespace

std::string Model::Serialize() const {
  Record record;
  record.PutOne("schema", SaveSchema(parts_->schema))
      .PutOne("encoder", parts_->encoder.Save())
      .Put("classes", parts_->classes)
      .PutCount("label_type", parts_->label_type)
      .PutIndices("learned", parts_->learned)
      .PutOne("classifier", parts_->classifier->Save())
      .PutOne("summary", SaveSummary(parts_->summary));
  if (!parts_->steps.empty()) record.PutOne("steps", parts_->steps.Save());
  if (parts_->binner) record.PutOne("binner", parts_->binner->Save());
  if (parts_->sets.rows() > 0) record.PutOne("sets", parts_->sets.Save());
  if (parts_->rule) record.PutOne("rule", parts_->rule->Save());
  if (parts_->regresses()) record.PutOne("scale", parts_->scale.Save());
  if (const auto& spread = parts_->spread)
    record.PutOne("spread", spread->sizes.Serialize())
        .Put("spread_line", std::vector{spread->floor, spread->factor});
  return Seal(kModelFile, record);
}

Model Model::Parse(std::string_view bytes, const Readers& readers) {
  const Record record = Unseal(kModelFile, bytes);
  auto parts = std::make_shared<Parts>();
  parts->schema = LoadSchema(record.GetOne<Record>("schema"));
  if (record.Has("steps")) parts->steps = Steps(record.GetOne<Record>("steps"), parts->schema);
  const Schema features = parts->steps.FeatureSchema(parts->schema);
  parts->encoder = Encoder(record.GetOne<Record>("encoder"), features);
  if (record.Has("binner")) parts->binner.emplace(record.GetOne<Record>("binner"), features);
  parts->classes = record.Get<std::string>("classes");
  parts->label_type = record.GetEnum<LabelType>("label_type");
  parts->learned = record.GetIndices("learned", parts->classes.size());
  RequireStored(
      parts->learned.empty() == parts->regresses() && parts->learned.size() <= limits::kClasses,
      "classes");
  parts->classifier = LoadClassifier(record.GetOne<Record>("classifier"), parts->encoder.width(),
                                     parts->binner ? parts->binner->width() : 0, parts->outputs());
  parts->summary = LoadSummary(record.GetOne<Record>("summary"));
  if (record.Has("sets")) parts->sets = SetCalibration(record.GetOne<Record>("sets"));
  if (record.Has("rule") && !parts->regresses()) parts->rule.emplace(record.GetOne<Record>("rule"));
  if (parts->regresses()) parts->scale = TargetScale(record.GetOne<Record>("scale"));
  if (record.Has("spread")) parts->spread = LoadSpread(record);
  parts->readers = readers;
  parts->OrderClasses();
  return Model(std::move(parts));
}

bool Model::Recognizes(const std::filesystem::path& path) {
  return ReadFileStart(path, kModelFile.magic.size()) == kModelFile.magic;
}

void Model::Save(const std::filesystem::path& path) const {
  WriteFile(path, Serialize(), parts_->readers);
}

Model Model::Load(const std::filesystem::path& path) {
  const std::string bytes = ReadFile(path);
  try {
    return Parse(bytes, Readers::Of(path));
  } catch (const FileError& error) {
    Fail<FileError>("{}: {}", path.string(), error.message());
  }
}

}  // namespace poolwise
