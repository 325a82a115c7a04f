/* Kinds of project that `wick init` recognises. A new kind is one file and one row in plan.c. */
#pragma once

#include "core/git/files.h"

/* The working tree, and the parts of a wick.yml found for it so far. Paths are from the root. */
struct draft {
    struct arena *arena;
    struct repo *repo;
    struct strings paths; /* of the regular files on the disk, in order */

    struct strings build;       /* shell lines */
    struct strings benchmarks;  /* files that can be laid over a commit that lacks them */
    struct strings suite_names; /* these two are parallel */
    struct strings suites;      /* YAML, indented */
    struct init_plan *plan;
};

struct project_kind {
    const char *name;
    /* A kind gets the starter if it has a manifest and the most sources. Both are patterns. */
    const char *manifest;
    const char *sources;
    /* Adds a suite for whatever benchmarks the project has, if any. */
    bool (*find)(struct draft *draft, struct error *err);
    /* Adds a starter and its suite. May be NULL. */
    bool (*start)(struct draft *draft, struct error *err);
};

extern const struct project_kind libwick_project, cmake_project, go_project, cargo_project,
    pytest_project, codec_library_project;

/* Patterns are POSIX extended regular expressions. `^` and `$` match at every line. */
bool pattern_matches(const char *pattern, const char *text);
/* Appends the first group of every match. */
bool pattern_collect(struct arena *arena, const char *pattern, const char *text,
                     struct strings *groups, struct error *err);

/* Empty for a file that is absent, unreadable or enormous. */
const char *draft_read(struct draft *draft, const char *path);
/* The project's own files, not vendored ones, whose path matches one pattern and whose text
 * matches another (NULL: any). */
bool draft_search(struct draft *draft, const char *path_pattern, const char *text_pattern,
                  struct strings *found, struct error *err);

/* These and the functions below take NULL for a text that could not be allocated, and pass it on
 * or fail. */
const char *draft_quote(struct draft *draft, const char *word);
/* The line, run in `folder`. */
const char *draft_in_folder(struct draft *draft, const char *folder, const char *line);
/* `name` in `folder`, without a leading "./". */
const char *draft_path(struct draft *draft, const char *folder, const char *name);
/* The last part of a path, without its extension. */
const char *draft_stem(struct draft *draft, const char *path);

/* Adds the text unless the list has it. */
bool draft_add(struct draft *draft, struct strings *list, const char *text, struct error *err);
/* A build line that runs in `folder`. `*is_new` is false when the draft has it already. */
bool draft_add_build(struct draft *draft, const char *folder, const char *command, bool *is_new,
                     struct error *err);
/* `name` is made valid and unique. `settings` alternates keys and values, and ends with a NULL
 * key. */
bool draft_add_suite(struct draft *draft, const char *name, const char *const *settings,
                     struct error *err);
/* The starter is `preamble`, then the file of starters/ that is named after the path's end. */
bool draft_add_starter(struct draft *draft, const char *path, const char *preamble,
                       struct error *err);

/* What `wick init` proposes for a working tree: a wick.yml, and what goes with it. */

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
