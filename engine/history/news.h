/* Which change points are news, for the command line, CI, the watcher and the server alike.
 *
 * A step is news while it is recent and open, unless whoever looked last could already see it. The
 * outbox then drops what a webhook has been told before. */
#pragma once

#include "core/model/triage.h"
#include "engine/job.h"
#include "engine/webhook/event.h"

/* Zero it to begin. */
struct news {
    struct announced_change *changes;
    size_t count;
    /* So many come first and are at commits of the last week. The others are merely near the end
     * of their series, which an upload of old results may have yet to continue. */
    size_t young_count;
};

/* Adds the series' recent steps that `earlier` lacks, which is the series as it was last looked
 * at. That may be NULL where the outbox remembers all that was ever told. The news points into the
 * history, and not into the series. */
bool news_add(struct news *news, struct arena *arena, const struct history *history,
              const struct triage_log *log, const struct series *series,
              const struct series *earlier, struct error *err);

/* Drops the steps that paired rounds do not confirm: stored ones, or else new ones, for which it
 * builds two commits. Counts, imports and what cannot be built stay. */
bool news_confirm(struct news *news, struct job *job, struct arena *arena,
                  const struct history *history, struct error *err);

/* What a command has brought to the main branch. */
struct arrivals {
    struct strings shas;
    /* When the command began. A commit may have any number of runs, and all are new but those
     * that an earlier command recorded on the main branch. 0: all are new. */
    int64_t since;
};

/* Posts the news that those commits brought to light. Trouble is logged as a warning. `link`, a
 * page about the history, may be NULL. */
void announce_news(struct job *job, const struct arrivals *arrivals, const char *link);
