/* Adding commits to the history, so that the trend does not depend on the machine. */
#pragma once

#include "engine/job.h"

/* As job_measure, against the reference commit that `history.reference` asks for. A shallow clone
 * that lacks the reference fetches it from origin. */
bool track_commit(struct job *job, struct arena *arena, const char *revision, struct run *run,
                  struct error *err);
/* The same for a caller that knows better than the clone whether the commit is on the main
 * branch. LINE_UNKNOWN asks the clone. */
bool track_commit_on(struct job *job, struct arena *arena, const char *revision, enum run_line line,
                     struct run *run, struct error *err);

/* Posts, through the webhooks, the change points on the main branch that the results of `sha`
 * brought to light, each once. Call it after track_commit. Trouble is logged as a warning. `link`,
 * a page about the history, may be NULL. */
void announce_new_changes(struct job *job, const char *sha, const char *link);
/* The same for several commits that were just measured. */
void announce_changes_from(struct job *job, const struct strings *shas, const char *link);
