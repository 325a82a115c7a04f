/* Telling the team, through the webhooks in the environment and in wick.yml. A failed delivery is
 * logged as a warning, waits in the outbox, and never changes a verdict. Each of these also
 * retries what is waiting there, and does nothing when no webhook is set.
 *
 * `config` may be NULL, and so may `link`, a page about the result. For a pull request, pass the
 * base's config, so that it cannot silence a webhook. */
#pragma once

#include "engine/job.h"
#include "engine/webhook/deliver.h"

/* A regression is announced once, also when later commits of the same branch still have it. With a
 * NULL comparison it only retries. */
void announce_comparison(struct job *job, const struct config *config,
                         const struct comparison *comparison, const char *link);
/* Only fills the outbox, so it can be part of the transaction that records the comparison. Its
 * regressions will not be announced again as change points. */
bool announce_later(struct job *job, const struct config *config,
                    const struct comparison *comparison, const char *link, struct error *err);
/* Whether any webhook is set. */
bool announce_is_wanted(struct job *job, const struct config *config);
/* Announces those that have not been announced before, in one message. */
void announce_changes(struct job *job, const struct config *config,
                      const struct announced_change *changes, size_t count, const char *link);

/* As announce_comparison, for a caller whose whole task is the delivery. With a NULL comparison it
 * only retries. */
bool announce_to(struct job *job, const struct targets *targets,
                 const struct comparison *comparison, const char *link,
                 struct delivery_totals *totals, struct error *err);
/* Sends a test message now, past the outbox. */
bool announce_test(struct job *job, const struct target *target, struct error *err);

/* Putting news in the outbox of each webhook that wants it and has not had it. A message and the
 * record that it was announced are one transaction. Nothing here needs a repository.
 * `span` lists commits that the head has and the base lacks, as far as they are known. A finding
 * that was announced at the head or at one of those is not news, unless it has grown by half. */
bool enqueue_comparison(struct store *store, const struct targets *targets,
                        const struct comparison *comparison, const struct strings *span,
                        struct event_origin origin, struct error *err);
/* Counts the comparison's regressions as announced change points too, for each webhook that is
 * told of regressions, so that it hears of one slowdown once. */
bool enqueue_cover_changes(struct store *store, const struct targets *targets,
                           const struct comparison *comparison, struct error *err);
bool enqueue_changes(struct store *store, const struct targets *targets,
                     const struct announced_change *changes, size_t count,
                     struct event_origin origin, struct error *err);
