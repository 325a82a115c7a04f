/* Instructions that callgrind counted, or time that was sampled, by function, line and call. */
#pragma once

#include "core/base/arena.h"

/* Files are relative to the checkout when inside it, absolute when outside, or NULL. */
struct line_cost {
    const char *file;
    unsigned line;
    double cost;
};

static inline bool is_in_checkout(const char *file) {
    return file && *file != '/';
}

struct call {
    size_t callee;    /* an index into profile.contexts */
    double cost;      /* with all that the callee calls; recursion counts it once for each level */
    const char *file; /* the line that makes it, if the caller has any in the checkout; else NULL */
    unsigned line;
};

/* A function, as reached through one chain of callers. Many contexts may share a function. */
struct context {
    const char *function;
    const char *file;
    const char *object; /* the program or library */
    double own;
    double variance;         /* of `own`, if it was sampled: the sum of its samples' squares */
    struct line_cost *lines; /* they add up to `own`; a line may be listed more than once */
    size_t line_count;
    struct call *calls;
    size_t call_count;
};

/* Set the first two fields and zero the rest. Costs are per operation. */
struct profile {
    const char *checkout; /* absolute */
    double operations;
    struct context *contexts;
    size_t context_count;
    double total;

    /* The rest is for sampled profiles, whose costs are nanoseconds. */
    bool is_time;
    double variance;    /* of all the contexts */
    double least, most; /* the head's costs may be off by these factors, against the base's */
    double process_ns;  /* of one process, if its start-up and set-up are in the profile; else 0 */
};

/* Stands for the callers of the outermost functions. With a space, it is no C function's name. */
#define ALL_STACKS "all stacks"

/* Adds one file of callgrind's output, which is cut up in place and must outlive the profile. A
 * file whose costs do not add up to its own total is an error. */
bool profile_add(struct arena *arena, struct profile *profile, char *text, struct error *err);

/* Whether the function ran any instruction. */
bool profile_ran(const struct profile *profile, const char *function);

/* Names from debug information, made equal for two builds of the same source. Each function may
 * change its argument in place, and returns NULL for a name that says nothing.
 * Without the callers, the symbol version, and the suffixes of the compiler's clones. */
const char *name_of_function(char *symbol);
/* Relative to `checkout` when inside it, else absolute. */
const char *name_of_file(char *path, const char *checkout);
