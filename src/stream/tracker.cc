#include "stream/tracker.h"

#include "base/fail.h"
#include "base/sequence.h"

namespace poolwise {
namespace {

// This bounds the timeline's size in memory and in checkpoints.
constexpr std::size_t kMaxStretches = 2000;

// Drops the shorter half of the stretches, each into the one before it.
void Coarsen(std::vector<StreamSummary::Stretch>& timeline) {
  const auto length = [&](std::size_t i) {
    return timeline[i + 1].first_row - timeline[i].first_row;
  };
  // The first and the last always stay.
  Indices kept = OrderBy(timeline.size(), [&](std::size_t i) {
    return i == 0 || i + 1 == timeline.size() ? 0 : ~length(i);
  });
  kept.resize(kept.size() / 2);
  std::ranges::sort(kept);
  timeline = Gather(timeline, kept);
  const auto repeats = std::ranges::unique(timeline, {}, &StreamSummary::Stretch::model);
  timeline.erase(repeats.begin(), repeats.end());
}

}  // namespace

void Tracker::Note(StreamEvent::Kind kind, std::string model, std::string detail) {
  summary_.switches += kind == StreamEvent::Kind::kSwitched ? 1 : 0;
  summary_.alarms += kind == StreamEvent::Kind::kNovel ? 1 : 0;
  summary_.models_added += kind == StreamEvent::Kind::kModelAdded ? 1 : 0;
  if (kind == StreamEvent::Kind::kModelRemoved && model == reported_) reported_.clear();
  events_.push_back({kind, summary_.rows, std::move(model), std::move(detail)});
}

void Tracker::Report(const std::string& model) {
  reported_ = model;
  summary_.timeline.push_back({summary_.rows, model});
  if (summary_.timeline.size() > kMaxStretches) Coarsen(summary_.timeline);
}

void Tracker::SeeLeader(const std::string& leader) {
  ++seen_;
  led_ = leader == challenger_ ? led_ + 1 : 1;
  if (led_ == 1) challenger_ = leader;
  if (leader == reported_) return;
  // The first rows are weak evidence, so the reported model follows the leader without an event.
  if (seen_ <= patience_ || reported_.empty()) {
    Report(leader);
  } else if (led_ >= patience_) {
    Note(StreamEvent::Kind::kSwitched, leader, "from " + reported_);
    Report(leader);
  }
}

void Tracker::SeeNovelty(const Novelty& novelty) {
  if (novelty.alarm() && !alarmed_) Note(StreamEvent::Kind::kNovel, reported_, novelty.Reason());
  // An alarm ends only well below the share that starts it, or a borderline one would repeat.
  constexpr double kAllClearShare = 0.25;
  alarmed_ = novelty.alarm() || (alarmed_ && novelty.novel_share > kAllClearShare);
}

Tracker::Tracker(std::size_t patience, const Record& record)
    : patience_(patience),
      summary_{record.GetCount("rows"), record.GetCount("switches"), record.GetCount("alarms"),
               record.GetCount("models_added")},
      reported_(record.GetOne<std::string>("reported")),
      challenger_(record.GetOne<std::string>("challenger")),
      led_(record.GetCount("led")),
      seen_(record.GetCount("seen")),
      alarmed_(record.GetFlag("alarmed")) {
  const auto& models = record.Get<std::string>("models");
  const auto& firsts = record.Get<double>("first_rows", models.size());
  for (std::size_t i = 0; i < models.size(); ++i)
    summary_.timeline.push_back({static_cast<std::size_t>(firsts[i]), models[i]});
}

Record Tracker::Save() const {
  Record record;
  record.PutCount("rows", summary_.rows)
      .PutCount("switches", summary_.switches)
      .PutCount("alarms", summary_.alarms)
      .PutCount("models_added", summary_.models_added)
      .PutOne("reported", reported_)
      .PutOne("challenger", challenger_)
      .PutCount("led", led_)
      .PutCount("seen", seen_)
      .PutCount("alarmed", alarmed_)
      .Put("models", Map(summary_.timeline, [](const auto& one) { return one.model; }))
      .Put("first_rows", Map(summary_.timeline,
                             [](const auto& one) { return static_cast<double>(one.first_row); }));
  return record;
}

}  // namespace poolwise
