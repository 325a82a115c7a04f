wick_layer(runner EXCLUDE "^programs/")
target_link_libraries(wick_runner PUBLIC wick_formats PRIVATE wick_libwick PkgConfig::yaml-0.1)

file(GLOB_RECURSE harness_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/libwick/*")
list(FILTER harness_files INCLUDE REGEX "\\.(c|h|py|mjs)$")
wick_embed(wick_runner harness_files ${harness_files})

file(GLOB kit_scripts CONFIGURE_DEPENDS build/scripts/*)
wick_embed(wick_runner kit_scripts ${kit_scripts})

# The codec matrix travels inside wick, which writes it out as $WICK_CODECS for users' builds.
# They share one folder there, so no two of these files may have the same name.
file(GLOB_RECURSE codec_files CONFIGURE_DEPENDS
  "${PROJECT_SOURCE_DIR}/codecs/*" "${PROJECT_SOURCE_DIR}/fixtures/*")
list(FILTER codec_files INCLUDE REGEX "\\.(c|cc|h|sh|mjs|proto|options|fbs|capnp)$")
wick_embed(wick_runner codec_files ${codec_files})

# Each folder under programs/ is a program of its own, carried inside wick. They stand between wick
# and what it measures and must stay small, so they are never sanitized.
file(GLOB programs CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/programs" programs/*)
foreach(program IN LISTS programs)
  file(GLOB sources CONFIGURE_DEPENDS programs/${program}/*.c)
  if(program MATCHES "^lib") # to be preloaded
    add_library(wick_${program} MODULE ${sources})
    target_link_libraries(wick_${program} PRIVATE ${CMAKE_DL_LIBS})
    set_target_properties(wick_${program} PROPERTIES PREFIX "" SUFFIX ""
      LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/programs")
  else()
    add_executable(wick_${program} ${sources})
  endif()
  target_compile_options(wick_${program} PRIVATE -fno-sanitize=all)
  target_link_options(wick_${program} PRIVATE -fno-sanitize=all -Wl,-z,now)
  set_target_properties(wick_${program} PROPERTIES OUTPUT_NAME ${program}
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/programs")
  add_dependencies(wick_runner wick_${program})
  list(APPEND program_files "${CMAKE_CURRENT_BINARY_DIR}/programs/${program}")
endforeach()
wick_embed(wick_runner program_files ${program_files})

pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw)
find_library(LIBIBERTY iberty REQUIRED)
find_path(LIBIBERTY_HEADERS demangle.h PATH_SUFFIXES libiberty REQUIRED)
target_include_directories(wick_sampler SYSTEM PRIVATE "${LIBIBERTY_HEADERS}")
target_link_libraries(wick_sampler PRIVATE PkgConfig::libdw "${LIBIBERTY}")

file(GLOB sampling_hooks CONFIGURE_DEPENDS sampling/hooks/*.py sampling/hooks/*.cjs)
wick_embed(wick_runner sampling_hooks ${sampling_hooks})
