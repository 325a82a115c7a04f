/* Reading the store as a history. */
#pragma once

#include "core/model/history.h"
#include "engine/job.h"
#include "runner/config.h"

struct history_request {
    struct store *store;
    struct repo *repo;           /* NULL: order by recorded parents, then by dates */
    const struct policy *policy; /* for its aliases; may be NULL */
    const char *branch;          /* any revision; NULL: the default branch */
    const char *tags;            /* if set, the line is the tags that match, in version order */
    const char *filter;          /* a pattern for names; may be NULL */
    double threshold;            /* the smallest change to report; 0: the default */
};

/* The history lives in the arena, and borrows the store. */
bool history_open(struct arena *arena, const struct history_request *request,
                  struct history *history, struct error *err);

/* A copy that loads its series through another connection to the same database, so that several
 * threads can share one history. It borrows the original. */
bool history_with_store(struct arena *arena, const struct history *history, struct store *store,
                        struct history *copy, struct error *err);

/* As history_open, with the job's store, its filter, and its repository and wick.yml if it has
 * them. `branch` may be NULL. */
bool job_history(struct job *job, struct arena *arena, const char *branch, struct history *history,
                 struct error *err);
/* The request that job_history makes, for a caller that wants to change it first. */
bool job_history_request(struct job *job, struct arena *arena, struct history_request *request,
                         struct error *err);

/* The `history` section of wick.yml. */

#define REFERENCE_AUTO "auto"
#define REFERENCE_NONE "none"
#define DEFAULT_CHANGE_THRESHOLD 0.02

struct history_settings {
    const char *branch;    /* NULL: the default branch */
    const char *reference; /* one of the two words above, or a revision */
    double threshold;
};

/* A NULL config gives the defaults. */
bool history_settings_read(const struct config *config, struct history_settings *settings,
                           struct error *err);
