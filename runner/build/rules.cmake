file(GLOB kit_scripts CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/scripts/*")
wick_embed(wick_runner kit_scripts ${kit_scripts})
