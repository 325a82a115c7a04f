/* The choice of a reference. Every link between two references adds the error of one ratio to all
 * later points, so a reference is kept for as long as it serves. */
#include "engine/history/track.h"

#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "core/model/history.h"
#include "engine/history/history.h"
#include "store/series.h"

#include <string.h>

enum { FETCH_TIMEOUT_SECONDS = 300 };

struct tracker {
    struct job *job;
    struct arena *arena;
    const char *sha;
    struct tracking *tracking;
    struct run previous; /* of the nearest commit that wick has measured; zeroed if none */
};

static bool read_settings(struct tracker *tracker, struct history_settings *settings,
                          struct error *err) {
    const struct config *config;
    return job_config(tracker->job, tracker->arena, NULL, &config, err) &&
           (config || job_config(tracker->job, tracker->arena, tracker->sha, &config, err)) &&
           history_settings_read(config, settings, err);
}

/* The nearest first parent; failing that, as in a shallow clone, the last commit measured. */
static bool find_previous(struct tracker *tracker, struct error *err) {
    struct job *job = tracker->job;
    struct strings line;
    const char *id = NULL;
    if (!repo_first_parents(job->repo, tracker->arena, NULL, tracker->sha, &line, err))
        return false;
    for (size_t i = line.count; i-- > 1 && !id;)
        if (!store_last_own_run(job->store, tracker->arena, line.items[i - 1], &id, err))
            return false;
    return (id || store_last_own_run(job->store, tracker->arena, NULL, &id, err)) &&
           (!id || store_load_run(job->store, tracker->arena, id, &tracker->previous, err));
}

static bool is_at_hand(struct tracker *tracker, const char *revision) {
    struct repo *repo = tracker->job->repo;
    if (repo_has_commit(repo, revision))
        return true;
    if (!repo_is_shallow(repo) || !sha_is_valid(revision))
        return false;
    struct process_options options = {.argv = (const char *const[]){"fetch", "--quiet", "--no-tags",
                                                                    "--depth=1", "origin", revision,
                                                                    NULL},
                                      .timeout = FETCH_TIMEOUT_SECONDS};
    struct error err;
    if (!repo_ask_git(repo, tracker->arena, &options, NULL, NULL, &err) ||
        !repo_refresh(repo, &err))
        log_warning("cannot fetch the reference %s: %s", sha_shorten(revision).text, err.message);
    return repo_has_commit(repo, revision);
}

/* Whether the previous commit has a benchmark that went without a ratio because its reference
 * lacks it, or has other data for it. */
static bool is_outgrown(struct tracker *tracker, bool *outgrown, struct error *err) {
    const struct measurements *now = &tracker->previous.measurements;
    struct run then;
    if (!store_load_commit(tracker->job->store, tracker->arena, tracker->previous.reference, &then,
                           err))
        return false;
    *outgrown = false;
    for (size_t i = 0; i < now->count && !*outgrown; i++) {
        const struct measurement *new = &now->items[i];
        if (new->failure || new->reference_ratio > 0 || unit_is_exact(new->unit))
            continue;
        const struct measurement *old =
            measurements_find(&then.measurements, new->name, new->metric);
        *outgrown = !old || old->failure || !text_equal(old->input, new->input);
    }
    return true;
}

static bool offer(struct tracker *tracker, const char *sha, struct error *err) {
    return !sha || !is_at_hand(tracker, sha) ||
           strings_add_once(tracker->arena, &tracker->tracking->references, sha, err);
}

/* The previous commit has a ratio to the old reference, so moving to it links the two for free. It
 * also stands by for the day on which the old reference stops building. */
static bool choose_automatically(struct tracker *tracker, struct error *err) {
    const struct run *previous = &tracker->previous;
    bool outgrown = true;
    if (previous->reference && !is_outgrown(tracker, &outgrown, err))
        return false;
    return (outgrown || offer(tracker, previous->reference, err)) &&
           offer(tracker, previous->commit.sha, err);
}

/* A reference that the user has moved is measured once against the old one. */
static bool link_references(struct tracker *tracker, const char *new, struct error *err) {
    struct job *job = tracker->job;
    const char *old = tracker->previous.reference;
    struct run of_new, of_old;
    if (!old || text_equal(old, new))
        return true;
    if (!store_load_commit(job->store, tracker->arena, new, &of_new, err) ||
        !store_load_commit(job->store, tracker->arena, old, &of_old, err))
        return false;
    if (of_new.reference || text_equal(of_old.reference, new) || !is_at_hand(tracker, old))
        return true;
    log_info("linking the new reference %s to the old, %s", sha_shorten(new).text,
             sha_shorten(old).text);
    struct measure_request request = {.revision = new, .tracking.references = {&old, 1}};
    if (!job_measure(job, tracker->arena, &request, &of_new, err) && !interrupt_signal())
        log_warning("the trend starts afresh at the new reference: %s", err->message);
    return interrupt_check(err);
}

static bool choose_given(struct tracker *tracker, const char *revision, struct error *err) {
    struct repo *repo = tracker->job->repo;
    if (!is_at_hand(tracker, revision) && repo_is_shallow(repo)) {
        log_warning("this shallow clone lacks 'history.reference' (%s), so wick chooses one",
                    revision);
        return choose_automatically(tracker, err);
    }
    struct commit reference;
    if (!repo_commit(repo, tracker->arena, revision, &reference, err))
        return fail_within(err, "cannot use 'history.reference'");
    return link_references(tracker, reference.sha, err) && offer(tracker, reference.sha, err);
}

bool track_plan(struct job *job, struct arena *arena, const char *revision, enum run_line line,
                struct tracking *tracking, struct error *err) {
    struct repo *repo;
    struct store *store;
    struct commit commit;
    if (!job_repo(job, &repo, err) || !repo_commit(repo, arena, revision, &commit, err) ||
        !job_store(job, &store, err))
        return false;
    struct tracker tracker = {.job = job, .arena = arena, .sha = commit.sha, .tracking = tracking};
    struct history_settings settings;
    if (!read_settings(&tracker, &settings, err))
        return false;
    const char *branch = job->main_tip ? job->main_tip : settings.branch;
    *tracking = (struct tracking){
        .line = line != LINE_UNKNOWN ? line : branch_line_of(repo, branch, commit.sha)};
    if (strcmp(settings.reference, REFERENCE_NONE) == 0)
        return true;
    if (!find_previous(&tracker, err))
        return false;
    return strcmp(settings.reference, REFERENCE_AUTO) == 0
               ? choose_automatically(&tracker, err)
               : choose_given(&tracker, settings.reference, err);
}

bool track_commit(struct job *job, struct arena *arena, const char *revision, struct run *run,
                  struct error *err) {
    struct measure_request request = {.revision = revision};
    return track_plan(job, arena, revision, LINE_UNKNOWN, &request.tracking, err) &&
           job_measure(job, arena, &request, run, err);
}
