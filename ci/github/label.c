#include "ci/github/comment.h"
#include "ci/github/session.h"
#include "ci/github/status.h"
#include "core/base/log.h"

#include <math.h>
#include <strings.h>

/* When anything is accepted a verdict comes at once, but the amounts go on to limit later pushes.
 */
static const double PRECISION = 0.02;

/* GitHub's labels ignore case. */
bool session_label_accepts(const struct session *session, const char *label) {
    return label && strcasecmp(label, session->settings.label) == 0;
}

static bool has_label(const cJSON *pull, void *session) {
    const cJSON *label, *labels = json_get(pull, "labels");
    cJSON_ArrayForEach (label, labels)
        if (session_label_accepts(session, json_get_text(label, "name")))
            return true;
    return false;
}

/* The pull request that has the label; zeroed if there is none. */
struct labelled {
    unsigned number;
    const char *head; /* may be NULL */
};

/* GitHub is asked first, since a job that is run again gets the old payload. */
static bool ask_github(struct session *session, const char *head, struct labelled *pull,
                       struct error *err) {
    struct arena *arena = session->arena;
    cJSON *found = NULL;
    if (session_is_gate(session)) {
        struct api_call call = {.path = arena_format(arena, "/pulls/%u", session->event.pull)};
        struct api_reply reply;
        if (!api_send(&session->api, arena, &call, &reply, err))
            return false;
        found = reply.json;
    } else if (!api_find(&session->api, arena, arena_format(arena, "/commits/%s/pulls", head),
                         has_label, session, &found, err)) {
        return false;
    }
    const char *sha = json_get_text(json_get(found, "head"), "sha");
    *pull = (struct labelled){has_label(found, session) ? trigger_read_number(found, "number") : 0,
                              NULL};
    bool ok = !sha_is_valid(sha) || arena_keep_text(arena, sha, &pull->head, err);
    cJSON_Delete(found);
    return ok;
}

static bool event_has_label(const struct session *session) {
    const struct strings *labels = &session->event.labels;
    for (size_t i = 0; i < labels->count; i++)
        if (session_label_accepts(session, labels->items[i]))
            return true;
    return false;
}

static struct labelled find_labelled_pull(struct session *session, const char *head) {
    const struct trigger *event = &session->event;
    struct error trouble;
    struct labelled pull;
    if (session->api.url && (event->pull || event->kind == TRIGGER_PUSH)) {
        if (ask_github(session, head, &pull, &trouble))
            return pull;
        log_warning("cannot read the current labels (it needs `pull-requests: read`): %s",
                    trouble.message);
    }
    return (struct labelled){event_has_label(session) ? event->pull : 0, NULL};
}

bool session_has_label(struct session *session) {
    return find_labelled_pull(session, session->event.head).number != 0;
}

/* A pull request that is opened with the label starts two jobs, which must agree. */
static bool was_just_added(const struct session *session) {
    const struct trigger *event = &session->event;
    return event->was_opened
               ? event_has_label(session)
               : event->label_arrived && session_label_accepts(session, event->changed_label);
}

/* What the label covers: the last report's slowdowns if it has just been added, and later those
 * that it was added for. `*slowdowns` is NULL if GitHub has no record of them. */
static bool find_covered(struct session *session, struct labelled pull, bool just_added,
                         const char **slowdowns, struct error *err) {
    struct comment_place place = {pull.number, session->blank.name, session->settings.author};
    struct comment comment;
    *slowdowns = NULL;
    if (!session->api.url)
        return true;
    if (!session->settings.comment)
        return just_added || !pull.head ||
               status_find_slowdowns(&session->api, session->arena, pull.head, place.name,
                                     slowdowns, err);
    if (!comment_find(&session->api, session->arena, place, &comment, err))
        return false;
    *slowdowns = just_added ? comment.shown : comment.covered;
    return true;
}

bool session_apply_label(struct session *session, struct compare_request *request,
                         struct report *report, struct error *err) {
    struct acceptances *acceptances = &request->acceptances;
    struct labelled pull = find_labelled_pull(session, request->head);
    if (!pull.number)
        return true;
    const char *reason = arena_format(session->arena, "the label '%s' on pull request %u",
                                      session->settings.label, pull.number);
    if (!reason)
        return fail_memory(err);

    bool just_added = was_just_added(session);
    const char *covered;
    struct error trouble;
    report->label_limited = true;
    if (!find_covered(session, pull, just_added, &covered, &trouble)) {
        error_prefix(&trouble,
                     "cannot read which slowdowns the label was added for, so it accepts none%s",
                     session->api.is_unavailable ? " until the job is run again" : "");
        workflow_warn(trouble.message);
        return true;
    }
    report->label_added = just_added;
    if (covered)
        return slowdowns_decode(session->arena, covered, reason, acceptances, err) ||
               fail_within(err, "cannot read what the label covers (delete wick's comment, and add "
                                "the label again)");
    if (!just_added)
        return true;
    /* With no report to go by, the label is for the commit that it was put on. */
    report->label_limited = false;
    request->precision = PRECISION;
    return acceptances_add(
        session->arena, acceptances,
        (struct acceptance){.pattern = "*", .amount = INFINITY, .reason = reason}, err);
}
