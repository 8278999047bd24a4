// The pool loader, on whole files.
#include "poolwise/pool.h"

#include "fuzz.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return poolwise::fuzz::Survive(
      data, size, [](const std::string& bytes, const poolwise::Runtime& runtime) {
        poolwise::Pool pool = poolwise::Pool::Parse(bytes);
        const poolwise::PoolInfo info = pool.Info();
        if (info.models.empty()) return;
        const poolwise::Table rows = poolwise::fuzz::RowsFor(info.schema);
        pool.Rank(rows, {}, runtime).diagnose(runtime);
        pool.Predict(rows, {}, runtime);
        pool.Remove({info.models.front().name});
      });
}
