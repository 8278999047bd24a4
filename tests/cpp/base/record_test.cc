#include "base/record.h"

#include "support.h"

namespace poolwise::test {
namespace {

enum class Season : std::uint8_t { kSpring, kSummer, kAutumn };

TEST(Record, ChecksAStoredEnumAgainstTheEnumItself) {
  const auto load = [](double stored) {
    return Record().PutOne("season", stored).GetEnum<Season>("season");
  };
  EXPECT_EQ(load(2), Season::kAutumn);
  for (const double wrong : {3.0, -1.0, 256.0})
    EXPECT_THAT([&] { load(wrong); }, FailsWith<FileError>("damaged"));
}

}  // namespace
}  // namespace poolwise::test
