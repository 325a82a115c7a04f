# targets/NAME.c becomes fuzz_NAME in a build with the sanitizers. In others it is only compiled.
file(GLOB targets CONFIGURE_DEPENDS targets/*.c)
add_library(fuzz_support OBJECT fuzz.c)
target_include_directories(fuzz_support PUBLIC .)
target_link_libraries(fuzz_support PUBLIC wick_cli)
if(NOT WICK_SANITIZE)
  target_sources(fuzz_support PRIVATE ${targets})
  return()
endif()

# libFuzzer is linked by its path, so that gcc's build can run it too, if without coverage.
execute_process(COMMAND clang -print-runtime-dir
  OUTPUT_VARIABLE runtimes OUTPUT_STRIP_TRAILING_WHITESPACE)
find_library(WICK_LIBFUZZER NAMES clang_rt.fuzzer-${CMAKE_SYSTEM_PROCESSOR} clang_rt.fuzzer
  HINTS "${runtimes}")
if(NOT WICK_LIBFUZZER)
  message(WARNING "SKIPPED: the fuzzers need clang and libclang-rt-dev")
  return()
endif()

foreach(file IN LISTS targets)
  get_filename_component(name "${file}" NAME_WE)
  add_executable(fuzz_${name} "${file}")
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support "${WICK_LIBFUZZER}" stdc++)
  add_test(NAME fuzz_${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run-one"
    "$<TARGET_FILE:fuzz_${name}>" -seed=1 -runs=1000)
endforeach()
