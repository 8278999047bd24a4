file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(poolwise_cli ${sources})
set_target_properties(poolwise_cli PROPERTIES OUTPUT_NAME poolwise)
target_link_libraries(poolwise_cli PRIVATE poolwise::poolwise CLI11::CLI11 fmt::fmt)
