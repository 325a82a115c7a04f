file(GLOB starter_files CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/starters/*.in")
wick_embed(wick_runner starter_files ${starter_files})
