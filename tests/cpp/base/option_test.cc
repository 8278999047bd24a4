#include "poolwise/option.h"

#include "poolwise/backtest.h"
#include "poolwise/evaluate.h"
#include "poolwise/stream.h"
#include "support.h"

namespace poolwise::test {
namespace {

TEST(Option, IsSetByNameWithinItsLimits) {
  TrainOptions options;
  SetOption(options, "trees", 50.0);
  SetOption(options, "method", std::string("DOAO"));
  SetOption(options, "time_limit", 0.5);
  EXPECT_EQ(std::tuple(options.trees, options.method, options.time_limit_seconds),
            std::tuple(50, Method::kDoao, 0.5));
  for (const OptionValue& wrong :
       std::vector<OptionValue>{0.0, 2.5, -1.0, 1e9, NAN, true, std::string("a")}) {
    EXPECT_THAT([&] { SetOption(options, "trees", wrong); },
                FailsWith<OptionError>("give a whole number from 1 to 10000"));
  }
  EXPECT_THAT([&] { SetOption(options, "tree", 1.0); }, FailsWith<OptionError>("no option"));
  EXPECT_EQ(options.trees, 50);
}

TEST(Option, IsNamedAsEachCallerSpellsIt) {
  const std::string message = Mention(&TrainOptions::time_limit_seconds) + " " +
                              Mention(&AddOptions::overall) + " " +
                              Mention(&ReadOptions::missing, "n/a");
  EXPECT_EQ(Render(message, Spelling::kCommandLine),
            R"(--time-limit --no-overall --missing "n/a")");
  EXPECT_EQ(Render(message, Spelling::kPython), R"(time_limit overall=False missing="n/a")");
  EXPECT_EQ(Render(message, Spelling::kCpp),
            R"(`time_limit_seconds` `overall = false` `missing = {"n/a"}`)");
}

template <typename... Groups>
void ExpectWellDeclared(Groups... groups) {
  for (const std::vector<Option>& group : {groups.Declare()...}) {
    for (const Option& option : group) {
      EXPECT_THAT(std::string(option.spec().help), testing::MatchesRegex("[A-Z].*\\."));
      EXPECT_NO_THROW(option.Check()) << option.spec().name;
    }
  }
}

TEST(Option, EachHasHelpAndAValidDefault) {
  ExpectWellDeclared(TrainOptions(), TrainOptions::Paper(), EvaluateOptions(), BacktestOptions(),
                     Kernel(), MmdOptions(), TestOptions(), PoolOptions::Defaults(),
                     PoolOptions::Paper(), AddOptions(), RankOptions(), BlendOptions(),
                     StreamOptions(), ReadOptions());
}

}  // namespace
}  // namespace poolwise::test
