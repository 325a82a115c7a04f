/* gate.anchor: a fixed point in the past, against which slow creep adds up. */
#pragma once

#include "engine/job.h"

/* The anchor's revision, or the highest version among the matching tags that the head descends
 * from. `*name` is NULL when no tag is such. */
bool anchor_find(struct repo *repo, struct arena *arena, const char *anchor, const char *head_sha,
                 bool head_is_dirty, const char **name, struct commit *commit, struct error *err);

/* The policy with the anchor's threshold for time, and no acceptances. Thresholds by name stay. */
bool anchor_policy(struct arena *arena, const struct policy *policy, struct policy *out,
                   struct error *err);
