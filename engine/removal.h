/* Taking results back from the database, the data branch and a server (docs/sync.md). */
#pragma once

#include "engine/client/client.h"
#include "engine/job.h"
#include "store/data_branch.h"

struct removal_request {
    struct strings ids;   /* of runs or comparisons, or their starts */
    const char *revision; /* also all of this commit's; may be NULL */
    bool is_dry_run;
    struct sync_request branch; /* only its remote and branch; with neither, it need not exist */
    struct project_address address;
};

struct removal {
    struct strings ids;
    struct strings descriptions; /* one line for each */
    bool is_done;                /* in the database */
    const char *branch;          /* NULL: no data branch has been told */
    bool server_was_told;
};

/* Fetches first, so that any clone can name any result. After a failure, `removal` still says what
 * was done, and a later sync does the rest. It lives in the job's arena. */
bool job_remove(struct job *job, const struct removal_request *request, struct removal *removal,
                struct error *err);
