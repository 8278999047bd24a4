// native JOB TABLE [OTHER]: prints the least seconds that one call of the C++ library takes, with
// its input already in memory. sweep_jobs.py names the jobs and writes the files.
#include <algorithm>
#include <chrono>
#include <functional>
#include <iostream>
#include <string>

#include "poolwise/backtest.h"
#include "poolwise/evaluate.h"
#include "poolwise/stream.h"

namespace poolwise {
namespace {

using Call = std::function<void()>;

Call LabelledCall(const std::string& job, const std::string& path) {
  const Dataset data = ReadDataset(path, {.target = "label", .domains = "domain"});
  if (job == "train") return [=] { Train(data); };
  if (job == "evaluate") return [=] { Evaluate(data); };
  if (job == "backtest") return [=] { Backtest(data); };
  if (job == "learn") return [=] { Stream(Pool(), {.learn = true}).Process(data); };
  const auto source = job == "add" ? AddOptions::Source::kTrain : AddOptions::Source::kNone;
  return [=] { Pool().AddByDomain(data, {.source = source}); };
}

Call PoolCall(const std::string& job, const Table& rows, const Pool& pool) {
  if (job == "rank") return [=] { pool.Rank(rows); };
  if (job == "top") return [=] { pool.Rank(rows, {.top = 5}); };
  if (job == "predict") return [=] { pool.Predict(rows); };
  return [=] { Stream(pool, {.route_only = job == "route"}).Process(Dataset(rows)); };
}

Call MakeCall(const std::string& job, const std::string& path, const std::string& other) {
  if (job == "read") return [=] { ReadTable(path); };
  if (other.empty()) return LabelledCall(job, path);
  const Table rows = ReadTable(path);
  if (Pool::Recognizes(other)) return PoolCall(job, rows, Pool(std::filesystem::path(other)));
  if (Model::Recognizes(other)) return [=, model = Model::Load(other)] { model.Predict(rows); };
  const Table second = ReadTable(other);
  if (job == "mmd") return [=] { Mmd(rows, second); };
  return [=] { MmdTest(rows, second); };
}

double BestSeconds(const Call& call) {
  double best = 1e300;
  double spent = 0;
  // The first call may fill caches, so only a long one stands alone.
  for (int calls = 0; spent < (calls < 2 ? 2 : 0.3); ++calls) {
    const auto start = std::chrono::steady_clock::now();
    call();
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    best = std::min(best, time.count());
    spent += time.count();
  }
  return best;
}

}  // namespace
}  // namespace poolwise

int main(int argc, char** argv) try {
  if (argc < 3) throw std::invalid_argument("usage: native JOB TABLE [OTHER]");
  std::cout << poolwise::BestSeconds(poolwise::MakeCall(argv[1], argv[2], argc > 3 ? argv[3] : ""))
            << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
