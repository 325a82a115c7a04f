/* Putting news in the outbox of each webhook that wants it and has not had it. A message and the
 * record that it was announced are one transaction. Nothing here needs a repository. */
#pragma once

#include "engine/webhook/target.h"
#include "store/outbox.h"

/* `span` lists commits that the head has and the base lacks, as far as they are known. A finding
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
