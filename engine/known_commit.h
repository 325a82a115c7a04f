/* Commits that have results need not be in the repository: an imported history may name commits
 * that were never fetched or are gone, and there may be no repository at all. */
#pragma once

#include "engine/job.h"

/* Looks in the repository, then for a stored SHA that starts so; a full SHA is always accepted.
 * Of a commit that the repository lacks, only `sha` is set. `in_repository` may be NULL. */
bool job_find_commit(struct job *job, struct arena *arena, const char *revision,
                     struct commit *commit, bool *in_repository, struct error *err);
