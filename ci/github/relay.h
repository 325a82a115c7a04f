/* Posting, from a workflow_run job, a report that a fork's pull request saved but could not post.
 * The fork wrote the report, so nothing in it chooses where it goes. */
#pragma once

#include "core/base/json.h"
#include "engine/job.h"

/* Whether this is a workflow_run job. */
bool github_relay_wanted(void);

/* `comparison` is what comparison_read_json made of `document`. Posts the status and the comment.
 * It is no error when the pull request has since been closed or pushed to. */
bool github_relay(struct job *job, const cJSON *document, const struct comparison *comparison,
                  struct error *err);
