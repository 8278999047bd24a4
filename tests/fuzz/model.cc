// The model loader. The checksum is made right, as a forger would, so that the fuzzer gets past it.
#include "poolwise/model.h"

#include <cstring>

#include "base/record.h"
#include "fuzz.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return poolwise::fuzz::Survive(
      data, size, [](std::string bytes, const poolwise::Runtime& runtime) {
        if (bytes.size() > 24) {
          const std::uint64_t checksum = poolwise::Hash(std::string_view(bytes).substr(24));
          std::memcpy(&bytes[16], &checksum, sizeof checksum);
        }
        const poolwise::Model model = poolwise::Model::Parse(bytes);
        model.Predict(poolwise::fuzz::RowsFor(model.schema()), runtime);
      });
}
