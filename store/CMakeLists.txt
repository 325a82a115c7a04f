wick_layer(store)
target_link_libraries(wick_store PUBLIC wick_core PRIVATE PkgConfig::sqlite3)

file(GLOB migrations CONFIGURE_DEPENDS migrations/*.sql)
wick_embed(wick_store store_migrations ${migrations})
