/* Child processes. Each runs in its own process group, which is ended when the child exits, when
 * its time runs out, and when wick is interrupted or killed. No child inherits wick's secrets.
 * Only one thread may use this, or the lanes of core/base/lanes.h. */
#pragma once

#include "core/base/buffer.h"

enum process_output {
    OUTPUT_CAPTURE, /* stdout to result.output, stderr to result.log */
    OUTPUT_LOG,     /* both to result.log */
    OUTPUT_DISCARD, /* stdout to /dev/null, stderr to result.log */
};

/* What becomes of descendants that leave the child's process group. */
enum process_daemons {
    DAEMONS_END_WITH_CHILD,
    DAEMONS_END_WITH_WICK,
    /* For git, whose credential cache and shared connections are the user's. If wick is killed,
     * such a child also gets SIGTERM first, to remove its lock files. */
    DAEMONS_STAY,
};

/* Looks at how many of a child's threads and descendants want a CPU. Those that queue for one count
 * too, so a busy machine hides nothing. */
struct sightings {
    unsigned busy;     /* one or more did */
    unsigned together; /* two or more */
};
/* This many of the second kind are no chance. */
enum { TELLING_SIGHTINGS = 16 };

/* What has been seen of several children. */
struct process_tally {
    bool watches_threads; /* set by its owner; looking takes some CPU time beside the child */
    struct sightings sightings;
    unsigned timeouts; /* in all */
    unsigned timeouts_in_a_row;
    double longest_seconds; /* of those that ended in time */
    double largest_bytes;   /* of memory */
    double page_faults;     /* these three in all */
    double cpu_seconds;
    double wall_seconds;
};

struct process_options {
    const char *const *argv; /* ends with NULL; argv[0] is looked up on $PATH */
    const char *directory;   /* NULL: wick's own */
    /* Changes to wick's environment: NAME=VALUE sets, NAME removes, and the last one wins. Ends
     * with NULL; may be NULL. */
    const char *const *environment;
    const char *input; /* stdin; NULL: /dev/null */
    size_t input_size;
    const char *request; /* if set, readable on descriptor 3, and descriptor 4 is the reply */
    enum process_output output;
    size_t output_limit; /* bytes that may be captured; 0: 1 GiB */
    enum process_daemons daemons;
    double timeout;        /* seconds; 0: none */
    size_t later_requests; /* each has a timeout of its own, from the last bytes of the reply */
    bool measured;         /* pin to `cpu`, and raise the priority where permitted */
    int cpu;
    double memory_limit;         /* bytes, for it and its descendants together; 0: none */
    struct process_tally *tally; /* may be NULL */
};

struct process_result {
    int exit_status; /* when signal is 0 */
    int signal;
    bool timed_out;
    size_t flooded; /* the limit on its output or reply for which it was ended; else 0 */
    double starved; /* the limit on its memory for which it was ended; else 0 */
    struct buffer output;
    struct buffer reply;
    struct buffer log; /* only its end is kept */
    double wall_seconds;
    bool awaited_pages; /* some of its memory had to be read from the disk */
};

/* Runs the child to its end. False means that it could not start or that wick was interrupted;
 * how it ended is in `result`, which the caller releases in either case. */
bool process_run(const struct process_options *options, struct process_result *result,
                 struct error *err);
/* The same for children that take turns. Each waits for a byte on descriptor 5, and hands it to the
 * next on descriptor 6; the first starts with it. They share the first's `daemons`.
 * A wait fails after one timeout, and each child gets `count` timeouts, but at most three, so only
 * one that hangs is ended. Starting a ring takes DESCRIPTORS_TO_START for each child. */
enum { LARGEST_RING = 64, DESCRIPTORS_TO_START = 9 };
bool process_run_ring(const struct process_options *options, struct process_result *results,
                      size_t count, struct error *err);
bool process_succeeded(const struct process_result *result);
/* Fails unless the child exited with 0: "WHAT exited with status 2", then the end of its log. */
bool process_check(const struct process_result *result, const char *what, struct error *err);
/* Adds the end of the child's log, if it has one, to the message in `err`. */
void process_append_log(const struct process_result *result, struct error *err);
void process_result_release(struct process_result *result);

/* Runs and checks a child, and gives its stdout as text. `output` may be NULL. */
bool process_capture(struct arena *arena, const struct process_options *options, const char *what,
                     char **output, struct error *err);

/* Moves the secrets out of the environment block that /proc/PID/environ shows to children. getenv
 * still finds them. Called once, by main. */
bool process_hide_secrets(struct error *err);

/* How long a child has between SIGTERM and SIGKILL. */
enum { PROCESS_GRACE_SECONDS = 1 };

/* The niceness that measured children ask for. */
enum { MEASURED_NICENESS = -10 };

/* Lends a variable of this process; NULL when it is unset or empty. */
const char *environment_get(const char *name);
