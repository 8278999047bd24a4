include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/poolwise)
install(TARGETS poolwise EXPORT poolwise)
install(TARGETS poolwise_cli)
install(DIRECTORY include/poolwise TYPE INCLUDE)
install(EXPORT poolwise NAMESPACE poolwise:: FILE poolwise-targets.cmake DESTINATION ${package_dir})
configure_file(cmake/poolwise-config.cmake.in poolwise-config.cmake @ONLY)
write_basic_package_version_file(poolwise-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/poolwise-config.cmake
              ${PROJECT_BINARY_DIR}/poolwise-config-version.cmake DESTINATION ${package_dir})
