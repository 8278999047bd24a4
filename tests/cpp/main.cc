#include <gmock/gmock.h>

#include <cstdlib>

#include "base/sequence.h"
#include "poolwise/runtime.h"
#include "simd/target.h"

// Under POOLWISE_SIMD the suite must run on exactly that instruction set, from start to end.
int main(int argc, char** argv) {
  constexpr int kSkipped = 77;
  testing::InitGoogleMock(&argc, argv);
  const char* limit = std::getenv("POOLWISE_SIMD");  // NOLINT(concurrency-mt-unsafe): one thread
  if (limit != nullptr && !poolwise::Contains(poolwise::simd::InstructionSets(), limit))
    return kSkipped;
  const auto on_target = [&] { return limit == nullptr || poolwise::InstructionSet() == limit; };
  return on_target() && RUN_ALL_TESTS() == 0 && on_target() ? EXIT_SUCCESS : EXIT_FAILURE;
}
