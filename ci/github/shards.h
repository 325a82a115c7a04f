/* Joining the shards of one comparison. Each was measured with its share of the chance of a false
 * block, so their verdicts stand as they are. */
#pragma once

#include "ci/github/saved.h"

/* Joins the shards of the configuration `report->name` that are saved in `directory` or in the
 * folders just below it. All must be about `head` and, if it is not NULL, `base`. A missing shard
 * gives OUTCOME_ERROR, beside what the others found. */
bool shards_merge(struct arena *arena, const char *directory, const char *base, const char *head,
                  bool base_has_config, struct report *report, struct error *err);
