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

/* What becomes known of a commit after it was measured. */
struct commit_note {
    const char *tag; /* may be NULL */
    bool is_on_main;
};

/* Runs never change, so the note is recorded as one more run, without measurements, which travels
 * wherever runs do. Adds nothing if the commit's runs say so already, or if it has none. */
bool note_commit(struct store *store, const char *sha, struct commit_note note, struct error *err);
