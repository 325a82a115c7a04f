/* One process of another tool, and the results that it gave. */
#pragma once

#include "formats/common/import.h"
#include "runner/suite.h"

/* Telling another tool to run only some of its benchmarks.
 * A filter may select more than was asked for, and the user's own flags may override it. */
struct harness_filter {
    const char *line;           /* the command to run */
    struct strings environment; /* NAME=VALUE */
};

/* `format` is the importer's name for the tool's output, and `selectors` are the benchmarks' names
 * as the tool knows them. NULL selectors ask for everything. */
bool harness_filter_make(struct arena *arena, const char *line, const char *format,
                         const struct strings *selectors, struct harness_filter *filter,
                         struct error *err);

struct harness_run {
    struct import import; /* has exactly one run */
    /* Set when the tool gave results but did not exit with 0, as when one of its tests fails. */
    const char *bad_exit;
};

/* Checks the options `output`, `format`, `unit` and `better`. */
bool harness_check_options(const struct suite *suite, struct error *err);
/* Fails when there are no results. */
bool harness_run(struct site *site, struct arena *arena, const struct harness_filter *filter,
                 struct harness_run *run, struct error *err);
