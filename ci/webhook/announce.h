/* Telling the team, through the webhooks in the environment and in wick.yml. A failed delivery is
 * logged as a warning, waits in the outbox, and never changes a verdict. Each of these also
 * retries what is waiting there, and does nothing when no webhook is set.
 *
 * `config` may be NULL, and so may `link`, a page about the result. A config says which variables
 * hold URLs, so it must be a trusted one: the base's, never a pull request's. */
#pragma once

#include "ci/job.h"

/* The same finding against the same base, or at the same head, is announced once. */
void announce_comparison(struct job *job, const struct config *config,
                         const struct comparison *comparison, const char *link);

/* A lasting step in one benchmark's history. */
struct announced_change {
    const char *name;
    const char *metric;
    const char *unit;
    bool higher_is_better;
    const char *sha;     /* the first commit at the new level */
    const char *subject; /* may be NULL */
    double change;       /* after/before - 1 */
    double before;       /* the two levels; 0: not known */
    double after;
    /* Commits close to `sha`. As points arrive a step may be placed at a neighbour, and one that
     * was announced at any of these is not new. */
    struct strings nearby;
};

/* Announces those that have not been announced before, in one message. */
void announce_changes(struct job *job, const struct config *config,
                      const struct announced_change *changes, size_t count, const char *link);

/* Only retries; for commands that have nothing to announce. */
void announce_waiting(struct job *job, const struct config *config);
