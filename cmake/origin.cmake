# cmake -DSOURCE=DIR -DOUT=FILE -P origin.cmake: writes OWNER/REPOSITORY/ci/action@SHA if DIR is an
# unedited clone of a repository on GitHub that has this commit, and otherwise nothing.
function(ask answer)
  execute_process(COMMAND git --no-optional-locks -C "${SOURCE}" ${ARGN}
    OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  set(${answer} "${output}" PARENT_SCOPE)
endfunction()

set(action "")
ask(url config remote.origin.url)
string(REGEX REPLACE "(\\.git)?/+$" "" url "${url}/")
if(EXISTS "${SOURCE}/.git" AND
    url MATCHES "^(https://|ssh://)?([^@/]+@)?github\\.com[:/]([A-Za-z0-9_-]+/[A-Za-z0-9_.-]+)$")
  set(repository "${CMAKE_MATCH_3}")
  ask(sha rev-parse HEAD)
  ask(edits status --porcelain --untracked-files=no)
  ask(branches for-each-ref --contains HEAD refs/remotes/origin)
  # A shallow clone of a tag has no branch, but a commit whose parents it lacks was fetched.
  ask(shallow rev-parse --is-shallow-repository)
  ask(parent rev-parse --quiet --verify HEAD^)
  if(NOT edits AND (branches OR (shallow AND NOT parent)))
    set(action "${repository}/ci/action@${sha}")
  endif()
endif()
file(CONFIGURE OUTPUT "${OUT}" CONTENT "${action}")
