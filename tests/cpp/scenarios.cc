#include "scenarios.h"

#include <fmt/format.h>

#include <cmath>

#include "base/random.h"
#include "table/builder.h"

namespace poolwise::test {

Dataset Sites(const Indices& sites, std::size_t rows_each, std::uint64_t seed) {
  Rows rows = Noise(sites.size() * rows_each, 3, seed);
  std::vector<std::string> labels;
  std::vector<std::string> domains;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::size_t site = sites[row / rows_each];
    rows[row][row % 2] += 5;
    rows[row][2] += 8 * static_cast<double>(site);
    labels.push_back(std::to_string((row + site) % 2));
    domains.push_back(std::to_string(site));
  }
  Dataset data(ToTable(rows), Labels(labels));
  data.domains = Labels(domains);
  return data;
}

Pool PoolOfSites(std::size_t count, std::size_t rows_each) {
  AddOptions options = Quickly();
  options.overall = false;
  Pool pool;
  pool.AddByDomain(Sites(Iota(count), rows_each, 1), options);
  return pool;
}

Dataset Drifting(const Indices& domains, std::size_t rows_each, std::uint64_t seed) {
  Rows rows = Noise(domains.size() * rows_each, 3, seed);
  std::vector<std::string> labels;
  std::vector<std::string> names;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::size_t domain = domains[row / rows_each];
    Random random(domain);
    rows[row][0] +=
        5 * static_cast<double>(row % 3) + (domain % 2 == 0 ? 4 : -4) * (0.5 + random.Uniform());
    rows[row][2] += 20 * random.Uniform();
    labels.push_back(std::to_string(row % 3));
    names.push_back("d" + std::to_string(domain));
  }
  Dataset data(ToTable(rows), Labels(labels));
  data.domains = Labels(names);
  return data;
}

Pool DriftingPool(std::size_t count, const AddOptions& options) {
  Pool pool;
  pool.AddByDomain(Drifting(Iota(count), 120, 1), options);
  return pool;
}

std::map<std::string, double> Weights(const Blend& blend) {
  std::map<std::string, double> weights;
  for (const Blend::Share& share : blend.shares()) weights[share.name] = share.weight;
  return weights;
}

Dataset Shops(std::size_t rows, std::size_t shops, std::uint64_t seed) {
  Random random(seed);
  const Indices numbers = Map(Iota(rows), [&](std::size_t) { return random.Below(shops); });
  const auto names = Map(numbers, [](std::size_t shop) { return "shop " + std::to_string(shop); });
  const auto noise = Map(numbers, [&](std::size_t) { return random.Uniform(); });
  return Dataset(Table({Column::Numbers("noise", noise), Column::Categories("shop", names)}),
                 Labels(Map(numbers, [](std::size_t shop) { return std::to_string(shop % 2); })));
}

Dataset Disc(std::size_t rows, std::size_t columns, std::uint64_t seed) {
  return LabelledBy(Noise(rows, columns, seed),
                    [](const auto& row) { return std::hypot(row[0], row[1]) < 1.2; });
}

KernelFunction Laplacian(double gamma) {
  return [gamma](const auto& x, const auto& y) {
    return std::exp(-gamma *
                    std::inner_product(x.begin(), x.end(), y.begin(), 0.0, std::plus<>(),
                                       [](double a, double b) { return std::abs(a - b); }));
  };
}

Rows Altered(Rows rows, const std::function<void(std::size_t, std::vector<double>&)>& alter) {
  for (std::size_t i = 0; i < rows.size(); ++i) alter(i, rows[i]);
  return rows;
}

std::vector<double> Scores(const Ranking& ranking) {
  return Map(ranking.models, [](const RankedModel& one) { return one.mmd2; });
}

Pool Ladder(const Indices& order, const PoolOptions& options, const AddOptions& add) {
  Pool pool(options);
  for (const std::size_t i : order)
    pool.Add(std::to_string(i), Blobs(300, 3, 2, i, 3, static_cast<double>(i)), add);
  return pool;
}

Pool Crowd(std::size_t members, const PoolOptions& options) {
  const Rows centers = Noise(members, 3, 1);
  Rows rows = Noise(members * 20, 3, 2);
  for (std::size_t i = 0; i < rows.size() * 3; ++i)
    rows[i / 3][i % 3] += centers[i / 3 % members][i % 3];
  Dataset data(ToTable(rows));
  data.domains = Labels(
      Map(Iota(rows.size()), [&](std::size_t row) { return std::to_string(row % members); }));
  Pool pool(options);
  pool.AddByDomain(data);
  return pool;
}

Table Read(const std::string& text, const ReadOptions& options, const Runtime& runtime) {
  return ReadTable(Scratch().Write("data.csv", text), options, runtime);
}

std::string Cells(const Table& table) {
  const auto column_text = [](const Column& column) {
    return fmt::format(
        "{}{}", column.holds_numbers() ? '#' : '$',
        fmt::join(Map(Iota(column.size()), [&](std::size_t row) { return column.text(row); }),
                  "|"));
  };
  return fmt::to_string(fmt::join(Map(table.columns(), column_text), " "));
}

Column Words(const std::vector<std::string>& cells) { return Column::Categories("x", cells); }

std::vector<std::string> Members(const Pool& pool) {
  return Map(pool.Info().models, [](const MemberInfo& one) { return one.name; });
}

void ExpectRightOrRefused(const std::string& bytes,
                          const std::function<std::vector<double>(const std::string&)>& answer) {
  const std::vector<double> right = answer(bytes);
  Random random(1);
  int refused = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    std::string damaged = bytes;
    char& byte = damaged[random.Below(trial % 3 == 0 ? std::min<std::size_t>(bytes.size(), 5000)
                                                     : bytes.size())];
    byte = static_cast<char>(static_cast<unsigned char>(byte) ^ (1U << random.Below(8)));
    if (trial % 10 == 0) damaged = bytes.substr(0, 100 + random.Below(bytes.size() - 100));
    try {
      ASSERT_EQ(answer(damaged), right) << trial;
    } catch (const FileError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

Dataset Runs(const std::vector<double>& levels, std::size_t length, std::size_t flipped_from) {
  TableBuilder rows;
  std::vector<std::string> labels;
  for (std::size_t run = 0; run < levels.size(); ++run) {
    rows.Append(Blobs(length, 3, 2, 100 + run, 5, levels[run]).features);
    for (std::size_t i = 0; i < length; ++i)
      labels.push_back(std::to_string((i + (run >= flipped_from ? 1 : 0)) % 2));
  }
  return Dataset(rows.Finish(), Labels(labels));
}

Dataset Part(const Dataset& data, std::size_t begin, std::size_t end) {
  return Dataset(data.features.Slice(begin, end), data.labels->Slice(begin, end));
}

Pool TwoStates(const PoolOptions& options) {
  Pool pool(options);
  pool.Add("low", Blobs(100, 3, 2, 1, 5, 0), Quickly());
  pool.Add("high", Blobs(100, 3, 2, 2, 5, 6), Quickly());
  return pool;
}

void ExpectProper(const Predictions& predictions) {
  for (std::size_t row = 0; row < predictions.rows(); ++row) {
    EXPECT_NEAR(Sum(predictions.probabilities_of(row)), 1, 1e-12);
    EXPECT_GE(std::ranges::min(predictions.probabilities_of(row)), 0);
    EXPECT_EQ(predictions.labels[row], ArgMax(predictions.probabilities_of(row)));
  }
}

}  // namespace poolwise::test
