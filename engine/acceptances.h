/* wick-accepted.yml: the slowdowns that were meant, committed with the change that makes them. */
#pragma once

#include "core/model/acceptance.h"
#include "engine/job.h"

/* Appends to `list` the entries that `head` has and `base` has not, so that a merged entry does not
 * excuse the next slowdown. Both are SHAs; a NULL head is the working tree. Several entries may
 * match one benchmark, and then their amounts compound. `list` may come from anywhere. */
bool acceptances_load(struct repo *repo, struct arena *arena, const char *base, const char *head,
                      struct acceptances *list, struct error *err);

/* Appends every entry of the file's text, which `label` names in messages. */
bool acceptances_parse(struct arena *arena, const char *label, const struct buffer *text,
                       struct acceptances *list, struct error *err);

/* Adds the entries to the end of the working tree's file, and keeps what is there as it is. */
bool acceptances_append(struct repo *repo, const struct acceptances *entries, struct error *err);

/* Which entries `wick accept` has to write. */

struct accept_request {
    struct strings patterns; /* none: whatever blocked the last comparison */
    /* Without a metric: those that blocked or, with patterns and an amount, time. Without an
     * amount: as measured. Its pattern is not used. */
    struct acceptance entry;
};

/* With patterns and an amount, the entries are as asked for. Otherwise they come from the last
 * recorded comparison, less what the working tree already accepts, and so may be none. */
bool accepting_plan(struct job *job, const struct accept_request *request,
                    struct acceptances *entries, struct error *err);
