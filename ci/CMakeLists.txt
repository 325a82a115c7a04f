wick_layer(ci)
target_link_libraries(wick_ci PUBLIC wick_runner wick_store wick_reports PRIVATE PkgConfig::libcurl)

include(action/rules.cmake)
