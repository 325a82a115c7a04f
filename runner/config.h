/* wick.yml. */
#pragma once

#include "core/model/policy.h"

/* The words before a shell line of wick.yml. A pipeline fails if any part of it does, as in
 * GitHub's `shell: bash`. */
#define USER_SHELL "bash", "--norc", "-eo", "pipefail", "-c"

struct variant {
    const char *name;           /* NULL for the only variant of a config with no matrix */
    struct strings environment; /* NAME=VALUE */
};

/* By default, a benchmark is pinned to one CPU unless it runs in parallel. */
enum pinning { PIN_UNLESS_PARALLEL, PIN_ALWAYS, PIN_NEVER };

struct suite {
    const char *name;
    const struct suite_kind *kind;
    const char *command;   /* empty for a kind that runs nothing */
    struct strings inputs; /* data files, which both sides of a comparison share */
    struct strings needs;  /* programs; the suite is skipped where one is missing */
    double timeout;        /* seconds for one process */
    double memory;         /* bytes for one process; 0: a share of what is free */
    enum pinning pinning;
    const struct setting *settings; /* the suite's own map, for its kind's options */
    const struct strays *strays; /* NULL unless a comparison has found some: see site_folders.h */
};

/* When to count instructions. By default: where a threshold, a regression or a doubt calls for it,
 * and always where a hardware counter makes it cheap. */
enum counting { COUNT_AS_NEEDED, COUNT_ALWAYS, COUNT_NEVER };

/* What a commit takes from the newer side. The older side of a comparison goes from BORROW_ALL
 * down, and passes over entries of `overlay` that match nothing. */
enum borrowing {
    BORROW_OVERLAY,
    BORROW_ALL, /* the overlay, and the data: `inputs`, Go's testdata, benchmarks' folders */
    BORROW_DATA,
    BORROW_NOTHING, /* overlay files from beside a --config are in no commit, and always apply */
};

struct config {
    const struct setting *top; /* for the sections that other layers read */
    /* The folder of a config that was given with --config, else NULL. Overlay files are looked for
     * here first, so that benchmarks can live outside the repository. */
    const char *directory;
    const char *build; /* NULL: nothing to build */
    double build_timeout;
    struct strings overlay;
    /* These three are set only on the copy that builds the older side of a comparison. */
    enum borrowing borrowing;
    const char *data_from;     /* a SHA; NULL: the working tree */
    struct strings found_data; /* sorted paths from the root: data, although nothing names it */
    struct variant *variants;  /* at least one */
    size_t variant_count;
    struct suite *suites;
    size_t suite_count;
    unsigned samples;
    unsigned processes; /* 0: as each kind of suite prefers */
    enum counting counting;
    struct policy policy;
    struct digest digest; /* of the text */
};

/* `file` names the text in messages. */
bool config_parse(struct arena *arena, const char *file, const char *text, size_t size,
                  struct config *config, struct error *err);
const struct suite *config_find_suite(const struct config *config, const char *name);

/* Any one YAML document, as a tree. */
bool yaml_read(struct arena *arena, const char *file, const char *bytes, size_t size,
               const struct setting **top, struct error *err);
