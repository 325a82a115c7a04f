/* Where a format puts what it reads: first a run (only histories have several), then a benchmark
 * in it, then that benchmark's values. Every string is copied. */
#pragma once

#include "formats/common/conversion.h"
#include "formats/common/reader.h"

/* Makes reader->results. results_finish fills reader->import, unless reading failed, and frees. */
void results_start(struct reader *reader);
void results_finish(struct reader *reader);

/* For a history: selects the run with this key, which is new if the key is NULL or not yet seen. */
void results_select_run(struct reader *reader, const char *key, const char *revision);
/* The selected run, for its commit, date and testbed. Never NULL. */
struct run *results_run(struct reader *reader);

struct benchmark_name {
    const char *name;
    const char *scope;    /* put before the name if another scope has the same name; may be NULL */
    const char *selector; /* as in struct imported_run; NULL: the name */
    bool is_exact; /* else blanks around the name are dropped, and no-break spaces become spaces */
};

/* Values of a name that is selected again are further samples. */
void results_select(struct reader *reader, struct benchmark_name name);
/* For formats that list a benchmark once: a name that comes again is another, "NAME #2". */
void results_select_new(struct reader *reader, struct benchmark_name name);
bool results_has(struct reader *reader, struct benchmark_name name);
/* The selected benchmark failed, so none of its values count. */
void results_fail(struct reader *reader, const char *reason);
/* The same for one that the tool chose not to run. */
void results_skip(struct reader *reader, const char *reason);

struct metric {
    const char *name; /* NULL: what the unit measures */
    const char *unit; /* as written */
    enum direction better;
};

/* One metric of one benchmark. */
struct samples {
    struct measurement measurement;
    struct conversion conversion; /* from the unit last given */
    size_t unusable_count;
    struct samples *next;
};

/* A metric of the selected benchmark. NULL after a failure, which samples_add accepts. */
struct samples *results_metric(struct reader *reader, struct metric metric);
/* A value that is not finite, or a negative time, is counted as unusable. */
void samples_add(struct reader *reader, struct samples *samples, double value);
/* Both in one, for a single value. */
void results_add(struct reader *reader, struct metric metric, double value);
/* Adds a rate of operations, and with it the time of one operation. */
void results_add_rate_and_time(struct reader *reader, const char *unit, double rate);
