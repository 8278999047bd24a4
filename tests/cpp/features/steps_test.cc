#include "features/steps.h"
#include <fmt/format.h>
#include "base/random.h"
#include "model/parts.h"
#include "poolwise/evaluate.h"
#include "scenarios.h"
#include "table/dates.h"

namespace poolwise::test {
namespace {

using RowMaker = std::function<std::pair<std::string, std::size_t>(std::size_t, Random&)>;

// Reads a table whose rows are `header`'s cells, followed by a label.
Dataset Made(const std::string& header, std::size_t rows, std::uint64_t seed, const RowMaker& make,
             std::optional<Schema> schema = std::nullopt) {
  Random random(seed);
  std::string text = header + ";label\n";
  for (std::size_t row = 0; row < rows; ++row) {
    const auto [cells, label] = make(row, random);
    text += fmt::format("{};k{}\n", cells, label);
  }
  const Scratch scratch;
  return ReadDataset(scratch.Write("t.csv", text), {.target = "label"},
                     {.decimal = '.', .schema = std::move(schema)});
}

// Trains, and returns the accuracy on new rows. On the way it checks that the model's answers
// survive saving, and depend on neither the threads nor the other rows.
double AccuracyAfterSteps(const std::string& header, std::size_t rows, const RowMaker& make,
                          const TrainOptions& options = TrainOptions::Fast()) {
  const Dataset data = Made(header, rows, 1, make);
  const Model model = Train(data, options);
  const Dataset test = Made(
      header, 500, 2, [&](auto row, Random& random) { return make(rows + row, random); },
      model.schema());
  const Predictions predictions = model.Predict(test.features);
  EXPECT_EQ(Train(data, options, {.threads = 1}).Serialize(), model.Serialize());
  EXPECT_EQ(Model::Parse(model.Serialize()).Predict(test.features).probabilities,
            predictions.probabilities);
  EXPECT_THAT(model.Predict(test.features.Slice(7, 8)).probabilities,
              testing::ElementsAreArray(predictions.probabilities_of(7)));
  return Accuracy(predictions, test);
}

std::string DayNumber(std::size_t day) {
  return FormatDate(kSecondsPerDay * static_cast<double>(day));
}

std::string Gibberish(Random& random, std::size_t letters) {
  std::string word;
  while (word.size() < letters) word += static_cast<char>('a' + random.Below(26));
  return word;
}

TEST(Steps, ReadWeekdaysAndTheTimeBetweenDates) {
  EXPECT_GT(AccuracyAfterSteps("day", 600,
                               [](auto, Random& random) {
                                 const std::size_t day = 10'000 + random.Below(3000);
                                 return std::pair(DayNumber(day), day % 7 < 2);
                               }),
            0.99);
  EXPECT_GT(AccuracyAfterSteps("sent;came", 600,
                               [](auto, Random& random) {
                                 const std::size_t day = 10'000 + random.Below(3000);
                                 const std::size_t wait = random.Below(20);
                                 return std::pair(DayNumber(day) + ';' + DayNumber(day + wait),
                                                  wait > 9);
                               }),
            0.99);
}

TEST(Steps, KeepTimeItselfOnlyIfItGainsGoingForward) {
  const auto features = [](const std::function<bool(std::size_t, Random&)>& flipped) {
    const Model model =
        Train(Made("day;x", 1500, 1,
                   [&](std::size_t row, Random& random) {
                     const double x = random.Uniform();
                     return std::pair(fmt::format("{};{}", DayNumber(10'000 + row), x),
                                      (x > 0.5) != flipped(row, random));
                   }),
              TrainOptions::Fast());
    return model.parts().encoder.fields().size();
  };
  EXPECT_EQ(features([](auto row, Random&) { return row > 700; }), 5);
  // This change is over just after the trial's earlier rows end.
  EXPECT_EQ(features([](auto row, Random&) { return row > 1000 && row < 1200; }), 4);
}

TEST(Steps, ReadWordsPairsAndPiecesInAnyScript) {
  const auto among_noise = [](const std::function<std::string(std::size_t, Random&)>& clue) {
    return AccuracyAfterSteps("text", 900, [&](auto, Random& random) {
      const std::size_t label = random.Below(3);
      std::string text;
      for (int k = 0; k < 5; ++k) text += Gibberish(random, 5) + ' ';
      return std::pair(text + clue(label, random), label);
    });
  };
  EXPECT_GT(among_noise([](auto label, Random&) {
              return std::array{"not good but bad", "not bad but good", "good not but bad"}[label];
            }),
            0.98);
  EXPECT_GT(among_noise([](auto label, Random& random) {
              return std::array{"refund", "invoice", "broken"}[label] + Gibberish(random, 4);
            }),
            0.98);
  EXPECT_GT(among_noise([](auto label, Random&) {
              return std::array{"\u5F88\u597D", "\u4E0D\u597D",
                                "\u041F\u041B\u041E\u0425\u041E"}[label];
            }),
            0.98);
}

TEST(Steps, GiveEachOfSeveralClassesItsShareOfALevel) {
  // The mean of the class codes would be the same at every level.
  const RowMaker make = [](auto, Random& random) {
    const std::size_t level = random.Below(300);
    return std::pair(fmt::format("z{:x}", Random(level).Bits()),
                     level % 2 == 0 ? 1 : 2 * random.Below(2));
  };
  EXPECT_GT(AccuracyAfterSteps("shop", 2000, make, {.learners = {"logistic"}}), 0.7);
}

TEST(Steps, ReadVectors) {
  const RowMaker make = [](auto, Random& random) {
    const auto vector = Map(Iota(300), [&](auto) { return 50 + random.Uniform(); });
    return std::pair(fmt::format("[{:.3f}]", fmt::join(vector, ", ")), Sum(vector) > 50.5 * 300);
  };
  EXPECT_GT(AccuracyAfterSteps("embedding", 1500, make), 0.85);
}

TEST(Steps, FindNothingInShuffledLabelsHoweverManyTheFolds) {
  const Dataset data = Made("shop;code;text", 1000, 1, [](auto, Random& random) {
    return std::pair(fmt::format("s{};{};{} a b c d", random.Below(300), random.Below(200),
                                 Gibberish(random, 4)),
                     random.Below(2));
  });
  TrainOptions options = TrainOptions::Fast();
  options.folds = 100;
  const MethodScore score = Evaluate(data, {.train = options}).scores.front();
  EXPECT_NEAR(score.accuracy, 0.5, 0.05);
  EXPECT_LT(score.log_loss, 0.71);
}

TEST(Steps, TrustNoLevelThatBelongsToOneGroup) {
  const auto shop = [](std::size_t row) { return row / 10; };
  Dataset data = Made("shop;x", 2000, 1, [&](std::size_t row, Random& random) {
    const std::size_t label = Random(shop(row)).Below(2);
    return std::pair(fmt::format("s{};{}", Random(shop(row)).Bits() % 9973,
                                 (label == 0 ? 0 : 0.7) + random.Uniform()),
                     label);
  });
  data.groups = Column::Numbers(
      "group", Map(Iota(2000), [&](std::size_t row) { return static_cast<double>(shop(row)); }));
  const Table batch({Column::Categories("shop", std::vector<std::string>{"new", "new"}),
                     Column::Numbers("x", {0.2, 1.5})});
  const Predictions predictions = Train(data, TrainOptions::Fast()).Predict(batch);
  EXPECT_GT(std::min(predictions.probabilities[0], predictions.probabilities[3]), 0.9);
}

TEST(Steps, AreCheckedWhenAModelIsLoaded) {
  const Dataset data = Made("shop;day", 300, 1, [](auto, Random& random) {
    const std::size_t shop = random.Below(20);
    return std::pair(fmt::format("s{};{}", shop, DayNumber(random.Below(9999))), shop % 2);
  });
  const Record steps = Train(data, TrainOptions::Fast()).parts().steps.Save();
  Schema swapped = data.schema;
  std::swap(swapped.fields[0], swapped.fields[1]);
  EXPECT_NO_THROW(Steps(steps, data.schema));
  EXPECT_THROW(Steps(steps, swapped), FileError);
}

}  // namespace
}  // namespace poolwise::test
