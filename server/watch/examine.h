/* What the watcher does with one commit. Each step is recorded whole or not at all, and a step that
 * is recorded is not repeated, so examining a commit again finishes what was cut short. */
#pragma once

#include "engine/job.h"

struct examination {
    struct job *job; /* its repository and store are open; `checkout` is the commit */
    const char *tip; /* of the ref that the commit was found on */
    const char *ref_name;
    const char *link; /* for webhooks; may be NULL */

    const struct comparison *verdict; /* set if one was reached now; in the job's arena */
    bool has_measured;
};

/* Compares the commit with the last good one before it, announces that, and measures it against the
 * reference. A broken commit is recorded as such, and is no failure. It fails when it is
 * interrupted, or when the trouble may be this machine's: the commit is then to be tried again. */
bool examine_commit(struct examination *examination, struct error *err);

/* Retries the webhook messages that wait. */
void examine_deliver(struct job *job);

/* Bisects the oldest alert for which that was asked, and adds the outcome to its history. It
 * changes the job's filter and checkout. */
bool requests_answer_one(struct job *job, bool *has_answered, struct error *err);

/* What becomes known of a commit after it was measured. */
struct commit_note {
    const char *tag; /* may be NULL */
    bool is_on_main;
};

/* Runs never change, so the note is recorded as one more run, without measurements, which travels
 * wherever runs do. Adds nothing if the commit's runs say so already, or if it has none. */
bool note_commit(struct store *store, const char *sha, struct commit_note note, struct error *err);

/* What the watcher compares a commit with. SHAs live in the job's arena. */

/* The nearest first parent that is not known to be broken. Commits that were left out for lack of
 * a wick.yml are passed over too, if one with a verdict lies behind them. NULL when there is none.
 */
bool base_find(struct job *job, const char *sha, const char **base, struct error *err);

/* Whether a commit works on this machine, now. */

struct probe {
    bool has_results;    /* it builds, and at least one benchmark runs */
    const char *failure; /* the first thing that went wrong; NULL: nothing */
};

/* Builds past the cache and measures, but records nothing. `failure` lives in the job's arena. It
 * fails only when it is interrupted or memory runs out. */
bool probe_commit(struct job *job, const char *sha, struct probe *probe, struct error *err);

/* "NAME: why" of the run's first failed benchmark; NULL when there is none. */
const char *probe_first_failure(struct arena *arena, const struct run *run);

/* One measurement at a time among the watchers of a machine, whichever users they run as. */

/* Waits for its turn. The lock ends when the descriptor is closed, or the process ends. */
bool machine_lock_take(int *lock, struct error *err);
