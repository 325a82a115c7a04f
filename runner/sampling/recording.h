/* Sampled stacks, and the profiles that they make.
 *
 * The sampler and its hooks write them as text. A line "COUNT NS" stands for COUNT samples of NS
 * nanoseconds each. Their frames follow, innermost first, each on a line with a tab before each of
 * FUNCTION, OBJECT, FILE and LINE. What is not known is empty, or line 0. */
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

/* The time of the full runs that is the benchmark's own: that of the functions which take much
 * longer there than in a brief run, less what they take in that. */
double recording_benchmark_ns(const struct recording *recording);

struct profile_recipe {
    double operation_ns; /* what the costs add up to */
    bool is_whole;       /* take all of the time, and not only the benchmark's own */
    bool has_libraries;  /* else their time goes to the checkout's function that called them */
};

/* The profile has no total if there were no samples to make it from. */
bool recording_profile(struct arena *arena, const struct recording *recording,
                       struct profile_recipe recipe, struct profile *profile, struct error *err);
