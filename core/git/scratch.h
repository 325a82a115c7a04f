/* A repository for measuring what belongs to none. */
#pragma once

#include "core/git/git.h"

/* Makes `directory` a repository whose HEAD is one empty commit, and opens it as repo_open does. */
bool repo_create_scratch(const char *directory, const char *subject, struct repo **repo,
                         struct error *err);
