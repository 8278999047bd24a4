# Finds every library, or stops with the names of all the packages that are missing.
set(missing "")

macro(poolwise_find name package)
  find_package(${name} QUIET ${ARGN})
  if(NOT ${name}_FOUND)
    list(APPEND missing ${package})
  endif()
endmacro()

# For those that ship no usable CMake package.
macro(poolwise_find_part kind variable name package)
  cmake_language(CALL find_${kind} ${variable} ${name})
  if(NOT ${variable})
    list(APPEND missing ${package})
  endif()
endmacro()

poolwise_find(hwy libhwy-dev)
poolwise_find(TBB libtbb-dev)
poolwise_find(Eigen3 libeigen3-dev NO_MODULE)
poolwise_find(SQLite3 libsqlite3-dev)
poolwise_find(ZLIB zlib1g-dev)
poolwise_find(fmt libfmt-dev)
poolwise_find(FastFloat libfast-float-dev)
poolwise_find(nlohmann_json nlohmann-json3-dev)
poolwise_find(CLI11 libcli11-dev)
poolwise_find(Iconv libc6-dev)
poolwise_find_part(library XXHASH_LIBRARY xxhash libxxhash-dev)
poolwise_find_part(library UTF8PROC_LIBRARY utf8proc libutf8proc-dev)
poolwise_find_part(path DATE_INCLUDE_DIR date/date.h libhowardhinnant-date-dev)
poolwise_find_part(program FLATC flatc flatbuffers-compiler)
poolwise_find_part(path FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h libflatbuffers-dev)
poolwise_find_part(path MUSTACHE_INCLUDE_DIR kainjow/mustache.hpp libkainjow-mustache-dev)
find_package(Parquet QUIET)
if(POOLWISE_TESTS)
  poolwise_find(GTest libgtest-dev)
  poolwise_find(rapidcheck librapidcheck-dev)
  poolwise_find_part(library LIBSVM_LIBRARY svm libsvm-dev)
endif()

# The tile keeps vectors in arrays, which rules out the targets whose vectors have no fixed size.
set(POOLWISE_HWY_DEFINITIONS
    "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")

if(missing)
  list(JOIN missing " " missing)
  message(FATAL_ERROR "poolwise needs libraries that are not installed. On Debian or Ubuntu:\n"
                      "  apt-get install ${missing}\n")
endif()
