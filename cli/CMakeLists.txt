wick_layer(cli EXCLUDE "^main\\.c$")
target_link_libraries(wick_cli PUBLIC wick_server wick_ci)

# commands/NAME.c defines NAME_command; each becomes one row of the table in commands.c.
file(GLOB commands CONFIGURE_DEPENDS commands/*.c)
set(rows "")
foreach(file IN LISTS commands)
  get_filename_component(name "${file}" NAME_WE)
  string(APPEND rows "COMMAND(${name})\n")
endforeach()
file(CONFIGURE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/generated/command_rows.h" CONTENT "${rows}")
target_include_directories(wick_cli PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")

wick_embed(wick_cli man_page_template wick.1.in)
wick_embed(wick_cli shell_scripts shell/wick.bash shell/wick.zsh)

add_executable(wick main.c)
target_link_libraries(wick PRIVATE wick_cli)
