/* Which entries `wick accept` has to write. */
#pragma once

#include "engine/acceptances.h"
#include "engine/job.h"

struct accept_request {
    struct strings patterns; /* none: whatever blocked the last comparison */
    const char *metric;      /* NULL: those that blocked or, with patterns and an amount, time */
    double amount;           /* 0: as measured */
    const char *reason;
};

/* With patterns and an amount, the entries are as asked for. Otherwise they come from the last
 * recorded comparison, less what the working tree already accepts, and so may be none. */
bool accepting_plan(struct job *job, const struct accept_request *request,
                    struct acceptances *entries, struct error *err);
