#include "ci/github/ci.h"

#include "ci/github/session.h"
#include "core/base/clock.h"
#include "core/base/log.h"

#include <ctype.h>
#include <stdlib.h>

bool github_parse_shard(const char *text, struct ci_request *request, struct error *err) {
    char *end = NULL;
    unsigned long shard = isdigit((unsigned char)*text) ? strtoul(text, &end, 10) : 0;
    bool has_count = shard && *end == '/' && isdigit((unsigned char)end[1]);
    unsigned long count = has_count ? strtoul(end + 1, &end, 10) : 0;
    if (!count || *end || shard > count || count > MOST_SHARDS)
        return fail(err, "invalid shard '%s': write I/N, with I from 1 to N, and N at most %d",
                    text, MOST_SHARDS);
    request->shard = (unsigned)shard;
    request->shard_count = (unsigned)count;
    return true;
}

/* A failure travels as a report, so that it reaches everyone who waits for a verdict. */
static bool report_failure(struct session *session, struct error *err) {
    const struct trigger *event = &session->event;
    const char *message = arena_text(session->arena, err->message);
    struct report report = session->blank;
    report.comparison = (struct comparison){.id = hash_random(),
                                            .base.sha = event->base ? event->base : event->head,
                                            .head.sha = event->head,
                                            .measured_at = clock_unix(),
                                            .paired = true,
                                            .outcome = OUTCOME_ERROR};
    return strings_add(session->arena, &report.comparison.errors, message, err) &&
           session_add_report(session, &report, err);
}

bool github_ci(struct job *job, const struct ci_request *request, struct ci_result *result,
               struct error *err) {
    struct session session;
    *result = (struct ci_result){.standing = OUTCOME_PASS};
    if (!session_open(&session, job, request, err))
        return false;
    if (session.event.kind == TRIGGER_DELETION) {
        log_info("the push deleted a branch or a tag: nothing to measure");
        return true;
    }
    if (session.event.kind == TRIGGER_MERGED) {
        log_info("pull request %u is merged already: its report is left alone", session.event.pull);
        return true;
    }
    bool repeats;
    if (!session_repeat(&session, &repeats, &result->standing, err))
        return false;
    if (repeats)
        return true;
    session_post_pending(&session);
    const struct report *decisive;
    if ((!session_judge(&session, err) && !report_failure(&session, err)) ||
        !session_deliver(&session, &decisive, err))
        return false;
    result->comparison = &decisive->comparison;
    return true;
}

bool github_finish(struct job *job, const struct ci_request *request, struct error *err) {
    struct session session;
    if (!session_open(&session, job, request, err))
        return false;
    session_finish_status(&session);
    return true;
}
