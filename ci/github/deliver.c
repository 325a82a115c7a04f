#include "ci/github/comment.h"
#include "ci/github/session.h"
#include "ci/github/status.h"
#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "engine/webhook/announce.h"

enum { LARGEST_STATUS = 1 << 16 };

/* A shard leaves the status, the comment and the announcement to the merge. */
static bool speaks(const struct session *session) {
    return !session->request->shard;
}

static bool can_post(const struct session *session) {
    return speaks(session) && session->api.url;
}

static void warn_unposted(const struct session *session, const struct error *trouble) {
    if (session->event.is_fork)
        log_info("%s; a fork's token is read-only, so the wick-forks workflow posts the report",
                 trouble->message);
    else
        workflow_warn(trouble->message);
}

/* Leaves, and releases, the status that session_finish_status is to post. */
static void leave_final_status(const struct session *session, struct buffer *status) {
    struct error trouble;
    if (!buffer_check(status, &trouble) ||
        !file_write(session->pending_path, status->data, status->size, &trouble))
        log_warning("%s", trouble.message);
    buffer_release(status);
}

static void forget_final_status(const struct session *session) {
    struct error trouble;
    if (!path_remove(session->pending_path, &trouble))
        log_warning("%s", trouble.message);
}

void session_post_pending(struct session *session) {
    if (!can_post(session))
        return;
    const char *name = session->blank.name, *link = session->event.run_url;
    struct buffer if_killed = {0}, pending = {0};
    status_write(&if_killed, name, "error", "Error: the job ended before a verdict.", link);
    leave_final_status(session, &if_killed);

    struct error trouble;
    status_write(&pending, name, "pending", "Measuring.", link);
    session->is_pending = status_post(&session->api, session->event.head, &pending, &trouble);
    buffer_release(&pending);
    if (!session->is_pending)
        log_info("%s", trouble.message); /* the final status warns, if it fails too */
}

void session_finish_status(struct session *session) {
    if (!can_post(session) || !file_exists(session->pending_path))
        return;
    struct buffer status = {0};
    struct error trouble;
    if (file_read(session->pending_path, LARGEST_STATUS, &status, &trouble) &&
        status_post(&session->api, session->event.head, &status, &trouble))
        forget_final_status(session);
    else
        warn_unposted(session, &trouble);
    buffer_release(&status);
}

/* The event's own commit goes first, as it is the one that is pending. Its status stands for a
 * whole push, as the job's does. */
static void post_statuses(struct session *session, const struct report *decisive) {
    const char *link = session_link(session, decisive);
    struct buffer status = {0};
    struct error trouble;
    status_write_verdict(&status, decisive, link);
    leave_final_status(session, &status);
    bool ok = status_post_verdict(&session->api, session->event.head, decisive, link, &trouble);
    if (ok || !session->is_pending)
        forget_final_status(session);
    for (size_t i = 0; ok && i + 1 < session->report_count && !interrupt_signal(); i++) {
        const struct report *report = &session->reports[i];
        ok = status_post_verdict(&session->api, report->comparison.head.sha, report,
                                 session_link(session, report), &trouble);
    }
    if (!ok)
        warn_unposted(session, &trouble);
}

/* A slow or repeated job must not replace the comment of a later push. */
static bool is_outdated(struct session *session) {
    struct api_call call = {.path = arena_format(session->arena, "/pulls/%u", session->event.pull)};
    struct api_reply reply;
    struct error ignored;
    if (!api_send(&session->api, session->arena, &call, &reply, &ignored))
        return false;
    const char *current = json_get_text(json_get(reply.json, "head"), "sha");
    bool outdated = current && !text_equal(current, session->event.head);
    cJSON_Delete(reply.json);
    return outdated;
}

static void post_comment(struct session *session, const struct report *report) {
    struct comment_place place = {session->event.pull, report->name, session->settings.author};
    struct error trouble;
    if (session->event.kind != TRIGGER_PULL_REQUEST || report->no_comment || interrupt_signal())
        return;
    if (is_outdated(session))
        log_info("the pull request has a newer commit, so its comment is left alone");
    else if (!comment_post(&session->api, place, report, session_link(session, report), &trouble))
        warn_unposted(session, &trouble);
}

static const char *artifact_name(struct arena *arena, const struct report *report) {
    const char *dash = *report->name ? "-" : "";
    return report->shard
               ? arena_format(arena, "wick-shard-%u%s%s", report->shard, dash, report->name)
               : arena_format(arena, "wick-report%s%s", dash, report->name);
}

static size_t count_blocking(const struct comparison *comparison) {
    size_t count = comparison->anchored ? count_blocking(comparison->anchored) : 0;
    for (size_t i = 0; i < comparison->row_count; i++)
        count += row_blocks(&comparison->rows[i]);
    return count;
}

static bool set_outputs(struct session *session, const struct report *report, struct error *err) {
    const struct comparison *comparison = &report->comparison;
    struct arena *arena = session->arena;
    const char *outputs[][2] = {
        {"verdict", outcome_name(comparison->outcome)},
        {"regressions", arena_format(arena, "%zu", count_blocking(comparison))},
        {"base", comparison->base.sha},
        {"head", comparison->head.sha},
        {"report", path_join(arena, session->directory, SAVED_REPORT_FILE)},
        {"artifact", artifact_name(arena, report)},
    };
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        if (!outputs[i][1])
            return fail_memory(err);
        if (!workflow_set_output(&session->files, outputs[i][0], outputs[i][1], err))
            return false;
    }
    return true;
}

/* The worst, and of those the newest. */
static const struct report *find_decisive(const struct session *session) {
    const struct report *worst = &session->reports[0];
    for (size_t i = 1; i < session->report_count; i++) {
        enum outcome outcome = session->reports[i].comparison.outcome;
        if (outcome_worse(outcome, worst->comparison.outcome) == outcome)
            worst = &session->reports[i];
    }
    return worst;
}

bool session_deliver(struct session *session, const struct report **decisive, struct error *err) {
    const struct trigger *event = &session->event;
    const struct report *report = *decisive = find_decisive(session);
    struct error trouble;
    bool saved =
        report_save(report, session->directory, event->repository_url, event->run_url, err) &&
        set_outputs(session, report, err);
    if (!workflow_add_summary(&session->files, session->reports, session->report_count,
                              event->run_url, &trouble))
        workflow_warn(trouble.message);
    if (speaks(session))
        workflow_annotate(&report->comparison);
    if (can_post(session) && session_is_overtaken(session, report)) {
        log_info("the labels have changed, so the newer job's status and comment are left alone");
        forget_final_status(session);
    } else if (can_post(session)) {
        post_statuses(session, report);
        post_comment(session, report);
    }
    for (size_t i = 0; speaks(session) && i < session->report_count && !interrupt_signal(); i++)
        announce_comparison(session->job, session->config, &session->reports[i].comparison,
                            session_link(session, &session->reports[i]));
    return saved;
}
