wick_layer(engine)
target_link_libraries(wick_engine PUBLIC wick_runner wick_store wick_reports)

file(GLOB starter_files CONFIGURE_DEPENDS init/starters/*.in)
wick_embed(wick_engine starter_files ${starter_files})

# What `wick init` writes under .github: the workflows, the Action, and wick's own source for the
# Action to build.
set(WICK_ACTION "" CACHE STRING
  "What the workflows from `wick init` put after `uses:`, as OWNER/REPOSITORY/ci/action@REF")
set_source_files_properties(init/templates.c PROPERTIES
  COMPILE_DEFINITIONS "WICK_ACTION=\"${WICK_ACTION}\"")
wick_embed(wick_engine github_templates
  ../ci/action/templates/wick.yml ../ci/action/templates/wick-forks.yml)

set(patterns cmake ${WICK_LAYERS} codecs fixtures)
list(TRANSFORM patterns APPEND "/*")
list(TRANSFORM patterns PREPEND "${PROJECT_SOURCE_DIR}/")
file(GLOB_RECURSE packed CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ${patterns})
list(FILTER packed EXCLUDE REGEX "/[.#]|~$") # what editors leave
list(APPEND packed CMakeLists.txt)
list(TRANSFORM packed PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE packed_paths)

set(archive "${CMAKE_CURRENT_BINARY_DIR}/source.tar.gz")
add_custom_command(OUTPUT "${archive}" DEPENDS ${packed_paths}
  COMMAND "${CMAKE_COMMAND}" -E tar czf "${archive}" --format=gnutar "--mtime=2000-01-01 UTC" ${packed}
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" COMMENT "Packing wick's source" VERBATIM)
wick_embed(wick_engine github_action_files
  ../ci/action/action.yml ../ci/action/prepare ../ci/action/install ../ci/action/run "${archive}")
