#include "ci/github/session.h"
#include "ci/github/terms.h"
#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "engine/acceptances.h"
#include "engine/history/history.h"
#include "engine/history/news.h"
#include "engine/history/track.h"
#include "engine/pipeline/untouched.h"

static bool add_error(struct session *session, struct report *report, struct error *err) {
    report->comparison.outcome = OUTCOME_ERROR;
    return strings_add(session->arena, &report->comparison.errors,
                       arena_text(session->arena, err->message), err);
}

/* A job's checkout may hold no branch but its own, so the event is asked. */
static enum run_line line_of(const struct session *session) {
    const struct trigger *event = &session->event;
    struct history_settings history;
    struct error ignored;
    if (!history_settings_read(session->config, &history, &ignored))
        return LINE_UNKNOWN;
    const char *main_branch = history.branch ? history.branch : event->default_branch;
    return event->kind == TRIGGER_PUSH && text_equal(event->ref_name, main_branch) ? LINE_MAIN
                                                                                   : LINE_SIDE;
}

/* Only the default branch has a trend, and so a use for a reference commit. */
static bool plan_tracking(struct session *session, const char *sha, struct tracking *tracking,
                          struct error *err) {
    *tracking = (struct tracking){.line = line_of(session)};
    return !session_is_trend(session) ||
           track_plan(session->job, session->arena, sha, tracking->line, tracking, err);
}

static bool record(struct session *session, const char *sha, struct run *run, struct error *err) {
    struct measure_request request = {.revision = sha};
    return plan_tracking(session, sha, &request.tracking, err) &&
           job_measure(session->job, session->arena, &request, run, err);
}

static bool judge_alone(struct session *session, const char *head, struct report *report,
                        struct error *err) {
    struct run run;
    report->no_baseline = true;
    return record(session, head, &run, err) &&
           baseline_missing(session->arena, &run, &report->comparison, err);
}

/* What `wick accept` wrote is often committed after the slowdown, and pushed along with it. A
 * damaged file is the error of the commit that holds it. */
static void accept_from_later_commits(struct session *session, struct compare_request *request) {
    struct error trouble;
    if (!session_is_gate(session) && !text_equal(request->head, session->event.head) &&
        !acceptances_load(session->job->repo, session->arena, request->head, session->event.head,
                          &request->acceptances, &trouble))
        log_warning("%s", trouble.message);
}

static bool record_sides(struct session *session, const struct comparison *comparison,
                         struct error *err) {
    struct store *store;
    return job_store(session->job, &store, err) &&
           (!comparison->base_run || store_add_run(store, comparison->base_run, NULL, err)) &&
           (!comparison->head_run || store_add_run(store, comparison->head_run, NULL, err));
}

/* A release, and a run that somebody asked for, are measured whatever changed. */
static bool spare_untouched(struct session *session, const struct compare_request *request,
                            struct report *report, struct error *err) {
    return session->event.kind == TRIGGER_TAG || session->event.tip_only ||
           job_find_untouched(session->job, session->arena, request->base, request->head,
                              &report->is_untouched, &report->comparison, err);
}

/* One shard speaks for all. */
static bool find_edited_workflow(struct session *session, const struct compare_request *request,
                                 const char **path, struct error *err) {
    *path = NULL;
    return !session_is_gate(session) || request->shard > 1 ||
           terms_find_edit(session->job->repo, session->arena, request->base, request->head, path,
                           err);
}

static bool question_workflow(struct session *session, const struct compare_request *request,
                              const char *path, struct comparison *comparison, struct error *err) {
    struct policy accepted = {.acceptances = request->acceptances};
    return acceptances_load(session->job->repo, session->arena, request->base, request->head,
                            &accepted.acceptances, err) &&
           terms_ask_for_look(session->arena, comparison, path,
                              "the pull request changes how this workflow runs wick, and so sets "
                              "its own terms",
                              policy_limit(&accepted, path, METRIC_TIME, true).waiver, err);
}

