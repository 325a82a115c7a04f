/* Reading the store as a history. */
#pragma once

#include "core/model/history.h"
#include "engine/job.h"

struct history_request {
    struct store *store;
    struct repo *repo;           /* NULL: order by recorded parents, then by dates */
    const struct policy *policy; /* for aliases, and to judge releases; NULL: the defaults */
    const char *branch;          /* any revision; NULL: the default branch */
    const char *tags;            /* if set, the line is the tags that match, in version order */
    const char *filter;          /* a pattern for names; may be NULL */
    double threshold;            /* the smallest change to report; 0: the default */
};

/* The history lives in the arena, and borrows what the request points to. It never changes, so
 * threads can share it. What is loaded from it later may come through any connection to the same
 * database, and leaves out runs added since. */
bool history_open(struct arena *arena, const struct history_request *request,
                  struct history *history, struct error *err);

/* Its index in history->keys, or key_count if there is none. */
size_t history_find_series(const struct history *history, const struct series_key *key);
/* Whether the filter selects a benchmark of this history, by either of its names. */
bool history_selects(const struct history *history, const char *filter, const char *name);
/* The series of history->keys[index], with its changes. It also points into the history. */
bool history_load_series(const struct history *history, struct store *store, struct arena *arena,
                         size_t index, struct series *series, struct error *err);

/* The commits [first, end) of a history. */
struct commit_range {
    size_t first;
    size_t end;
};

/* What takes a whole series to work out, and is much smaller than its points. With it, a few of
 * those can be read from the store alone. */
struct series_outline {
    size_t index;        /* in history.keys */
    size_t result_count; /* that went into it */
    size_t point_count;
    struct change *changes;
    size_t change_count;
    unsigned char *has_point; /* a bit for each commit */
    struct trend_basis *basis;
};

/* As history_load_series. The outline, and the series' changes, go in `outline_arena`. */
bool history_load_outline(const struct history *history, struct store *store, struct arena *arena,
                          size_t index, struct series *series, struct arena *outline_arena,
                          struct series_outline *outline, struct error *err);
/* Raises range->first until no more than `limit` of the series' points are in the range. */
void outline_narrow(const struct series_outline *outline, size_t limit, struct commit_range *range);
/* The points of a series that are in the range, and the changes that end there; no releases and no
 * candles. */
bool history_load_range(const struct history *history, struct store *store, struct arena *arena,
                        const struct series_outline *outline, struct commit_range range,
                        struct series *series, struct error *err);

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

/* The branch that the trend follows. */

struct branch {
    const char *name;
    const char *tip; /* a SHA; NULL in a repository that has no commit yet */
};

/* `wanted` is a branch, here or on origin, or any revision. For NULL it is origin's default
 * branch, else main, else master, else HEAD. */
bool branch_find(struct repo *repo, struct arena *arena, const char *wanted, struct branch *branch,
                 struct error *err);

/* Whether the commit is on that branch. It is not known for one that has yet to be pushed, since
 * that may still be rewritten, nor where the clone cannot tell. */
enum run_line branch_line_of(struct repo *repo, const char *wanted, const char *sha);

/* The same for many commits, with one walk. Set the first three fields and zero the rest. */
struct branch_lines {
    struct repo *repo;
    struct arena *arena;
    const char *wanted;
    bool is_open;
    bool is_known;
    struct branch_line {
        const char *tip;
        struct strings shas; /* sorted; empty until they are needed */
    } pushed, local;
};
enum run_line branch_lines_find(struct branch_lines *lines, const char *sha);
