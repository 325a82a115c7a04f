/* Kinds of project that `wick init` recognises. A new kind is one file and one row in plan.c. */
#pragma once

#include "core/git/files.h"

/* The working tree, and the parts of a wick.yml found for it so far. Paths are from the folder of
 * wick.yml, which is called the root and written ".". Texts live in the arena.
 *
 * Running out of memory is sticky, as in a buffer: the functions below then give empty texts and
 * lists, and init_plan fails. */
struct draft {
    struct arena *arena;
    struct repo *repo;
    struct strings paths; /* of the regular files on the disk, sorted */
    struct strings own;   /* those of them that are not vendored */
    bool failed;

    struct strings build;       /* shell lines */
    struct strings benchmarks;  /* files that can be laid over a commit that lacks them */
    struct strings suite_names; /* these two are parallel */
    struct strings suites;      /* YAML, indented */
    struct strings packages;    /* Ubuntu's, which a GitHub runner lacks */
    struct init_plan *plan;
};

struct project_kind {
    const char *name;
    /* A kind gets the starter if it has a manifest and the most sources. Both are patterns. */
    const char *manifest;
    const char *sources;
    /* Adds a suite for whatever benchmarks the project has, if any. */
    void (*find)(struct draft *draft);
    /* Adds a starter and its suite. May be NULL. */
    void (*start)(struct draft *draft);
};

extern const struct project_kind native_project, go_project, cargo_project, pytest_project,
    node_project, java_project, dotnet_project, codec_library_project;

/* Texts and lists. Patterns are POSIX extended regular expressions, in which `^` and `$` match at
 * every line. */

bool pattern_matches(const char *pattern, const char *text);
/* The first group of every match. */
struct strings draft_collect(struct draft *draft, const char *pattern, const char *text);
/* The first group of the first match, or `otherwise`. */
const char *draft_first(struct draft *draft, const char *pattern, const char *text,
                        const char *otherwise);
const char *draft_format(struct draft *draft, const char *format, ...) PRINTF_LIKE(2, 3);
/* Releases the buffer. */
const char *draft_finish(struct draft *draft, struct buffer *buffer);
void draft_append(struct draft *draft, struct strings *list, const char *text);
/* These two add what the list lacks. */
void draft_add(struct draft *draft, struct strings *list, const char *text);
void draft_merge(struct draft *draft, struct strings *list, const struct strings *others);
const char *draft_join(struct draft *draft, const struct strings *list, const char *separator);

/* Shell lines. */

/* A path or a name, as a word that no program takes for an option. */
const char *draft_quote(struct draft *draft, const char *word);
/* Each of them quoted, after `before`. */
const char *draft_quote_all(struct draft *draft, const char *before, const struct strings *words);
/* The line, run in `folder`. */
const char *draft_in_folder(struct draft *draft, const char *folder, const char *line);
/* The same, for a line that others follow. */
const char *draft_in_subshell(struct draft *draft, const char *folder, const char *line);

/* Paths. */

/* `name` in `folder`, without "." or, where it can be taken out, "..". */
const char *draft_path(struct draft *draft, const char *folder, const char *name);
const char *draft_folder(struct draft *draft, const char *path);
/* The last part of a path, without its extension. */
const char *draft_stem(struct draft *draft, const char *path);
/* The way from a folder to a path. */
const char *draft_relative(struct draft *draft, const char *folder, const char *path);
/* Lends the rest of a path that lies in the folder, or is it; else NULL. */
const char *rest_in_folder(const char *folder, const char *path);
/* The first of those with the fewest folders; NULL if there is none. */
const char *paths_topmost(const struct strings *paths);

/* The project's files. */

bool draft_has(struct draft *draft, const char *folder, const char *name);
/* `folder` or the nearest above it that has a file with one of the names, which end with NULL; else
 * NULL. */
const char *draft_nearest(struct draft *draft, const char *folder, const char *const *names);
/* Also reads a file that is yet to be written. Empty for one that is absent, unreadable or
 * enormous. */
const char *draft_read(struct draft *draft, const char *path);
/* The project's own files whose path matches one pattern and whose text matches another (NULL:
 * any). */
struct strings draft_search(struct draft *draft, const char *path_pattern,
                            const char *text_pattern);

/* What is proposed. */

/* A build line that runs in `folder`. False when the draft has it already. */
bool draft_add_build(struct draft *draft, const char *folder, const char *command);
/* `name` is made valid and unique. `settings` alternates keys and values, and ends with a NULL
 * key. */
void draft_add_suite(struct draft *draft, const char *name, const char *const *settings);
/* A file that the benchmarks need. */
void draft_add_file(struct draft *draft, const char *path, const char *text);
/* The file starters/NAME.in, with each @KEY@ filled in. `values` is like `settings`, or NULL. */
const char *draft_template(struct draft *draft, const char *name, const char *const *values);
/* The file in which the user is to write a benchmark. */
void draft_add_starter(struct draft *draft, const char *path, const char *text);
void draft_add_note(struct draft *draft, const char *note);

/* What `wick init` proposes for a working tree: a wick.yml, and what goes with it. */

struct new_file {
    const char *path;
    const char *text;
};

struct init_plan {
    const char *config;
    struct new_file *files;
    size_t file_count;
    struct strings setup; /* shell lines that prepare a GitHub runner for the build */
    struct strings notes; /* for the user */
};

/* Writes nothing. `baseline` is the SHA that the first pull request will be compared with, or
 * NULL, and `tags` is the pattern of the releases. */
bool init_plan(struct arena *arena, struct repo *repo, const char *baseline, const char *tags,
               struct init_plan *plan, struct error *err);
