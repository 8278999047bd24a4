file(GLOB sources CONFIGURE_DEPENDS cpp/*.cc)
add_executable(poolwise_tests ${sources})
target_include_directories(poolwise_tests PRIVATE ../src)
target_compile_definitions(poolwise_tests PRIVATE POOLWISE_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
target_link_libraries(poolwise_tests PRIVATE poolwise::poolwise GTest::gtest_main GTest::gmock rapidcheck fmt::fmt
                                             ${LIBSVM_LIBRARY})

include(GoogleTest)
gtest_discover_tests(poolwise_tests DISCOVERY_TIMEOUT 60 PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
