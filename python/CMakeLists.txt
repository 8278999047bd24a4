find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS binding/*.cc)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS NOSTRIP ${sources})
poolwise_compile_by_folder(_core)
target_link_libraries(_core PRIVATE poolwise::poolwise)

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION poolwise)
  install(TARGETS poolwise_cli RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  # Beside the sources, so that the package runs from a checkout.
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/poolwise)
endif()
