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
