/* What every command works with: the repository, the store and wick.yml, each opened on first
 * use, and the two things wick does with them, measuring and comparing. */
#pragma once

#include "core/git/git.h"
#include "runner/config.h"
#include "store/store.h"

struct job {
    struct arena arena;
    /* From the common flags; NULL when not given. -C has already changed the directory. */
    const char *config_path;
    const char *db_path;
    const char *filter;
    bool rebuild;
    /* If set, each commit's file at this path from the root is read in place of wick.yml. */
    const char *config_in_repo;
    /* For a clone that nobody keeps up to date. If set, these SHAs stand in for HEAD and the
     * working tree, and for the tip of the branch that the history follows. */
    const char *checkout;
    const char *main_tip;

    struct repo *repo;
    const char *no_repo; /* why there is none: to look again would start libgit2 again */
    struct store *store;
    bool store_refused; /* the last job_measure failed for that reason, and not for the commit's */
};

void job_release(struct job *job);

/* These lend what the job owns. */
bool job_repo(struct job *job, struct repo **repo, struct error *err);
bool job_store(struct job *job, struct store **store, struct error *err);
/* The same, but a database that is not there yet is an error. */
bool job_existing_store(struct job *job, struct store **store, struct error *err);
/* The `.wick` folder at the repository's root (outside one, here), created to ignore itself. */
bool job_state_directory(struct job *job, const char **path, struct error *err);

/* The wick.yml of a commit, or of the working tree for a NULL sha; always the file given with
 * --config, if there is one. `*config` is NULL when there is no such file. */
bool job_config(struct job *job, struct arena *arena, const char *sha, const struct config **config,
                struct error *err);
/* Also true for a wick.yml with a mistake in it. */
bool job_has_config(struct job *job, const char *sha);
#define NO_CONFIG "there is no wick.yml: run 'wick init', or name one with --config"
/* The working tree's gate, or the default one where there is no wick.yml. */
bool job_policy(struct job *job, struct arena *arena, struct policy *policy, struct error *err);

/* What makes a run a point of the trend. */
struct tracking {
    /* SHAs. The first that builds is measured in the same rounds, which gives run.reference and the
     * reference ratios. */
    struct strings references;
    enum run_line line;
};

struct measure_request {
    const char *revision;
    struct tracking tracking;
    bool skip_recording;
};

/* Builds, measures and records one commit. A benchmark that fails is a measurement with a
 * `failure`; a build that fails is an error. */
bool job_measure(struct job *job, struct arena *arena, const struct measure_request *request,
                 struct run *run, struct error *err);

struct compare_request {
    const char *base;
    const char *head; /* NULL: the working tree */
    /* The head is a change that is being judged, and not one end of a stretch of history. What it
     * takes out of the measuring shows, and a base that does not work is no error: the nearest
     * ancestor that does stands in. */
    bool judges_change;
    /* For pull requests: `gate` and `overlay` are the base's, unless it has no wick.yml. */
    bool policy_from_base;
    /* If set, brings an ancestor that the clone lacks. */
    bool (*fetch)(struct repo *repo, struct arena *arena, const char *sha, struct commit *commit,
                  struct error *err);
    struct acceptances acceptances;
    struct pull_request pull; /* kept with the comparison */
    /* Measure part `shard` (from 1) of `shard_count`, with that share of the chance of a false
     * block. Rows of other parts are left out, and an empty part is no error. 0: everything. */
    unsigned shard;
    unsigned shard_count;
    /* If set, a benchmark also stays open until its change is known to about this fraction. */
    double precision;
    /* If set, the same rounds also give the head its run, as job_measure would, unless something
     * fails. See comparison_is_tracked. */
    const struct tracking *tracking;
    /* With `tracking`: the head is a past release, and the base the one before. Both get today's
     * overlay, the head's run stands even if some benchmarks fail, and a change that lies close to
     * its threshold is left open sooner. */
    bool is_release;
    bool reuses_base; /* even with --rebuild, as it has just been built */
    double budget;    /* seconds; 0: gate.budget */
    bool skip_anchor; /* ignore gate.anchor */
    bool skip_causes; /* do not profile regressions */
    bool explain_all; /* profile every benchmark, and time none */
    bool skip_recording;
};

enum compare_obstacle {
    OBSTACLE_NONE,
    OBSTACLE_BASE, /* through no fault of the head, the base had nothing to compare it with */
    OBSTACLE_HEAD_BUILD,
};

/* Builds both sides, measures them in paired rounds, judges and records. It fails when there is
 * nothing to report, as for an unknown revision or an interruption. Failed builds and benchmarks
 * give a comparison with OUTCOME_ERROR. `obstacle` may be NULL. */
bool job_compare(struct job *job, struct arena *arena, const struct compare_request *request,
                 struct comparison *comparison, enum compare_obstacle *obstacle, struct error *err);

/* Commits that have results need not be in the repository: an imported history may name commits
 * that were never fetched or are gone, and there may be no repository at all.
 * Looks in the repository, then for a stored SHA that starts so; a full SHA is always accepted.
 * Of a commit that the repository lacks, only `sha` is set. `in_repository` may be NULL. */
bool job_find_commit(struct job *job, struct arena *arena, const char *revision,
                     struct commit *commit, bool *in_repository, struct error *err);
