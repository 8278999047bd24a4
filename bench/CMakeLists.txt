add_executable(fma_peak fma_peak.cc)
target_include_directories(fma_peak PRIVATE . ../src)
target_link_libraries(fma_peak PRIVATE poolwise::poolwise hwy::hwy)
target_compile_definitions(fma_peak PRIVATE ${POOLWISE_HWY_DEFINITIONS})

add_executable(native native.cc)
target_link_libraries(native PRIVATE poolwise::poolwise)
