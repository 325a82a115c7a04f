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

/* Appends a regular expression for the first `length` bytes of the text. Go matches each level of a
 * name by itself, and so needs `slash` to be "$/^". */
void harness_add_literal(struct buffer *out, const char *text, size_t length, const char *slash);
/* "^a$|^b$". NULL when memory runs out. */
const char *harness_expression(struct arena *arena, const struct strings *selectors,
                               const char *slash);

struct harness_run {
    struct import import; /* has exactly one run */
    /* Set when the tool gave results but did not exit with 0, as when one of its tests fails. */
    const char *bad_exit;
};

struct harness_reading {
    const char *output; /* the file of results; NULL: stdout */
    struct import_options import;
};

/* Reads the options `output`, `format`, `unit` and `better`. */
bool harness_read_options(const struct suite *suite, struct harness_reading *reading,
                          struct error *err);
/* The results of a process that has ended, from the file at `path` if that is not NULL. Fails when
 * there are none. It spoils result->output. */
bool harness_read(struct arena *arena, const struct harness_reading *reading, const char *path,
                  struct process_result *result, struct harness_run *run, struct error *err);

#define HARNESS_LACKS_IT "the harness has no such benchmark"
/* Adds a benchmark with the `failure` and `was_skipped` of `failed`. */
bool harness_add_failure(struct arena *arena, struct measurements *out, const char *name,
                         const struct measurement *failed, struct error *err);

/* Runs the line. Fails when there are no results. */
bool harness_run(struct site *site, struct arena *arena, const struct harness_filter *filter,
                 struct harness_run *run, struct error *err);
