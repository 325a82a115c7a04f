/* A pull request runs its own copy of the workflow, which can narrow what the gate measures. */
#pragma once

#include "core/git/git.h"
#include "core/model/comparison.h"

/* `*path` is the running workflow's file if the head drops or changes a step of it that runs wick
 * in what decides the verdict; else NULL. Versions, secrets and other steps do not count. */
bool terms_find_edit(struct repo *repo, struct arena *arena, const char *base, const char *head,
                     const char **path, struct error *err);

/* Adds a row in the file's name that needs a look, unless `is_waived`. */
bool terms_ask_for_look(struct arena *arena, struct comparison *comparison, const char *path,
                        const char *note, bool is_waived, struct error *err);
