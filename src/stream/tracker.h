#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/record.h"
#include "poolwise/stream.h"

namespace poolwise {

// Decides which model a stream reports, and which events. It is told the nearest member (the
// leader) at each row, and the result of the alarm once per window.
class Tracker {
 public:
  explicit Tracker(std::size_t patience) : patience_(patience) {}
  Tracker(std::size_t patience, const Record& record);
  Record Save() const;

  const StreamSummary& summary() const { return summary_; }
  const std::string& reported() const { return reported_; }
  std::vector<StreamEvent> TakeEvents() { return std::exchange(events_, {}); }

  void CountRows(std::size_t rows) { summary_.rows += rows; }
  void SeeLeader(const std::string& leader);
  void SeeNovelty(const Novelty& novelty);
  void Note(StreamEvent::Kind kind, std::string model, std::string detail);

 private:
  void Report(const std::string& model);

  std::size_t patience_;
  StreamSummary summary_;
  std::vector<StreamEvent> events_;
  std::string reported_;
  std::string challenger_;
  std::size_t led_ = 0;   // The challenger has led for this many consecutive rows.
  std::size_t seen_ = 0;  // It counts the calls of `SeeLeader`.
  bool alarmed_ = false;
};

}  // namespace poolwise
