wick_layer(formats)
target_link_libraries(wick_formats PUBLIC wick_judge PRIVATE PkgConfig::libxml-2.0)
