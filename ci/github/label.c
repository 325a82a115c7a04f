#include "ci/github/comment.h"
#include "ci/github/session.h"
#include "core/base/log.h"
#include "engine/acceptances.h"

#include <math.h>
#include <strings.h>

/* When anything is accepted a verdict comes at once, but the amounts go on to limit later pushes.
 */
static const double PRECISION = 0.02;

/* GitHub's labels ignore case. */
static bool is_accepting(const struct session *session, const char *label) {
    return label && strcasecmp(label, session->settings.label) == 0;
}

static bool has_label(const cJSON *pull, void *session) {
    const cJSON *label, *labels = json_get(pull, "labels");
    cJSON_ArrayForEach (label, labels)
        if (is_accepting(session, json_get_text(label, "name")))
            return true;
    return false;
}

/* `*pull` is the number of the pull request behind `head` if it has the label, else 0. GitHub is
 * asked first, since a job that is run again gets the old payload. */
static bool ask_github(struct session *session, const char *head, unsigned *pull,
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
    *pull = has_label(found, session) ? trigger_read_number(found, "number") : 0;
    cJSON_Delete(found);
    return true;
}

static unsigned find_labelled_pull(struct session *session, const char *head) {
    const struct trigger *event = &session->event;
    struct error trouble;
    unsigned pull;
    if (session->api.url && (event->pull || event->kind == TRIGGER_PUSH)) {
        if (ask_github(session, head, &pull, &trouble))
            return pull;
        log_warning("cannot read the current labels (it needs `pull-requests: read`): %s",
                    trouble.message);
    }
    for (size_t i = 0; i < event->labels.count; i++)
        if (is_accepting(session, event->labels.items[i]))
            return event->pull;
    return 0;
}

/* `*shown` is the slowdowns in the comment, or NULL. False when an outage hides them. */
static bool find_shown(struct session *session, unsigned pull, const char **shown) {
    struct comment_place place = {pull, session->blank.name, session->settings.author};
    struct comment comment = {0};
    struct error trouble;
    if (!session->api.url || !session->settings.comment ||
        comment_find(&session->api, session->arena, place, &comment, &trouble)) {
        *shown = comment.slowdowns;
        return true;
    }
    error_prefix(&trouble, "cannot read which slowdowns the label was added for, so it accepts %s",
                 session->api.is_unavailable ? "none until the job is run again" : "any");
    workflow_warn(trouble.message);
    return !session->api.is_unavailable;
}

bool session_apply_label(struct session *session, struct compare_request *request, bool *limited,
                         struct error *err) {
    struct acceptances *acceptances = &request->acceptances;
    unsigned pull = find_labelled_pull(session, request->head);
    if (!pull)
        return true;
    const char *reason = arena_format(session->arena, "the label '%s' on pull request %u",
                                      session->settings.label, pull);
    if (!reason)
        return fail_memory(err);

    bool just_added = is_accepting(session, session->event.added_label);
    const char *shown = NULL;
    if (!just_added && !find_shown(session, pull, &shown)) {
        *limited = true;
        return true;
    }
    *limited = shown != NULL;
    if (shown)
        return slowdowns_decode(session->arena, shown, reason, acceptances, err) ||
               fail_within(err, "cannot read wick's comment (remove the label and add it again)");
    struct acceptance any = {.pattern = "*", .amount = INFINITY, .reason = reason};
    request->precision = PRECISION;
    return acceptances_add(session->arena, acceptances, any, err);
}
