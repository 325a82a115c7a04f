wick_layer(ci)
target_link_libraries(wick_ci PUBLIC wick_engine)
