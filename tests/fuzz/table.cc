// Every parser behind the table reader: delimited text, ARFF, LIBSVM text, .npy and gzip.
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"
#include "poolwise/read.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const int file = memfd_create("table", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) < 0) return -1;
  return poolwise::fuzz::Survive(
      data, size, [](const std::string& bytes, const poolwise::Runtime& runtime) {
        const std::string path = "/proc/self/fd/" + std::to_string(file);
        poolwise::ReadOptions options{.live = bytes.size() % 5 == 0,
                                      .tolerant = bytes.size() % 3 == 0};
        options.schema = poolwise::ReadDataset(path, {}, options, runtime).schema;
        poolwise::ReadTable(path, options, runtime);
      });
}
