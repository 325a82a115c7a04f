/* The results database. Each write is one transaction, and nothing is ever overwritten. */
#pragma once

#include "core/comparison.h"

struct store;

/* Creates or migrates the file. The caller closes it; closing NULL is allowed. */
bool store_open(const char *path, struct store **store, struct error *err);
void store_close(struct store *store);

/* A run whose id is already there adds nothing. `added` may be NULL. */
bool store_add_run(struct store *store, const struct run *run, bool *added, struct error *err);
/* Records the comparison together with its base_run and head_run, where it has them. */
bool store_add_comparison(struct store *store, const struct comparison *comparison,
                          struct error *err);

/* The ids of a commit's runs (NULL: of all runs), oldest first. */
bool store_run_ids(struct store *store, struct arena *arena, const char *sha, struct strings *ids,
                   struct error *err);
bool store_load_run(struct store *store, struct arena *arena, const char *id, struct run *run,
                    struct error *err);
/* What is known of a commit, as one run: the newest result of each benchmark and metric, where a
 * side of a comparison yields to a full run. It has no measurements if there is none. */
bool store_load_commit(struct store *store, struct arena *arena, const char *sha, struct run *run,
                       struct error *err);
