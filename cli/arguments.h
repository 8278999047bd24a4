// The command line, parsed and checked.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "poolwise/backtest.h"
#include "poolwise/evaluate.h"
#include "poolwise/explain.h"
#include "poolwise/report.h"
#include "poolwise/stream.h"

namespace poolwise::cli {

class Console;
struct Arguments;
using Command = void (*)(const Arguments&, Console&);

struct Arguments {
  Command command = nullptr;
  std::string store;  // a model or a pool
  std::string data;
  std::vector<std::string> others;  // member names, or further files
  std::string name;
  std::string model;
  std::string output;
  std::string report;
  std::string known;  // These two name columns of a batch.
  std::string given;
  std::string background;
  std::string line;  // This is the whole command, for a page to show.
  std::string events;
  std::string checkpoint;
  std::vector<std::string> keep;

  bool json = false;
  bool quiet = false;
  bool probabilities = false;
  bool explain = false;
  bool fail_on_novel = false;
  bool test = false;
  bool unpin = false;
  bool no_model = false;
  int threads = 0;

  ReadOptions read;
  Roles roles;
  std::optional<Task> task;
  TrainOptions train;
  PoolOptions pool;
  AddOptions add;
  RankOptions rank;
  BlendOptions blend;
  SuggestOptions suggest;
  ExplainOptions explanation;
  Kernel kernel;
  MmdOptions mmd;
  EvaluateOptions evaluate;
  BacktestOptions backtest;
  StreamOptions stream;
  TestOptions permutation;
};

// Returns an exit code if there is nothing to run: after --help, or on bad usage.
std::optional<int> Parse(int argc, const char* const* argv, Arguments& arguments);

}  // namespace poolwise::cli
