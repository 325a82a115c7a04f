# The codec matrix travels inside wick, which writes it out as $WICK_CODECS for users' builds.
# They share one folder there, so no two of these files may have the same name.
file(GLOB_RECURSE codec_files CONFIGURE_DEPENDS
  "${CMAKE_CURRENT_LIST_DIR}/*" "${PROJECT_SOURCE_DIR}/fixtures/*")
list(FILTER codec_files INCLUDE REGEX "\\.(c|cc|h|sh|mjs|proto|fbs)$")
wick_embed(wick_runner codec_files ${codec_files})
