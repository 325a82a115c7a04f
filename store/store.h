/* The results database. Each write is one transaction, and only a removal deletes anything. */
#pragma once

#include "core/model/comparison.h"

struct store;

/* Creates or migrates the file. The caller closes it; closing NULL is allowed. */
bool store_open(const char *path, struct store **store, struct error *err);
void store_close(struct store *store);
const char *store_path(const struct store *store);

/* Makes several writes one transaction: `store_begin(...) && store_end(store, writes(), err)`.
 * store_end commits if `succeeded`, and otherwise undoes the writes and keeps the error. Pairs may
 * be nested. Other writers wait meanwhile, so do nothing slow in between. */
bool store_begin(struct store *store, struct error *err);
bool store_end(struct store *store, bool succeeded, struct error *err);

/* Tries a write and undoes it, so that long work need not be done in vain. */
bool store_check_writable(struct store *store, struct error *err);

/* A known id adds nothing. `added` may be NULL. After a failure, a transaction must be undone. */
bool store_add_run(struct store *store, const struct run *run, bool *added, struct error *err);
/* Records the comparison together with its base_run and head_run, where it has them. */
bool store_add_comparison(struct store *store, const struct comparison *comparison,
                          struct error *err);

/* The ids of a commit's runs (NULL: of all runs), oldest first. */
bool store_run_ids(struct store *store, struct arena *arena, const char *sha, struct strings *ids,
                   struct error *err);
/* Those of a commit's runs whose partner is stored, and is of the other commit; newest first. */
bool store_partnered_runs(struct store *store, struct arena *arena, const char *sha,
                          const char *other_sha, struct strings *ids, struct error *err);
/* The SHAs with runs that start with `prefix`, in lower case; more than one if it is ambiguous. */
bool store_find_commits(struct store *store, struct arena *arena, const char *prefix,
                        struct strings *shas, struct error *err);
/* Each name that has a result, as it was stored. */
bool store_benchmark_names(struct store *store, struct arena *arena, struct strings *names,
                           struct error *err);
bool store_load_run(struct store *store, struct arena *arena, const char *id, struct run *run,
                    struct error *err);
/* What is known of a commit, as one run: the newest result of each benchmark and metric, where a
 * side of a comparison yields to a full run. It has no rounds but those of heats, and no
 * measurements if there is none. */
bool store_load_commit(struct store *store, struct arena *arena, const char *sha, struct run *run,
                       struct error *err);

/* What a list of comparisons shows. */
struct comparison_entry {
    const char *id;
    const char *base; /* SHAs */
    const char *head;
    const char *head_subject; /* may be NULL */
    bool head_is_dirty;
    int64_t measured_at;
    enum outcome outcome;
    struct pull_request pull;
    size_t regressed; /* how many rows */
    size_t improved;
};

/* Newest first; at most `limit` of them, or all for 0. */
bool store_list_comparisons(struct store *store, struct arena *arena, size_t limit,
                            struct comparison_entry **entries, size_t *count, struct error *err);
/* Without base_run and head_run. */
bool store_load_comparison(struct store *store, struct arena *arena, const char *id,
                           struct comparison *comparison, struct error *err);
