/* What the watcher compares a commit with. SHAs live in the job's arena. */
#pragma once

#include "engine/job.h"

/* The nearest first parent that is not known to be broken. Commits that were left out for lack of
 * a wick.yml are passed over too, if one with a verdict lies behind them. NULL when there is none.
 */
bool base_find(struct job *job, const char *sha, const char **base, struct error *err);

/* After a failed comparison: a base that the watcher never judged may be the one that is broken.
 * If so, this moves it back to the nearest commit that works, should there be one close by. */
bool base_check(struct job *job, const char **base, struct error *err);
