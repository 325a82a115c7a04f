wick_layer(core)
target_link_libraries(wick_core
  PUBLIC PkgConfig::libcjson PkgConfig::libsodium PkgConfig::libgit2 PkgConfig::zlib Threads::Threads m
  PRIVATE PkgConfig::libcurl ${CMAKE_DL_LIBS})
