/* `wick init`: writes what a repository needs for a gate, and overwrites nothing. */
#pragma once

#include "core/base/embedded.h"
#include "engine/job.h"

struct init_result {
    struct strings written; /* paths from the repository's root */
    struct strings kept;    /* they were there already */
    struct strings notes;   /* what the user has to see to */
    const char *branch;     /* the default one */
    const char *tags;       /* a pattern for the releases */
    const char *project;    /* as repo_project_name */
    bool has_new_config;

    /* Set by init_try. */
    size_t benchmark_count; /* that work */
    struct strings faults;
};

/* Makes the current folder a project. `action` is as for github_workflow_text. The result is in the
 * job's arena. */
bool init_repository(struct job *job, const char *action, struct init_result *result,
                     struct error *err);

/* Builds the working tree, and runs each benchmark once. What does not work is no error. */
bool init_try(struct job *job, struct init_result *result, struct error *err);

/* The pattern that the latest releases' tags follow, else "v*". It needs no escaping in quotes, and
 * means the same to GitHub. NULL when memory runs out. */
const char *init_tag_pattern(struct job *job);

/* What `wick init` writes under .github.
 * A repository can hold its own copy of the Action, with wick's source packed beside it. That
 * works wherever wick came from. */
#define GITHUB_OWN_ACTION ".github/actions/wick"
extern const struct embedded_file github_action_files[];

/* The templates of the files in .github/workflows. */
extern const struct embedded_file github_templates[];

/* What follows `uses:`, such as "OWNER/REPOSITORY/ci/action@REF". A NULL `wanted` gives the
 * repository and commit that wick was built from, or else the repository's own copy. */
bool github_choose_action(const char *wanted, const char **action, struct error *err);

/* Where a template goes for the repository's project, from the root. NULL when memory runs out. */
const char *github_workflow_path(struct arena *arena, const struct repo *repo, const char *name);
/* Appends the filled-in template. `action` is as `wanted` above, and `branch` is the repository's
 * default branch. */
bool github_workflow_text(struct buffer *out, const char *template, const struct repo *repo,
                          const char *action, const char *branch, struct error *err);

/* `wick action`: the files that say which wick a repository's workflows run. */
struct action_files {
    struct strings same; /* as this wick would write them; paths from the root */
    struct strings different;
};

/* Looks at the repository's copy of the Action, and at the workflows that name this wick's own
 * repository. If `action` is given, it is what those and the copy should be replaced with. With
 * `upgrade`, the different files are put right. The lists are in the job's arena. */
bool github_check_action(struct job *job, const char *action, bool upgrade,
                         struct action_files *files, struct error *err);
