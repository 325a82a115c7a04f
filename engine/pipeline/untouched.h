/* A project in a subfolder need not be measured for a change that does not reach it. */
#pragma once

#include "engine/job.h"

/* It is untouched if the two commits (SHAs) agree in its folder, and if, once both are built, a
 * traced, long-lived run of each benchmark uses no file in which the builds differ. In any doubt it
 * is not. If it is, `comparison` becomes a pass with no rows. Nothing is timed or recorded. */
bool job_find_untouched(struct job *job, struct arena *arena, const char *base, const char *head,
                        bool *is_untouched, struct comparison *comparison, struct error *err);
