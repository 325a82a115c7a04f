/* `wick init`: writes what a repository needs for a gate, and overwrites nothing. */
#pragma once

#include "core/base/embedded.h"
#include "engine/job.h"

struct init_result {
    struct strings written; /* paths from the repository's root */
    struct strings kept;    /* they were there already */
    struct strings notes;   /* what the user has to see to */
    const char *branch;     /* the default one */
};

/* `action` is as in engine/init/init.h. The result is in the job's arena. */
bool init_repository(struct job *job, const char *action, struct init_result *result,
                     struct error *err);

/* What `wick init` writes under .github.
 * A repository can hold its own copy of the Action, with wick's source packed beside it. That
 * works wherever wick came from. */
#define GITHUB_OWN_ACTION ".github/actions/wick"
extern const struct embedded_file github_action_files[];

/* The templates of the files in .github/workflows. */
extern const struct embedded_file github_templates[];

/* Appends the filled-in template. `action` is what follows `uses:`, such as
 * "OWNER/REPOSITORY/ci/action@REF"; NULL gives the one chosen when wick was built, or else the
 * repository's own copy. `branch` is the repository's default branch. */
bool github_workflow_text(struct buffer *out, const char *template, const char *action,
                          const char *branch, struct error *err);
