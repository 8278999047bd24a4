file(GLOB_RECURSE sources CONFIGURE_DEPENDS cpp/*.cc)
add_executable(poolwise_tests ${sources})
target_include_directories(poolwise_tests PRIVATE cpp ../src)
# Nearly all of a test file's compile time goes into GoogleTest's headers, so files are compiled together.
set_target_properties(poolwise_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
# Optimising the tests fully would take longer than running them.
target_compile_options(poolwise_tests PRIVATE -O1)
target_compile_definitions(poolwise_tests PRIVATE POOLWISE_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
target_link_libraries(poolwise_tests PRIVATE poolwise::poolwise GTest::gmock rapidcheck fmt::fmt Eigen3::Eigen
                                             ${LIBSVM_LIBRARY})

include(GoogleTest)
gtest_discover_tests(poolwise_tests DISCOVERY_TIMEOUT 60 PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)

# The whole suite runs again under each instruction set that is compiled in. A set that the machine
# lacks is skipped.
foreach(target AVX3 AVX2 SSE4 NEON EMU128 SCALAR)
  add_test(NAME OnTarget.${target} COMMAND poolwise_tests --gtest_brief=1)
  set_tests_properties(OnTarget.${target} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1;POOLWISE_SIMD=${target}"
                                                     SKIP_RETURN_CODE 77 LABELS targets)
endforeach()
