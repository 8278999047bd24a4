// Parquet, through Arrow C++ where the build found it.
#include "base/fail.h"
#include "table/read/format.h"

#ifdef POOLWISE_PARQUET
#include <arrow/buffer.h>
#include <arrow/c/bridge.h>
#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/file_reader.h>

#include <filesystem>
#include <limits>

#include "table/read/arrow_stream.h"
#endif

namespace poolwise {

#ifdef POOLWISE_PARQUET

BlockSource ParquetBlocks(Input& input, const std::string& path, const ReadOptions& options) {
  const auto require = [&](const arrow::Status& status) {
    if (!status.ok())
      Fail<DataError>("{} is not valid Parquet: {}", input.name(), status.message());
  };
  const auto value = [&](auto result) {
    require(result.status());
    return std::move(result).ValueUnsafe();
  };
  // The index is at the end, so a pipe has to be read whole.
  std::shared_ptr<arrow::io::RandomAccessFile> file;
  if (std::filesystem::is_regular_file(path) && !path.ends_with(".gz")) {
    file = value(arrow::io::ReadableFile::Open(path));
  } else {
    input.Fill(std::numeric_limits<std::size_t>::max());
    file = std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(input.held()));
  }
  const std::shared_ptr reader =
      value(parquet::arrow::OpenFile(file, arrow::default_memory_pool()));
  ArrowArrayStream stream{};
  require(arrow::ExportRecordBatchReader(value(reader->GetRecordBatchReader()), &stream));
  // Members are destroyed last first, and the stream must go before the file that it reads.
  struct Blocks {
    std::optional<Table> operator()() const { return source.next(); }
    std::shared_ptr<parquet::arrow::FileReader> reader;
    BlockSource source;
  };
  const auto metadata = reader->parquet_reader()->metadata();
  return {Blocks{reader, ArrowBlocks(stream, input.name(), options)}, [&input, metadata] {
            RequireRoom(metadata->num_rows(), metadata->num_columns(), input.name());
          }};
}

#else

BlockSource ParquetBlocks(Input& input, const std::string& /*path*/,
                          const ReadOptions& /*options*/) {
  Fail<DataError>(
      "{} is Parquet, and this build has no Arrow C++. Install it (conda-forge's libparquet) and "
      "build again with Parquet_ROOT set to its folder, or pass a data frame from Python.",
      input.name());
}

#endif

}  // namespace poolwise
