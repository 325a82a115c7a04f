wick_layer(judge)
target_link_libraries(wick_judge PUBLIC wick_core)
