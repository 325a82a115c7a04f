# The target `package`: a Debian package of what install.cmake installs, under /usr.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The wick project" CACHE STRING "The Debian package's Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION
  "wick builds two commits, measures them against each other on the same machine,
and says whether the newer one is slower. It keeps every result by git SHA and
draws the trend. The package includes libwick, the timing loop for C and C++.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/debian_layout.cmake")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# dpkg-shlibdeps adds the libraries. Commands and other tools' benchmarks need no compiler.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# It does not see the programs that wick carries inside itself, of which the sampler needs libdw.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "git, libdw1")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
  "gcc | c-compiler, libc6-dev | libc-dev, binutils, ccache, valgrind, ca-certificates")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, git-lfs")
include(CPack)
