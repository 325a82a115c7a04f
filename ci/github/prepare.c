#include "ci/github/session.h"
#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "engine/history/history.h"

#include <stdlib.h>
#include <string.h>

/* A --config file that is committed is the pull request's to edit, so it is read from each commit,
 * as wick.yml is. */
static bool follow_committed_config(struct job *job, struct repo *repo, struct error *err) {
    char *absolute = job->config_path ? realpath(job->config_path, NULL) : NULL;
    size_t root = strlen(repo_root(repo));
    bool is_inside =
        absolute && text_starts_with(absolute, repo_root(repo)) && absolute[root] == '/';
    const char *path = is_inside ? arena_text(&job->arena, absolute + root + 1) : NULL;
    free(absolute);
    if (!is_inside)
        return true;

    struct commit head;
    struct buffer text = {0};
    bool committed = false;
    bool ok = (path || fail_memory(err)) && repo_commit(repo, &job->arena, "HEAD", &head, err) &&
              repo_read_file(repo, head.sha, path, &text, &committed, err);
    buffer_release(&text);
    if (committed) {
        job->config_in_repo = path;
        job->config_path = NULL;
    }
    return ok;
}

static bool read_settings(struct session *session, const char *sha, const struct config **config,
                          struct github_settings *settings, struct error *err) {
    return job_config(session->job, session->arena, sha, config, err) &&
           github_settings_read(*config, settings, err);
}

/* A change that deletes this folder's wick.yml must not be judged by one further up. */
static bool check_project(struct job *job, const char *base, struct error *err) {
    if (job->config_path || job->config_in_repo || file_exists("wick.yml"))
        return true;
    if (!repo_enter(job->repo, NULL, err))
        return false;
    const char *folder = repo_folder(job->repo);
    bool is_gone = *folder && job_has_config(job, base);
    return repo_enter(job->repo, "wick.yml", err) &&
           (!is_gone ||
            fail(err, "the change deletes %s/wick.yml: restore it, or delete its workflow too",
                 folder));
}

/* The head's section is only checked, so that no mistake in it is merged. A pull request that
 * mends the base's must still get a verdict. */
static bool prepare_gate(struct session *session, struct repo *repo, struct plan *plan,
                         struct error *err) {
    const struct config *head_config;
    struct github_settings head_settings;
    struct error trouble;
    if (!plan_event(repo, session->arena, &session->event, 1, plan, err) ||
        !check_project(session->job, plan->base, err))
        return false;
    if (!read_settings(session, plan->base, &session->config, &session->settings, &trouble))
        log_warning("using the default `github` settings: %s", trouble.message);
    session->blank.label = session->settings.label;
    session->blank.no_comment = !session->settings.comment;
    return read_settings(session, plan->heads.items[0], &head_config, &head_settings, err);
}

/* Shards compare a whole push as one, so that there is one report to merge. */
static bool prepare_record(struct session *session, struct repo *repo, struct plan *plan,
                           struct error *err) {
    struct commit head;
    if (!fetch_commit(repo, session->arena, session->event.head, &head, err) ||
        !read_settings(session, head.sha, &session->config, &session->settings, err))
        return false;
    bool is_split = session->request->shard || session->request->merge;
    return plan_event(repo, session->arena, &session->event,
                      is_split ? 1 : session->settings.push_limit, plan, err);
}

/* Without its tags a checkout would seem to have no anchor, and it would go unmeasured. */
static bool fetch_anchor(struct session *session, struct repo *repo, const struct plan *plan,
                         struct error *err) {
    const struct policy *policy = session->config ? &session->config->policy : NULL;
    if (!policy || !policy->anchor || session->request->merge ||
        fetch_landmark(repo, session->arena, policy->anchor, plan->heads.items[0], err))
        return true;
    error_prefix(err, "cannot get the anchor '%s'", policy->anchor);
    if (policy->anchor_blocks || interrupt_signal())
        return false;
    workflow_warn(err->message);
    return true;
}

/* track_commit fetches a reference that is a SHA, but not one that is a tag. */
static bool fetch_reference(struct session *session, struct repo *repo, struct error *err) {
    struct history_settings history;
    if (!session_is_trend(session))
        return true;
    if (!history_settings_read(session->config, &history, err))
        return false;
    if (!text_equal(history.reference, REFERENCE_AUTO) &&
        !text_equal(history.reference, REFERENCE_NONE) &&
        !fetch_landmark(repo, session->arena, history.reference, session->event.head, err))
        log_warning("cannot get 'history.reference': %s", err->message);
    return interrupt_check(err);
}

bool session_prepare(struct session *session, struct error *err) {
    struct plan *plan = &session->plan;
    struct repo *repo;
    if (session->is_prepared)
        return true;
    if (!job_repo(session->job, &repo, err))
        return fail_within(err, "cannot read the checkout (run actions/checkout first)");
    session->is_prepared =
        fetch_use_job_token(repo, session->arena, err) &&
        follow_committed_config(session->job, repo, err) &&
        (session_is_gate(session) ? prepare_gate : prepare_record)(session, repo, plan, err) &&
        fetch_anchor(session, repo, plan, err) && fetch_reference(session, repo, err);
    return session->is_prepared;
}
