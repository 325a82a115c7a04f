wick_layer(reports)
target_link_libraries(wick_reports PUBLIC wick_core)
