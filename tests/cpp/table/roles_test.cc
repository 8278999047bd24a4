#include <fmt/format.h>
#include <gtest/gtest.h>
#include "base/random.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Roles, LeaveOutWhatOnlyNamesRowsUnlessIncluded) {
  std::string text = ",n,user,when,part_id,x,valid,label\n";
  for (int i = 0; i < 12; ++i)
    text += fmt::format("{},{},u{},2024-01-{:02},{},{},{},a\n", 3 * i, i + 1, i, i % 3 + 1, i % 4,
                        i % 5, i % 3);
  Listener listener;
  EXPECT_THAT(AssignRoles(Read(text), {.target = "8"}, listener.runtime()).features.names(),
              ElementsAre("when", "part_id", "x", "valid"));
  EXPECT_THAT(listener.heard, testing::AllOf(HasSubstr("\"user\", which looks like an id"),
                                             HasSubstr("Roles::include")));
  EXPECT_THAT(AssignRoles(Read(text), {.target = "label", .ignore = {"x"}, .include = {"n"}})
                  .features.names(),
              ElementsAre("n", "when", "part_id", "valid"));
}

std::string TypeAsFeature(const std::string& name,
                          const std::function<double(std::size_t)>& value) {
  const Column other = Column::Numbers("other", std::vector(300, 0.5));
  const Dataset data =
      AssignRoles(Table({other, Column::Numbers(name, Map(Iota(300), std::cref(value)))}), {});
  return data.schema.fields.size() == 1 ? "none" : std::string(NameOf(data.schema.fields[1].type));
}

TEST(Roles, TellSerialNumbersFromMeasurements) {
  Random random(0);
  double serial = 5000;
  EXPECT_EQ(TypeAsFeature("ref", [&](auto) { return serial += 1 + random.Below(5000); }), "none");
  EXPECT_EQ(TypeAsFeature("ref", [](auto i) { return 1000 + i * 37 % 300 * 4; }), "none");
  EXPECT_EQ(TypeAsFeature("__index_level_0__", [](auto i) { return i % 50; }), "none");
  EXPECT_EQ(TypeAsFeature("income", [&](auto) { return random.Below(10'000'000); }), "number");
  EXPECT_EQ(TypeAsFeature("income", [](auto i) { return std::round(1e4 * std::pow(1.02, i)); }),
            "number");
}

TEST(Roles, LetValuesDecideWhatANameSuggests) {
  EXPECT_EQ(TypeAsFeature("has_valid_id", [](auto i) { return i % 2; }), "number");
  EXPECT_EQ(TypeAsFeature("storeID", [](auto i) { return 1 + i % 5; }), "id");
  EXPECT_EQ(TypeAsFeature("order", [](std::size_t i) { return 50'000 + i / 3; }), "id");
  EXPECT_EQ(TypeAsFeature("ref", [](auto i) { return i == 7 ? NAN : 100.0 + 3 * i; }), "none");
  EXPECT_EQ(TypeAsFeature("paid", [](auto i) { return 1 + i % 5; }), "number");
  EXPECT_EQ(TypeAsFeature("day", [](auto i) { return 20240101 + i % 28; }), "date");
  EXPECT_EQ(TypeAsFeature("created_at", [](auto i) { return 1.7e12 + 1e6 * i; }), "date");
}

}  // namespace
}  // namespace poolwise::test
