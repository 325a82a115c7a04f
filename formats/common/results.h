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

/* Selects the run of that machine; in a history, describes the selected run. `cpu` may be NULL, and
 * `cores` 0 or NAN. */
void results_set_machine(struct reader *reader, const char *cpu, double cores);
/* For a file that is no history, and says where the selected run was measured. */
void results_set_revision(struct reader *reader, const char *revision);

/* A result's name is made of these alone, and never of what else the file holds. */
struct benchmark_name {
    const char *name;
    const char *program; /* goes before the name; may be NULL */
    const char *path;    /* in place of that: the program's file, as it was run */
    /* For a tool whose names say where they belong, as a suite's do. The program then shows only
     * if another has the same name. */
    bool hides_program;
    const char *former; /* as in struct measurement; NULL: the name without its program */
    /* For results_select_new: a name that comes again with the same number is a repeat. 0: none. */
    size_t instance;
    const char *selector; /* as in struct imported_run; NULL: the name */
    bool is_exact; /* else blanks around the name are dropped, and no-break spaces become spaces */
};

/* Values of a name that is selected again are further samples. */
void results_select(struct reader *reader, struct benchmark_name name);
/* For formats that list a benchmark once: a name that comes again is another, "NAME #2". */
void results_select_new(struct reader *reader, struct benchmark_name name);
/* The tool has been run again, so the names that it lists from here on are repeats. */
void results_start_listing(struct reader *reader);
/* The selected benchmark failed, so none of its values count. */
void results_fail(struct reader *reader, const char *reason);
/* The same for one that the tool chose not to run. */
void results_skip(struct reader *reader, const char *reason);
/* The lines that follow are from another program. */
void results_start_program(struct reader *reader);
/* That program, or its build, has failed. This becomes a failed result with the given name, unless
 * one of its benchmarks takes the blame, in any format. */
void results_fail_program(struct reader *reader, const char *name, const char *reason);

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
    bool is_followed; /* by results_follow */
    struct samples *next;
};

/* A metric of the selected benchmark. NULL after a failure, which samples_add accepts. */
struct samples *results_metric(struct reader *reader, struct metric metric);
/* A value that is not finite, or a negative time, is counted as unusable. */
void samples_add(struct reader *reader, struct samples *samples, double value);
/* Both in one, for a single value. */
void results_add(struct reader *reader, struct metric metric, double value);
/* Gives that metric alone a former name. The first call counts. */
void results_follow(struct reader *reader, struct metric metric, const char *former);
/* Adds a rate of operations, and with it the time of one operation. */
void results_add_rate_and_time(struct reader *reader, const char *unit, double rate);
/* Notes how many bytes or items one operation handles, from the last values of a rate of them and
 * of the time that it was taken over. Both must be good to half a percent. */
void results_derive_work(struct reader *reader, const char *rate_metric, const char *time_metric);
