// Formats results as text for a terminal, as JSON, or as a web page.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "poolwise/backtest.h"
#include "poolwise/error.h"
#include "poolwise/evaluate.h"
#include "poolwise/explain.h"
#include "poolwise/read.h"
#include "poolwise/stream.h"

namespace poolwise {

// In all three forms, names from the data are escaped, and no training row appears.
class Report {
 public:
  struct Content;
  explicit Report(std::shared_ptr<const Content> content) : content_(std::move(content)) {}

  const std::string& Conclusion() const;
  // Gives the conclusion in a sentence, followed by tables.
  std::string Text() const;
  std::string Json() const;
  // The page is one file that loads nothing else and runs no script. It names the version, and
  // shows `origin`, which may say what files and options it was made from.
  std::string Html(std::string_view origin = {}) const;

 private:
  std::shared_ptr<const Content> content_;
};

Report Describe(const Model& model);
Report Describe(const Evaluation& evaluation);
Report Describe(const MmdResult& result);
Report Describe(const PoolInfo& pool);
Report Describe(const FitSummary& fit);
Report Describe(const Blend& blend);
Report Describe(const GroupedPredictions& grouped);
Report Describe(const Assessment& batch);
Report Describe(std::span<const Assessment> batches);
// Reports what was predicted, after the assessments of the same rows, if there are any.
Report Describe(const Predictions& predictions, std::span<const Assessment> batches);
Report Describe(const Explanation& explanation);
// With `explain`, the text form also names the columns that differ most.
Report Describe(const Ranking& ranking, const Diagnosis& diagnosis, bool explain = false);
Report Describe(const BacktestResult& result);
Report Describe(const StreamSummary& summary);
// Reports how a file was understood. `features` are the columns that training would use.
Report Describe(const Table& table, const FileLayout& layout, const Dataset& features);

// Formats predictions as CSV or JSON Lines, a block at a time.
class PredictionWriter {
 public:
  struct Options {
    bool json = false;
    bool probabilities = false;
  };
  explicit PredictionWriter(Options options) : options_(options) {}

  // Returns the CSV header, and so fixes which classes get a column. It is empty for JSON.
  std::string Header(const std::vector<std::string>& classes, std::span<const Column> kept,
                     bool with_models);
  // `kept` columns come first. With `models`, a row whose model is empty has no prediction. The
  // first block brings the header, unless that has been asked for.
  std::string Format(const Predictions& predictions, std::span<const Column> kept,
                     std::span<const std::string> models = {});

 private:
  Options options_;
  bool started_ = false;
  std::vector<std::string> coverage_columns_;
  std::vector<std::string> classes_;
};

// Formats some rows of a table that was read with `ReadOptions::all_verbatim`, as CSV or JSON
// Lines. Each has its line number first, and last an empty column to fill in, unless `label` names
// one.
std::string FormatForLabelling(const Table& table, std::span<const std::size_t> rows,
                               const std::string& label, bool json);

// Formats each row's prediction, baseline and contributions as CSV or JSON Lines, after `kept`.
std::string FormatContributions(const Explanation& explanation, std::span<const Column> kept,
                                bool json);

// Formats an event as one line of JSON.
std::string ToJson(const StreamEvent& event);

}  // namespace poolwise
