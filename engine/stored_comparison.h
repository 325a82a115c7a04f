/* Two commits compared from what the store holds, with nothing built or run. Rounds in which they
 * met are judged again, and other results against the noise of their history. */
#pragma once

#include "engine/job.h"

/* Whether the store has results for the revision, which may be a commit that only the store
 * knows. An unknown revision has none. */
bool job_has_stored_results(struct job *job, const char *revision, bool *has_results,
                            struct error *err);

/* Gives a judged comparison, and records nothing. Of the request it uses base,
 * head (NULL: HEAD) and acceptances. It fails when either side has no results. */
bool job_compare_stored(struct job *job, struct arena *arena, const struct compare_request *request,
                        struct comparison *comparison, struct error *err);
