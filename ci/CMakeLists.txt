wick_layer(ci)
target_link_libraries(wick_ci PUBLIC wick_runner wick_store wick_reports
  PRIVATE PkgConfig::libcurl PkgConfig::libmicrohttpd)

include(action/rules.cmake)
wick_embed(wick_ci server_openapi server/openapi.yaml)
wick_embed(wick_ci server_style server/pages.css)
