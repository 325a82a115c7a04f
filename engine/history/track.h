/* Adding commits to the history, so that the trend does not depend on the machine. */
#pragma once

#include "core/model/bisection.h"
#include "engine/job.h"
#include "reports/render.h"

/* Chooses the references that `history.reference` asks for. A shallow clone that lacks one fetches
 * it from origin. `line` is for a caller that knows better than the clone whether the commit is on
 * the main branch; LINE_UNKNOWN asks the clone. */
bool track_plan(struct job *job, struct arena *arena, const char *revision, enum run_line line,
                struct tracking *tracking, struct error *err);
/* As job_measure, with that plan. */
bool track_commit(struct job *job, struct arena *arena, const char *revision, struct run *run,
                  struct error *err);

/* Whether `earlier` is an ancestor of the release. A shallow clone that cannot tell says yes. */
bool release_follows(struct repo *repo, const char *sha, const char *earlier, bool *follows,
                     struct error *err);

struct release_request {
    const char *sha;
    const char *before;    /* the release before it; NULL for the first */
    bool before_was_built; /* by this command */
    bool has_run;          /* already */
};

/* As track_commit, but in paired rounds with the release before, whose run is recorded too. If that
 * cannot be done, the release is measured like any commit. */
bool track_release(struct job *job, struct arena *arena, const struct release_request *request,
                   struct run *run, struct error *err);

/* Measuring many past commits. */

struct backfill_request {
    const char *range; /* "A..B": the first parents after A, up to B; NULL with `tags` */
    const char *tags;  /* a pattern */
    bool again;        /* also measure commits that already have results */
};

/* Measures each commit that has no results yet, and each tag that has not met the one before it,
 * oldest first, and goes on past those that fail.
 * Appends what became of each to `out`. Fails when it is interrupted, or when in the end no commit
 * has results. */
bool backfill(struct job *job, const struct backfill_request *request, struct buffer *out,
              struct render_options options, struct error *err);

/* Finding the commit that made a benchmark worse, by paired comparisons. */

struct bisect_request {
    const char *good;
    const char *bad;
    const char *metric; /* NULL: those that gate, and failing that any */
    double budget;      /* seconds for each comparison; 0: the default */
};

/* Follows the result that got worst, along first parents. Records nothing. */
bool bisect(struct job *job, struct arena *arena, const struct bisect_request *request,
            struct bisection *bisection, struct error *err);
