add_custom_command(
  OUTPUT record_generated.h
  COMMAND ${FLATC} --cpp ${CMAKE_CURRENT_SOURCE_DIR}/base/record.fbs
  DEPENDS base/record.fbs)
add_custom_target(poolwise_generated DEPENDS record_generated.h)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(poolwise STATIC ${sources} record_generated.h)
add_library(poolwise::poolwise ALIAS poolwise)
add_dependencies(poolwise poolwise_generated)
poolwise_compile_by_folder(poolwise)
target_compile_features(poolwise PUBLIC cxx_std_23)
target_include_directories(
  poolwise
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>
  PRIVATE .)
target_include_directories(
  poolwise SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ${FLATBUFFERS_INCLUDE_DIR}
                          ${MUSTACHE_INCLUDE_DIR} ${DATE_INCLUDE_DIR})
target_compile_definitions(poolwise PRIVATE POOLWISE_VERSION="${PROJECT_VERSION}"
                                            ${POOLWISE_HWY_DEFINITIONS})
target_link_libraries(
  poolwise
  PRIVATE hwy::hwy TBB::tbb SQLite3::SQLite3 ZLIB::ZLIB fmt::fmt Iconv::Iconv ${XXHASH_LIBRARY}
          ${UTF8PROC_LIBRARY}
          $<BUILD_INTERFACE:Eigen3::Eigen> $<BUILD_INTERFACE:FastFloat::fast_float>
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# The date library reads a variable that a failed stream left unset, and then discards the result.
set_source_files_properties(table/dates.cc PROPERTIES COMPILE_OPTIONS
                            $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
if(Parquet_FOUND)
  # Only this file sees Arrow's folder, whose other headers would hide the system's.
  get_target_property(arrow_headers Arrow::arrow_shared INTERFACE_INCLUDE_DIRECTORIES)
  list(TRANSFORM arrow_headers PREPEND -idirafter)
  set_source_files_properties(table/read/parquet.cc PROPERTIES COMPILE_DEFINITIONS POOLWISE_PARQUET
                                                               COMPILE_OPTIONS "${arrow_headers}")
  target_link_libraries(poolwise PRIVATE $<LINK_ONLY:Parquet::parquet_shared>)
  # Arrow may bring a newer C++ runtime than the compiler's, which is then loaded from its folder.
  target_link_options(poolwise INTERFACE LINKER:--allow-shlib-undefined)
endif()
