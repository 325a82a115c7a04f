file(GLOB kit_scripts CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/scripts/*")
wick_embed(wick_runner kit_scripts ${kit_scripts})

# The launcher is a program of its own, carried inside wick. It must stay small, so it is never
# sanitized.
get_target_property(runner_sources wick_runner SOURCES)
list(FILTER runner_sources EXCLUDE REGEX "build/launcher/")
set_target_properties(wick_runner PROPERTIES SOURCES "${runner_sources}")

add_executable(wick_launcher "${CMAKE_CURRENT_LIST_DIR}/launcher/launcher.c")
target_compile_options(wick_launcher PRIVATE -fno-sanitize=all)
target_link_options(wick_launcher PRIVATE -fno-sanitize=all -Wl,-z,now)
set_target_properties(wick_launcher PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(wick_runner wick_launcher)
wick_embed(wick_runner launcher_files "${CMAKE_CURRENT_BINARY_DIR}/wick_launcher")
