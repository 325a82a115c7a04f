# What `cmake --install` copies. No installed file names the prefix, so the tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(generated "${PROJECT_BINARY_DIR}/installed")

install(TARGETS wick)

# libwick, for benchmarks that are built outside wick. It has the flags of the copy that wick
# compiles for a measured build (runner/build/scripts/compile.sh), whatever the build type.
file(GLOB libwick_sources CONFIGURE_DEPENDS libwick/wick_*.c)
add_library(libwick STATIC ${libwick_sources})
set_target_properties(libwick PROPERTIES
  OUTPUT_NAME wick EXPORT_NAME wick POSITION_INDEPENDENT_CODE ON)
target_compile_options(libwick PRIVATE
  -O2 -gdwarf-4 -fno-sanitize=all -fno-lto "-ffile-prefix-map=${PROJECT_SOURCE_DIR}=.")
install(TARGETS libwick EXPORT wick INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES libwick/wick.h codecs/matrix/wick_codec.h fixtures/wick_value.h
  fixtures/wick_fixtures.h TYPE INCLUDE)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/wick")
install(EXPORT wick NAMESPACE wick:: FILE wickConfig.cmake DESTINATION "${package_folder}")
write_basic_package_version_file("${generated}/wickConfigVersion.cmake"
  COMPATIBILITY AnyNewerVersion)
install(FILES "${generated}/wickConfigVersion.cmake" DESTINATION "${package_folder}")

file(RELATIVE_PATH pkgconfig_to_headers
  "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/wick.pc.in "${generated}/wick.pc" @ONLY)
install(FILES "${generated}/wick.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

# The program writes its own manual page, so it must be able to run here.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_custom_command(OUTPUT "${generated}/wick.1"
    COMMAND wick manual --out "${generated}/wick.1" DEPENDS wick VERBATIM)
  add_custom_target(manual ALL DEPENDS "${generated}/wick.1")
  install(FILES "${generated}/wick.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
endif()
install(FILES cli/shell/wick.bash RENAME wick
  DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
install(FILES cli/shell/wick.zsh RENAME _wick
  DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/site-functions")

# systemd looks in lib, whatever the folder for libraries is called.
install(FILES ci/systemd/wick-serve.service ci/systemd/wick-watch@.service
  DESTINATION lib/systemd/system)
install(FILES ci/systemd/wick.sysusers RENAME wick.conf DESTINATION lib/sysusers.d)

install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