/* `*builds` tells whether the head can serve as the next base. */
static bool judge_commit(struct session *session, const char *base, const char *head,
                         struct report *report, bool *builds, struct error *err) {
    *builds = true;
    if (!base)
        return judge_alone(session, head, report, err);

    const struct trigger *event = &session->event;
    struct compare_request request = {
        .base = base,
        .head = head,
        .pull = {event->pull, event->pull_title, event->pull_branch, event->pull_author},
        .judges_change = true,
        .policy_from_base = session_is_gate(session),
        .fetch = fetch_commit,
        .shard = session->request->shard,
        .shard_count = session->request->shard_count};
    /* A server is to get the merged verdict, and none of the parts'. */
    request.skip_recording = request.shard && session->has_server;
    struct comparison *comparison = &report->comparison;
    enum compare_obstacle obstacle;
    const char *workflow;
    if (!session_apply_label(session, &request, report, err) ||
        !find_edited_workflow(session, &request, &workflow, err) ||
        (!workflow && !spare_untouched(session, &request, report, err)))
        return false;
    if (report->is_untouched)
        return true;
    accept_from_later_commits(session, &request);
    /* A plan that fails here fails again below, where it does not cost the verdict. */
    struct tracking tracking;
    bool wants_run = !session_is_gate(session) && !session->request->shard;
    if (wants_run && plan_tracking(session, head, &tracking, err))
        request.tracking = &tracking;
    if (!job_compare(session->job, session->arena, &request, comparison, &obstacle, err) ||
        (workflow && !question_workflow(session, &request, workflow, comparison, err)) ||
        (request.skip_recording && !record_sides(session, comparison, err)))
        return false;
    *builds = obstacle != OBSTACLE_HEAD_BUILD;
    if (!*builds)
        return true;

    struct run run;
    if (!wants_run || comparison_is_tracked(comparison) || record(session, head, &run, err))
        return true;
    return interrupt_check(err) && add_error(session, report, err);
}

static bool judge_each(struct session *session, const struct plan *plan, struct error *err) {
    const char *base = plan->base;
    for (size_t i = 0; i < plan->heads.count; i++) {
        const char *head = plan->heads.items[i];
        if (i + 1 < plan->heads.count && !job_has_config(session->job, head)) {
            log_info("%s has no wick.yml, and is left out", sha_shorten(head).text);
            base = head;
            continue;
        }
        struct report judged = session->blank;
        bool builds;
        if (!judge_commit(session, base, head, &judged, &builds, err) ||
            (!session->report_count &&
             !strings_add_all(session->arena, &judged.comparison.notes, plan->notes.items, err)) ||
            !session_add_report(session, &judged, err))
            return false;
        if (builds)
            base = head;
    }
    return true;
}

static bool merge_shards(struct session *session, const struct plan *plan, struct error *err) {
    struct report merged = session->blank;
    const char *base = session_is_gate(session) ? plan->base : NULL;
    if (!shards_merge(session->arena, session->request->merge, base, plan->heads.items[0],
                      plan->base && job_has_config(session->job, plan->base), &merged, err) ||
        !session_add_report(session, &merged, err))
        return false;
    session_send_merged(session, &merged.comparison);
    return true;
}

bool session_judge(struct session *session, struct error *err) {
    const struct plan *plan = &session->plan;
    if (!session_prepare(session, err))
        return false;
    session_find_server(session);
    if (session->request->merge)
        return merge_shards(session, plan, err);

    session_sync(session, true);
    struct arrivals arrivals = {plan->heads, clock_unix()};
    bool ok = judge_each(session, plan, err);
    session_sync(session, false);
    /* A server announces the change points that it finds. */
    if (ok && session_is_trend(session) && !session->request->shard && !session->has_server)
        announce_news(session->job, &arrivals, session->event.run_url);
    return ok;
}
