wick_layer(runner EXCLUDE "^build/launcher/")
target_link_libraries(wick_runner PUBLIC wick_formats PRIVATE wick_libwick PkgConfig::yaml-0.1)

file(GLOB harness_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/libwick/*.[ch]")
wick_embed(wick_runner harness_files ${harness_files})

file(GLOB kit_scripts CONFIGURE_DEPENDS build/scripts/*)
wick_embed(wick_runner kit_scripts ${kit_scripts})

# The codec matrix travels inside wick, which writes it out as $WICK_CODECS for users' builds.
# They share one folder there, so no two of these files may have the same name.
file(GLOB_RECURSE codec_files CONFIGURE_DEPENDS
  "${PROJECT_SOURCE_DIR}/codecs/*" "${PROJECT_SOURCE_DIR}/fixtures/*")
list(FILTER codec_files INCLUDE REGEX "\\.(c|cc|h|sh|mjs|proto|fbs)$")
wick_embed(wick_runner codec_files ${codec_files})

# The launcher is a program of its own, carried inside wick. It must stay small, so it is never
# sanitized.
add_executable(wick_launcher build/launcher/launcher.c)
target_compile_options(wick_launcher PRIVATE -fno-sanitize=all)
target_link_options(wick_launcher PRIVATE -fno-sanitize=all -Wl,-z,now)
set_target_properties(wick_launcher PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(wick_runner wick_launcher)
wick_embed(wick_runner launcher_files "${CMAKE_CURRENT_BINARY_DIR}/wick_launcher")
