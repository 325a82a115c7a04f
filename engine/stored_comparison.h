/* Two commits compared from what the store holds, with nothing built or run. Rounds in which they
 * met are judged again, and other results against the noise of their history. */
#pragma once

#include "core/model/history.h"
#include "engine/job.h"
#include "judge/judge.h"

/* Every stored result of a benchmark, on any branch, since each says something of its noise.
 * Two commits whose results were not measured together. */
struct stored_pair {
    const char *base; /* SHAs */
    const char *head;
    struct policy policy;
    bool is_release;     /* for release notes, and not for a gate */
    size_t gating_count; /* of the rows that await the past */
    double usual_jump;   /* as in struct past_results */
};

struct stored_past;

/* It lives in the arena and borrows the history. The results are left in the order of dates. */
bool stored_past_make(struct arena *arena, const struct history *history, struct results *results,
                      struct stored_past **past, struct error *err);

/* Why the past could say little or nothing. */
struct shortfall {
    struct past_findings history;
    bool is_machine; /* no machine timed both commits */
};

/* Gives a row that awaits the past its verdict. Where references link the two commits, it rests on
 * their trend values, and the row's sides are scaled to those. Otherwise the sides are those of the
 * machine that fares worst. It gets no estimate if no machine timed both commits. */
bool stored_past_judge(const struct stored_past *past, struct arena *arena,
                       const struct stored_pair *pair, struct row *row, struct shortfall *shortfall,
                       struct error *err);

/* Whether the store has results for the revision, which may be a commit that only the store
 * knows. An unknown revision has none. */
bool job_has_stored_results(struct job *job, const char *revision, bool *has_results,
                            struct error *err);

/* Gives a judged comparison, and records nothing. Of the request it uses base,
 * head (NULL: HEAD), acceptances, skip_anchor and is_release. It fails when either side has no
 * results. */
bool job_compare_stored(struct job *job, struct arena *arena, const struct compare_request *request,
                        struct comparison *comparison, struct error *err);

/* What `wick release --stored` says of two commits of a history, under the history's policy and
 * filter. It has no id. */
bool history_compare(const struct history *history, struct store *store, struct arena *arena,
                     const struct commit *base, const struct commit *head,
                     struct comparison *comparison, struct error *err);

/* The steps of such a comparison. */

/* Adds to the pair's policy what the head accepts, if `repo` (may be NULL) has both commits. */
bool stored_pair_accept(struct repo *repo, struct arena *arena, struct stored_pair *pair,
                        struct error *err);
/* `base` and `head` are from store_load_commit, and are used up. `paired` gets the rows that rounds
 * decide, and `rest` the others, of which the pair's gating_count is taken. */
bool stored_pair_rows(struct store *store, struct arena *arena, const char *filter,
                      struct stored_pair *pair, struct run *base, struct run *head,
                      struct comparison *paired, struct comparison *rest, struct error *err);

/* The same comparison between each release of a history and the next. It comes in two parts, so
 * that whoever walks over the series has to read each only once. */

struct release_step;

/* The index of the release that releases[index] is judged against: the one that it was measured
 * against, or else its nearest ancestor. Its own, if there is none. */
bool release_find_base(const struct history *history, size_t index, size_t *base,
                       struct error *err);
/* The steps live in the arena. */
bool releases_compare(const struct history *history, struct store *store, struct arena *arena,
                      struct release_step **steps, struct error *err);
/* Gives the whole series of history->keys[index] its release_rows. */
bool releases_judge(const struct history *history, const struct release_step *steps,
                    struct arena *arena, size_t index, struct series *series, struct error *err);
