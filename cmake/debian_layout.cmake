# Run by CPack on the staged files: where Debian's ways differ from those of `cmake --install`.
set(share "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share")

# Debian's zsh looks in site-functions only under /usr/local.
file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")

if(EXISTS "${share}/man/man1/wick.1")
  execute_process(COMMAND gzip -9 -n "${share}/man/man1/wick.1" COMMAND_ERROR_IS_FATAL ANY)
endif()

# Folders would otherwise have the packager's umask.
execute_process(COMMAND chmod -R u=rwX,go=rX "${CPACK_TEMPORARY_DIRECTORY}"
  COMMAND_ERROR_IS_FATAL ANY)
