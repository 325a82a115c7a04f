/* Several jobs on one commit. Each change of labels starts one, and a required check goes by the
 * newest, so that can be neither skipped nor cancelled. */
#include "ci/github/session.h"
#include "ci/github/status.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"

#include <math.h>

/* In seconds. The job that measures may start a little later than this one. The waits grow, since
 * all of a repository's jobs share 1,000 requests an hour. */
enum { START_GRACE = 90, FIRST_WAIT = 10, LONGEST_WAIT = 120 };

static bool look(struct session *session, struct standing *standing, struct error *err) {
    return status_find_standing(&session->api, session->arena, session->event.head,
                                session->blank.name, session->event.pull, standing, err);
}

static bool is_current(struct session *session, const struct standing *standing) {
    return standing->has_verdict && standing->had_label == session_has_label(session);
}

/* A fork's job cannot say that it has started. */
static bool await_verdict(struct session *session, struct standing *standing, struct error *err) {
    double grace = session->event.is_fork ? 0 : START_GRACE, wait = FIRST_WAIT;
    while (look(session, standing, err)) {
        if (is_current(session, standing))
            return true;
        if (!standing->is_pending && grace <= 0)
            return fail(err, "this commit has no verdict to repeat");
        log_info("waiting for the job that measures this commit");
        if (!interrupt_sleep(wait * session->api.time_scale, err))
            return false;
        grace -= wait;
        wait = fmin(1.5 * wait, LONGEST_WAIT);
    }
    return false;
}

bool session_repeat(struct session *session, bool *repeats, enum outcome *outcome,
                    struct error *err) {
    const struct trigger *event = &session->event;
    struct standing standing;
    struct error trouble;
    *repeats = false;
    if (!event->changed_label || event->is_rerun || !session->api.url ||
        !session_prepare(session, &trouble) || session_label_accepts(session, event->changed_label))
        return true;
    if (!await_verdict(session, &standing, &trouble)) {
        log_info("%s", trouble.message);
        return interrupt_check(err);
    }
    log_info("the label '%s' changes nothing, so this commit's verdict stands: %s. To measure "
             "again, run this job again",
             event->changed_label, standing.verdict);
    *repeats = true;
    *outcome = standing.outcome;
    return workflow_set_output(&session->files, "verdict", standing.verdict, err);
}

bool session_is_overtaken(struct session *session, const struct report *report) {
    struct standing standing;
    struct error ignored;
    return report->pull && session->is_pending && !interrupt_signal() &&
           look(session, &standing, &ignored) && standing.had_label != report_had_label(report) &&
           is_current(session, &standing);
}
