/* The workflows that `wick init` writes under .github/workflows. */
#pragma once

#include "core/buffer.h"

/* File names; ends with NULL. */
extern const char *const github_workflow_names[];

/* Appends the workflow of that name. `action` is what follows `uses:`, such as
 * "OWNER/REPOSITORY/ci/action@REF"; NULL gives the one chosen when wick was built. `branch` is the
 * repository's default branch. */
bool github_workflow_text(struct buffer *out, const char *name, const char *action,
                          const char *branch, struct error *err);

/* Whether the workflows would name no real repository, so that the user has to fill one in. */
bool github_action_is_placeholder(const char *action);
