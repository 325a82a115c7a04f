wick_layer(engine)
target_link_libraries(wick_engine PUBLIC wick_runner wick_store wick_reports)

file(GLOB starter_files CONFIGURE_DEPENDS init/starters/*.in)
wick_embed(wick_engine starter_files ${starter_files})

# What `wick init` writes under .github: the workflows, the Action, and wick's own source for the
# Action to build.
set(WICK_ACTION "" CACHE STRING
  "What the workflows from `wick init` put after `uses:`, as OWNER/REPOSITORY/ci/action@REF")
set(origin "${CMAKE_CURRENT_BINARY_DIR}/origin")
# The tests must not depend on where the source came from.
if(WICK_ACTION OR WICK_TESTS)
  file(CONFIGURE OUTPUT "${origin}" CONTENT "${WICK_ACTION}")
else()
  add_custom_target(wick_origin BYPRODUCTS "${origin}" VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DOUT=${origin}"
      -P "${PROJECT_SOURCE_DIR}/cmake/origin.cmake")
  add_dependencies(wick_engine wick_origin)
endif()
wick_embed(wick_engine github_origin "${origin}")
wick_embed(wick_engine github_templates
  ../ci/action/templates/wick.yml ../ci/action/templates/wick-forks.yml)

set(patterns cmake ${WICK_LAYERS} codecs fixtures)
list(TRANSFORM patterns APPEND "/*")
list(TRANSFORM patterns PREPEND "${PROJECT_SOURCE_DIR}/")
file(GLOB_RECURSE packed CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ${patterns})
list(FILTER packed EXCLUDE REGEX "/[.#]|~$|/__pycache__/") # what editors and Python leave
list(APPEND packed CMakeLists.txt ci/action/.gitattributes)
list(TRANSFORM packed PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE packed_paths)

# The same source always gives the same bytes, so that `wick action` can verify a copy.
set(archive "${CMAKE_CURRENT_BINARY_DIR}/source.tar.gz")
add_custom_command(OUTPUT "${archive}" DEPENDS ${packed_paths}
  COMMAND tar --create "--file=${archive}" "--use-compress-program=gzip -n" --format=gnu
    --mtime=@946684800 --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX --hard-dereference ${packed}
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" COMMENT "Packing wick's source" VERBATIM)
wick_embed(wick_engine github_action_files
  ../ci/action/action.yml ../ci/action/prepare ../ci/action/install ../ci/action/run
  ../ci/action/upload.yml ../ci/action/download.yml ../ci/action/.gitattributes "${archive}")
