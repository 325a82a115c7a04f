/* Untimed runs under runner/programs/tracer, and what they used. */
#pragma once

#include "runner/programs/tracer/records.h"
#include "runner/suite.h"

#include <time.h>

/* A file of records.h. */
struct trace_log {
    struct trace_entry {
        enum record kind;
        int process;
        const char *path, *program;
    } * entries;
    size_t count;
    struct timespec started; /* set by trace_log_create, by the file system's clock */
};

bool trace_log_create(const char *file, struct trace_log *report, struct error *err);
bool trace_log_read(struct arena *arena, const char *file, struct trace_log *report,
                    struct error *err);
/* Brings each process's entries together, in their order. */
void trace_log_sort(struct trace_log *report);

struct use {
    enum record kind;
    const char *name;    /* the last part of the path that was asked for */
    const char *path;    /* absolute, with no link */
    const char *own;     /* from the root of the checkout, if it lies there; else NULL */
    const char *asked;   /* the same, for the path that was asked for */
    const char *program; /* that used it */
    /* By one that `prepare` has left running, now or in an earlier trace. In a trace that has a
     * `caller`, by one that was there before. */
    bool is_of_server;
};

/* A file that was emptied or replaced, and so written anew. */
struct output {
    const char *path; /* absolute, with no link */
    size_t uses_before;
};

struct trace {
    /* In order. A Python module counts as read also when only its compiled form was. Of the other
     * paths that were merely looked at, only the checkout's are here. */
    struct use *uses;
    size_t count;
    /* The files elsewhere that were merely looked at, and that exist. */
    struct use *glances;
    size_t glance_count;
    /* Under a pretence: the records of what it was kept from doing, in order. */
    struct trace_entry *wishes;
    size_t wish_count;
    struct ending {
        const char *program;
        int status; /* as `wait` gives it */
    } * endings;    /* of the programs that the first one has started */
    size_t ending_count;
    struct output *outputs;
    size_t output_count;
    /* In any trace at the site: the files that `prepare` has written anew, sorted and with no link,
     * and those that it has used, from the checkout's root. */
    struct strings prepared, prepared_with;
    struct strings
        linked_folders; /* where the links of site_folders.h lead that it saw to be links */
    bool began;         /* a process was started */
    bool ended;         /* each of them, by itself */
    bool hung;          /* one had to be ended, and the tracer is not to blame */
    bool was_hit;       /* it entered watched code */
    bool was_blind;     /* it could not be traced */
    bool has_threads;
    bool has_prepared; /* `prepare` has run at the site */
    bool has_servers;
    /* A program that connected to a server, while none was started here; else NULL. */
    const char *caller;
    struct strings addresses;      /* on this machine, to which any connected: see record_address */
    struct strings served_imports; /* of those who listen there: see listener_describe */

    bool succeeded;
    struct error reason; /* why not */
};

/* As in the tracer's pretence.h. It takes ptrace. */
struct pretence {
    double since, logs_since;
    bool refuses_calls, allows_updates;
    struct strings hidden, expendable;
};

/* Something that starts processes through site_prepare, or wraps them in site->tracer itself. */
struct errand {
    bool (*run)(struct site *site, void *context, struct error *err);
    void *context;
    const char *watch; /* the code to watch, as in the tracer's breakpoints.h; may be NULL */
    const struct pretence *pretence; /* may be NULL */
};

/* Runs the errand on `copy`, a copy of a site. The errand's own failure is only noted. */
bool trace_run(struct arena *arena, struct site *copy, const struct errand *errand,
               struct trace *trace, struct error *err);

bool trace_has_read_before(const struct trace *trace, const struct output *output);
/* Whether the run had itself written that file afresh by then. */
bool trace_reads_back(const struct trace *trace, const struct use *use);
/* Whether it opened nothing in one of its `linked_folders`, as `find` does not. */
bool trace_stops_at_link(const struct trace *trace);

/* What follows `folder` and a slash in `path`; "" for the folder itself; else NULL. */
const char *path_within(const char *folder, const char *path);
/* Appends the file that `path` leads to, from the root of `checkout`, if both lie there. */
bool strings_add_own(struct arena *arena, struct strings *list, const char *checkout,
                     const char *path, struct error *err);
/* What follows the last slash. */
const char *path_name(const char *path);
