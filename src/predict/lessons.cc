#include "predict/lessons.h"

namespace poolwise {

Lessons::Lessons(const Record& record, const Schema& schema)
    : tested_domains(record.GetCount("tested_domains")),
      ordered(record.GetFlag("ordered")),
      trust_when_new(record.GetOne<double>("trust_when_new")),
      familiarity(record.GetOne<Record>("familiarity")),
      classes(record.Get<std::string>("classes")) {
  RequireStored(
      trust_when_new > 0 && trust_when_new <= 1 && (classes.size() > 1) != record.Has("errors"),
      "lessons");
  if (record.Has("errors")) {
    const auto& outlooks = record.Get<Record>("errors", 2);
    values = {std::nullopt, ErrorOutlook(outlooks[0]), ErrorOutlook(outlooks[1])};
    if (record.Has("shrinkage"))
      values->shrinkage = Shrinkage::Load(record.GetOne<Record>("shrinkage"));
    return;
  }
  const auto& figures = record.Get<double>("scores", 4);
  scores = {figures[0],
            figures[1],
            figures[2],
            figures[3],
            Outlook(record.GetOne<Record>("unadapted_outlook")),
            Outlook(record.GetOne<Record>("adapted_outlook"))};
  if (!record.Has("coordinates")) return;
  coordinates.emplace(record.GetOne<Record>("coordinates"), schema);
  if (record.Has("adapter"))
    adapter.emplace(record.GetOne<Record>("adapter"), classes.size(), coordinates->width());
}

double Lessons::Gain() const {
  if (!values) return scores.adapted - scores.unadapted;
  return values->shrinkage ? 1 - values->adapted.rmse() / values->unadapted.rmse() : 0;
}

Record Lessons::Save() const {
  Record record;
  record.PutCount("tested_domains", tested_domains)
      .PutCount("ordered", ordered)
      .PutOne("trust_when_new", trust_when_new)
      .PutOne("familiarity", familiarity.Save())
      .Put("classes", classes);
  if (values) {
    record.Put("errors", std::vector{values->unadapted.Save(), values->adapted.Save()});
    if (values->shrinkage) record.PutOne("shrinkage", values->shrinkage->Save());
    return record;
  }
  record
      .Put("scores", std::vector{scores.unadapted, scores.adapted, scores.skewed_unadapted,
                                 scores.skewed_adapted})
      .PutOne("unadapted_outlook", scores.unadapted_outlook.Save())
      .PutOne("adapted_outlook", scores.adapted_outlook.Save());
  if (coordinates) record.PutOne("coordinates", coordinates->Save());
  if (adapter) record.PutOne("adapter", adapter->Save());
  return record;
}

}  // namespace poolwise
