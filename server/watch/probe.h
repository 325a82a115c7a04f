/* Whether a commit works on this machine, now. */
#pragma once

#include "engine/job.h"

struct probe {
    bool has_results;    /* it builds, and at least one benchmark runs */
    const char *failure; /* the first thing that went wrong; NULL: nothing */
};

/* Builds past the cache and measures, but records nothing. `failure` lives in the job's arena. It
 * fails only when it is interrupted or memory runs out. */
bool probe_commit(struct job *job, const char *sha, struct probe *probe, struct error *err);

/* Also true for a wick.yml with a mistake in it. */
bool probe_has_config(struct job *job, const char *sha);
/* "NAME: why" of the run's first failed benchmark; NULL when there is none. */
const char *probe_first_failure(struct arena *arena, const struct run *run);
