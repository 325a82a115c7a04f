/* Sampled stacks, and the profiles that they make.
 *
 * The sampler and its hooks write them as text. A line "COUNT NS" stands for COUNT samples of NS
 * nanoseconds each. Their frames follow, innermost first, each on a line with a tab before each of
 * FUNCTION, OBJECT, FILE and LINE. What is not known is empty, or line 0. A file that begins
 * with a line "timed" holds only a benchmark's timed calls. */
#pragma once

#include "runner/instructions/profile.h"

/* A brief run starts up, sets up and reports as a full one does, but hardly runs the benchmark. */
enum run_length { RUN_BRIEF, RUN_FULL };

/* Of one benchmark on one side. Set `checkout` and zero the rest. */
struct recording {
    const char *checkout;
    unsigned runs[2]; /* of each length; the caller counts them */
    double ns[2];     /* in all of them */

    struct sample *items; /* of the full runs */
    size_t count;
    void *frames, *functions; /* tsearch trees */
};

/* Adds a file's text, which is cut up in place and must outlive the recording. */
bool recording_add(struct arena *arena, struct recording *recording, char *text,
                   enum run_length length, struct error *err);
/* Frees what is not in the arena. */
void recording_release(struct recording *recording);

/* Ways to tell the benchmark from the rest of the full runs, the surest first. */
enum extent {
    /* The functions that take much longer there than in a brief run, less what they take in it. */
    EXTENT_LENGTHENED,
    EXTENT_PROJECT, /* the stacks that hold any of the checkout's code */
    EXTENT_ALL,
};

double recording_ns(const struct recording *recording, enum extent extent);

struct profile_recipe {
    double operation_ns; /* what the costs add up to */
    enum extent extent;
    bool has_libraries; /* else their time goes to the checkout's function that called them */
};

/* The profile has no total if there were no samples to make it from. */
bool recording_profile(struct arena *arena, const struct recording *recording,
                       struct profile_recipe recipe, struct profile *profile, struct error *err);
