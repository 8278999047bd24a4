# Nearly all of a source's compile time goes into the standard headers, so each folder's sources are
# compiled as one unit. Names in their anonymous namespaces must therefore differ.
function(poolwise_compile_by_folder target)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cc$")
  # Highway includes its sources again for each instruction set.
  list(FILTER sources EXCLUDE REGEX "/simd/[^/]+$")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()
