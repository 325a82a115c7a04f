/* Compiled objects that builds share, so that one costs only what has changed since another.
 *
 * No build starts from another's folder, since a makefile that omits a dependency would keep a
 * stale object. Each runs whole, and its compilers look their work up by its contents: see
 * scripts/reuse.sh. */
#pragma once

#include "core/git/files.h"
#include "runner/build/cache.h"

struct objects_order {
    const char *command;
    const struct source_files *files;
    struct digest toolchain;
    bool rebuild; /* use only what this process has compiled */
};

/* Adds the variables that scripts/reuse.sh reads. */
bool objects_add_variables(struct arena *arena, const struct cache_home *home,
                           const struct objects_order *order, struct strings *environment,
                           struct error *err);
/* Removes the least recently used objects beyond their share of the cache. A failure is a
 * warning. */
void objects_trim(const struct cache_home *home);

/* Whether there may be sources for a C or C++ compiler among the files. */
bool has_c_sources(const struct source_files *files);
