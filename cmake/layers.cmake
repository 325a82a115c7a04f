# wick_layer(NAME [EXCLUDE regex]): the current folder's C files as the library wick_NAME.
#
# A layer's include path holds a link to its own folder and nothing else, so it can include
# only itself and the layers it links.
function(wick_layer name)
  cmake_parse_arguments(layer "" "EXCLUDE" "" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.c)
  if(layer_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX "${layer_EXCLUDE}")
  endif()

  set(include_root "${PROJECT_BINARY_DIR}/include/${name}")
  file(MAKE_DIRECTORY "${include_root}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${include_root}/${name}" SYMBOLIC)

  set(anchor "${CMAKE_CURRENT_BINARY_DIR}/layer.c")
  file(CONFIGURE OUTPUT "${anchor}" CONTENT "const char wick_layer_${name}[] = \"${name}\";\n")
  add_library(wick_${name} STATIC ${sources} "${anchor}")
  target_include_directories(wick_${name} PUBLIC "${include_root}")
endfunction()
