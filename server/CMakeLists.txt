wick_layer(server)
target_link_libraries(wick_server PUBLIC wick_engine PRIVATE PkgConfig::libmicrohttpd)

wick_embed(wick_server server_openapi openapi.yaml)
wick_embed(wick_server server_style pages.css)
