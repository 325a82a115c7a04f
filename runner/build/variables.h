/* The variables that a build may read without its command saying so. */
#pragma once

#include "core/git/files.h"

/* Changes with any variable of the environment but the passing ones, which name a job, a terminal
 * or a session. */
struct digest variables_digest_lasting(void);

/* Changes with each passing variable whose name stands in one of the build's scripts:
 * those of `files` that are named as build systems name theirs, or that `command` names. They are
 * read from `checkout`. */
bool variables_digest(const char *command, const char *checkout, const struct source_files *files,
                      struct digest *digest, struct error *err);
