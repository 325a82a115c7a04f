/* Telling another tool to run only some of its benchmarks. */
#pragma once

#include "core/base/arena.h"

/* A filter may select more than was asked for, and the user's own flags may override it. */
struct harness_filter {
    const char *line;           /* the command to run */
    struct strings environment; /* NAME=VALUE */
};

/* `format` is the importer's name for the tool's output, and `selectors` are the benchmarks' names
 * as the tool knows them. NULL selectors ask for everything. */
bool harness_filter_make(struct arena *arena, const char *line, const char *format,
                         const struct strings *selectors, struct harness_filter *filter,
                         struct error *err);
