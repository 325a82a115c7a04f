/* The state of one `wick ci`, shared by its steps. Everything lives in the job's arena. */
#pragma once

#include "ci/github/api.h"
#include "ci/github/ci.h"
#include "ci/github/trigger.h"
#include "ci/github/workflow.h"

/* Which commits an event asks to have compared. */

/* Every commit named here is present in the repository. */
struct plan {
    /* Oldest first, and never empty. Each is compared with the one before it. */
    struct strings heads;
    const char *base;     /* what the first head is compared with; NULL when there is nothing */
    struct strings notes; /* what a reader of the report should know about this choice */
};

/* `limit` is the most heads that a push gives. */
bool plan_event(struct repo *repo, struct arena *arena, const struct trigger *event, unsigned limit,
                struct plan *plan, struct error *err);

/* The `github` section of wick.yml. */

struct github_settings {
    const char *label;  /* accepts a pull request's slowdowns */
    const char *author; /* the login under which the token comments */
    bool comment;
    bool sync;
    unsigned push_limit;            /* how many commits of one push are recorded */
    struct project_address address; /* to be believed only from the default branch */
};

extern const struct github_settings github_default_settings;

/* A NULL config gives the defaults. `settings` is left untouched on failure. */
bool github_settings_read(const struct config *config, struct github_settings *settings,
                          struct error *err);

struct session {
    struct job *job;
    struct arena *arena;
    const struct ci_request *request;
    struct trigger event;
    struct api api; /* its url is NULL when GitHub cannot be called */
    struct workflow_files files;
    const char *directory;    /* where the report is saved */
    const char *pending_path; /* holds the final status until GitHub has it */
    bool is_pending;

    /* The base's for a gate, so a pull request cannot change it; else the head's. May be NULL. */
    const struct config *config;
    struct github_settings settings;
    struct plan plan;
    bool is_prepared;
    bool has_server;      /* results are meant for one, and not for the data branch */
    bool has_sent;        /* the server has all of this job's results */
    struct client client; /* its server is NULL when there is none that can be used */

    struct report blank;    /* what every report starts as */
    struct report *reports; /* one for each commit that was judged, oldest first */
    size_t report_count;
};

bool session_open(struct session *session, struct job *job, const struct ci_request *request,
                  struct error *err);
/* Whether the head is not yet merged, and so is judged by the base's rules. */
bool session_is_gate(const struct session *session);
/* Whether the head is on the default branch. */
bool session_is_trend(const struct session *session);
/* Appends a copy. Earlier pointers into `reports` become stale. */
bool session_add_report(struct session *session, const struct report *report, struct error *err);

/* prepare.c: chooses the commits, fetches what measuring them needs, and reads the settings.
 * Once it has succeeded, it does nothing. */
bool session_prepare(struct session *session, struct error *err);

/* repeat.c: for a job that an unrelated label started, waits for the verdict of the one that
 * measures. `*repeats` is false if this job has to measure. */
bool session_repeat(struct session *session, bool *repeats, enum outcome *outcome,
                    struct error *err);
/* Whether the accepting label has come or gone since this report was judged, and the job that this
 * started has posted its verdict already. */
bool session_is_overtaken(struct session *session, const struct report *report);

/* keeping.c: where results are kept. Trouble is a warning. */
void session_find_server(struct session *session);
/* Exchanges results with the server or the data branch. A gate only sends, and only to a server. */
void session_sync(struct session *session, bool fetch_only);
/* The report's page on the server, if it is there, or else the job's page. May be NULL. */
const char *session_link(struct session *session, const struct report *report);
/* Records the shards' joined verdict and sends it, if there is a server. */
void session_send_merged(struct session *session, const struct comparison *comparison);

/* judge.c: fills `reports`, by measuring or by joining the shards. */
bool session_judge(struct session *session, struct error *err);

/* label.c: adds to the request what the accepting label lets through at its head, and notes in the
 * report how the label stood. */
bool session_apply_label(struct session *session, struct compare_request *request,
                         struct report *report, struct error *err);

bool session_label_accepts(const struct session *session, const char *label);
/* Whether the pull request has that label now. */
bool session_has_label(struct session *session);

/* deliver.c */
void session_post_pending(struct session *session);
void session_finish_status(struct session *session);
/* Saves the reports, tells the runner, GitHub and the team, and gives the one that decides. Only
 * a report that cannot be saved is a failure. */
bool session_deliver(struct session *session, const struct report **decisive, struct error *err);

/* Joining the shards of one comparison. Each was measured with its share of the chance of a false
 * block, so their verdicts stand as they are.
 * Joins the shards of the configuration `report->name` that are saved in `directory` or in the
 * folders just below it. All must be about `head` and, if it is not NULL, `base`. A missing shard
 * gives OUTCOME_ERROR, beside what the others found. */
bool shards_merge(struct arena *arena, const char *directory, const char *base, const char *head,
                  bool base_has_config, struct report *report, struct error *err);

/* A commit with nothing to be compared with, such as the one that first adds wick. It is measured
 * alone, and the verdict is inconclusive, never a pass. */

#define BASELINE_NOTE \
    "no baseline for the added benchmarks: the base has no wick.yml, and they do not run there"

/* For a commit that has no base: the whole run counts as added. */
bool baseline_missing(struct arena *arena, const struct run *run, struct comparison *comparison,
                      struct error *err);
/* Concludes a comparison from baseline_missing, or shards of one, each of which lists the whole
 * run. */
void baseline_conclude(struct comparison *comparison);

/* Getting from `origin` what a CI checkout lacks: by default it has one commit and no tags. No
 * branch, working file or setting of the checkout is changed.
 * Lets git use GITHUB_TOKEN for GITHUB_SERVER_URL, so that the checkout need not keep a token
 * where the benchmarks' code could read it. The arena must outlive the repository. */
bool fetch_use_job_token(struct repo *repo, struct arena *arena, struct error *err);

/* Reads a commit, which is fetched if it is absent. */
bool fetch_commit(struct repo *repo, struct arena *arena, const char *sha, struct commit *commit,
                  struct error *err);
/* The SHA at the tip of a branch, with that commit present. */
bool fetch_branch(struct repo *repo, struct arena *arena, const char *branch, const char **sha,
                  struct error *err);
/* Deepens the history until the merge base is certain. `*sha` is NULL if there is none. */
bool fetch_merge_base(struct repo *repo, struct arena *arena, const char *one, const char *other,
                      const char **sha, struct error *err);

/* Appends the names of origin's tags; in a full clone that cannot ask origin, of its own. */
bool fetch_tag_names(struct repo *repo, struct arena *arena, struct strings *names,
                     struct error *err);
/* Fetches a tag unless it is there, and reads its commit. */
bool fetch_tag(struct repo *repo, struct arena *arena, const char *name, struct commit *commit,
               struct error *err);
/* Makes `wanted` available as an anchor or reference of `head`: a SHA, a tag, a branch, or for a
 * pattern the highest matching tag that `head` descends from. Nothing to fetch is no failure. */
bool fetch_landmark(struct repo *repo, struct arena *arena, const char *wanted, const char *head,
                    struct error *err);
