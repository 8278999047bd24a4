// main_job POOL HISTORY TARGET BY TODAY: builds a pool, and prints a prediction for each row of
// TODAY.
#include <poolwise/pool.h>
#include <poolwise/read.h>

#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 6) throw std::invalid_argument("usage: main_job POOL HISTORY TARGET BY TODAY");
  poolwise::Pool pool{std::filesystem::path(argv[1])};
  pool.AddByDomain(poolwise::ReadDataset(argv[2], {.target = argv[3], .domains = argv[4]}));

  const poolwise::Table today = poolwise::ReadTable(argv[5], {.schema = pool.schema()});
  std::cerr << "best fit: " << pool.Rank(today).models.front().name << '\n';
  const poolwise::Predictions predictions = pool.Predict(today);
  for (std::size_t row = 0; row < predictions.rows(); ++row)
    std::cout << predictions.label(row) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
