wick_layer(ci)
target_link_libraries(wick_ci PUBLIC wick_runner wick_store wick_reports PRIVATE PkgConfig::libcurl)

set(WICK_ACTION "" CACHE STRING
  "What the workflows from `wick init` put after `uses:`, as OWNER/REPOSITORY/ci/action@REF")
set_source_files_properties(github/templates.c PROPERTIES
  COMPILE_DEFINITIONS "WICK_ACTION=\"${WICK_ACTION}\"")
wick_embed(wick_ci github_templates action/templates/wick.yml action/templates/wick-forks.yml)
