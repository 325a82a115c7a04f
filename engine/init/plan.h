/* What `wick init` proposes for a working tree: a wick.yml, and what goes with it. */
#pragma once

#include "core/git/files.h"

struct new_file {
    const char *path; /* from the repository's root */
    const char *text;
};

struct init_plan {
    const char *config;
    struct new_file starter; /* no path: benchmarks were found */
    struct strings setup;    /* shell lines that prepare a GitHub runner for the build */
    struct strings notes;    /* for the user */
};

/* Writes nothing. `baseline` is the SHA that the first pull request will be compared with, or
 * NULL. */
bool init_plan(struct arena *arena, struct repo *repo, const char *baseline, struct init_plan *plan,
               struct error *err);
