/* A commit, checked out and built in a folder of its own, through the build cache. */
#pragma once

#include "core/git/files.h"
#include "runner/config.h"

struct build_request {
    struct repo *repo;
    const char *sha;          /* NULL: a snapshot of the working tree */
    const char *overlay_from; /* the commit that overlay files come from; NULL: the working tree */
    struct strings taken;     /* sorted paths that are to be as in `taken_from` */
    const char *taken_from;   /* a commit; NULL: the working tree */
    const struct config *config;
    const struct variant *variant;
    bool rebuild; /* ignore what the cache holds */
};

struct build {
    /* Absolute, and of the same length for every build. Two open builds of the same tree may
     * share it. */
    const char *directory;
    const char *project; /* the folder in it that has wick.yml, where shell lines run */
    /* What benchmarks run with: the variant's variables, WICK_CFLAGS, WICK_LIBS, WICK_CODECS. */
    struct strings environment;
    const char *compiler; /* its version line; may be NULL */
    const char *flags;    /* may be NULL */
    /* The library that counts allocations under LD_PRELOAD, for this toolchain; may be NULL. */
    const char *heap_counter;
    /* The folder with libwick's sources under harness/, and runner/programs/NAME as programs/NAME.
     */
    const char *kit;
    /* How many code layouts a program or shared library has, if any has them; else 0. Layout i of
     * the file at PATH is PATH.wick-i, where i is one digit from 0. */
    unsigned layout_count;
    /* Under LD_AUDIT, it loads layout $WICK_LAYOUT of each shared library. NULL if none has any. */
    const char *layout_loader;
    bool has_fixed_libraries; /* some shared library has no layouts */
    bool was_cached;
    struct source_files files; /* that were checked out */
    struct cache_lease *lease;
    struct cache_lease *kit_lease;
};

/* An open build is safe from eviction, also by other wick processes. A failed build's error ends
 * with the end of its log. Closing a zeroed build is allowed. */
bool build_open(struct arena *arena, const struct build_request *request, struct build *build,
                struct error *err);
void build_close(struct build *build);

/* Appends the files that have been changed or removed since the build, from the checkout's root and
 * sorted. One that was written with what was checked out is not among them. */
bool build_list_changed(struct arena *arena, const struct build *build, struct strings *paths,
                        struct error *err);

/* A shared object's debug information names the checkout in which it was first compiled. Gives the
 * rest of a path that lies in `checkout` or in another build's; else NULL. */
const char *build_path_within(const char *path, const char *checkout);

/* `overlay`: files that every commit is built with, whatever it holds itself.
 * Lays the config's overlay over a sorted list of files, and leaves it sorted. */
bool overlay_apply(struct arena *arena, const struct build_request *request,
                   struct source_files *files, struct error *err);
