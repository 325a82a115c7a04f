/* Telling the team, through the webhooks in the environment and in wick.yml. A failed delivery is
 * logged as a warning and never changes a verdict. */
#pragma once

#include "ci/job.h"

/* `config` may be NULL, and so may `link`, a page about the comparison. */
void announce_comparison(struct job *job, const struct config *config,
                         const struct comparison *comparison, const char *link);
