pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(file IN LISTS unit_tests)
  get_filename_component(name "${file}" NAME_WE)
  add_executable(${name} "${file}")
  target_link_libraries(${name} PRIVATE wick_cli PkgConfig::cmocka)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# Small programs through which the Python tests and benchmarks call the C code.
file(GLOB drivers CONFIGURE_DEPENDS drivers/*.c)
foreach(file IN LISTS drivers)
  get_filename_component(name "${file}" NAME_WE)
  add_executable(${name} "${file}")
  target_link_libraries(${name} PRIVATE wick_cli)
endforeach()

add_subdirectory(fuzz)
