/* What results.c gathers while a file is read, and publish.c turns into runs. */
#pragma once

#include "formats/common/results.h"

struct benchmark {
    size_t run; /* its place in import.runs */
    struct benchmark_name name;
    bool has_namesake; /* in another program */
    /* How often the name has come in that listing, and which benchmark it meant the last time. */
    size_t listing;
    unsigned occurrences;
    struct benchmark *latest;
    const char *program_failure;
    const bool *is_blamed; /* with that: whether a benchmark explains it */
    const char *failure;
    bool was_skipped;
    struct samples *first_metric;
    struct samples *last_metric;
    struct benchmark *next;
};

struct results {
    struct name_index runs;       /* by key, to their place */
    struct name_index benchmarks; /* by run, program and name */
    struct name_index namesakes;  /* by run and name, to the first benchmark */
    struct name_index metrics;    /* by benchmark and name */
    struct name_index programs;   /* by their first line, to whether a benchmark has failed */
    bool *is_blamed;              /* of the current program; may be NULL */
    size_t listing;
    size_t *run; /* the selected run's place; its address stands for the run */
    struct benchmark *selected;
    struct benchmark *first;
    struct benchmark *last;
    size_t measurement_count;
    bool lacks_direction;
};

/* Moves the program into the name. The name without it becomes the former one, if there is none. */
void name_add_program(struct reader *reader, struct benchmark_name *name);
