/* `wick ci`: the right thing for the current GitHub event. */
#pragma once

#include "core/base/json.h"
#include "engine/client/client.h"
#include "engine/job.h"

struct ci_request {
    const char *name;  /* of the configuration; NULL: made from --config and --filter */
    const char *out;   /* the folder for the report; NULL: .wick/report */
    const char *merge; /* a folder of shards' reports to join, in place of measuring; may be NULL */
    unsigned shard;    /* as in compare_request */
    unsigned shard_count;
    bool strict;
    struct project_address address; /* zeroed: as wick.yml says */
};

struct ci_result {
    /* Decides the exit status, and lives in the job's arena. NULL if nothing was judged. */
    const struct comparison *comparison;
    /* Then this decides: the verdict that is repeated for an unrelated label, or a pass. */
    enum outcome standing;
};

/* Once the event is understood, every failure is reported to GitHub and gives a comparison with
 * OUTCOME_ERROR. Trouble with GitHub itself changes no verdict. */
bool github_ci(struct job *job, const struct ci_request *request, struct ci_result *result,
               struct error *err);

/* Ends the status that an earlier `wick ci` left pending, if any: with its verdict if GitHub could
 * not be reached, and with an error if it was killed. */
bool github_finish(struct job *job, const struct ci_request *request, struct error *err);

/* "2/3" */
bool github_parse_shard(const char *text, struct ci_request *request, struct error *err);

/* Posting, from a workflow_run job, a report that a fork's pull request saved but could not post.
 * The fork wrote the report, so nothing in it chooses where it goes.
 * Whether this is a workflow_run job. */
bool github_relay_wanted(void);

/* `comparison` is what comparison_read_json made of `document`. Posts the status and the comment.
 * It is no error when the pull request has since been closed or pushed to. */
bool github_relay(struct job *job, const cJSON *document, const struct comparison *comparison,
                  struct error *err);
