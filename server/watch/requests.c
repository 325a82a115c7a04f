#include "server/watch/examine.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "engine/history/track.h"
#include "engine/history/triage.h"
#include "reports/history/history.h"

#include <unistd.h>

enum { LONGEST_REPORT = 1000 };

/* Whoever may write results must not get to run code that is not on the main branch. */
static bool is_ours(struct job *job, const struct triage *request) {
    const char *shared = NULL;
    struct error absent;
    return job->main_tip && benchmark_matches(job->filter, request->benchmark) &&
           repo_merge_base(job->repo, &job->arena, request->commit, job->main_tip, &shared,
                           &absent) &&
           text_equal(shared, request->commit);
}

/* Appends what was found, or why nothing could be. Fails only when it is interrupted. */
static bool search(struct job *job, const struct triage *request, struct buffer *report,
                   const char **culprit, struct error *err) {
    struct bisect_request ends = {
        .good = request->from, .bad = request->commit, .metric = request->metric};
    struct bisection found;
    struct error trouble;
    job->filter = request->benchmark;
    job->checkout = request->commit;
    if (bisect(job, &job->arena, &ends, &found, &trouble) &&
        render_bisection(report, &found, (struct render_options){0}, &trouble))
        *culprit = found.answer == BISECTION_COMMIT ? found.bad.sha : NULL;
    else
        buffer_format(report, "Cannot bisect: %s", trouble.message);
    return interrupt_check(err);
}

static bool answer(struct job *job, const struct triage *request, struct error *err) {
    struct buffer report = {0};
    struct triage entry = *request;
    int lock;
    if (!machine_lock_take(&lock, err))
        return false;
    log_info("bisecting the alert at %s, as asked", sha_shorten(request->commit).text);
    bool ok = search(job, request, &report, &entry.culprit, err);
    close(lock);
    buffer_truncate(&report, text_fit(buffer_text(&report), LONGEST_REPORT));
    entry.remark =
        (struct remark){.note = buffer_finish(&report, &job->arena), .author = "wick watch"};
    entry.answers = request->id;
    entry.made_at = clock_unix() > request->made_at ? clock_unix() : request->made_at + 1;
    return ok && (entry.remark.note || fail_memory(err)) && triage_add(job->store, &entry, err);
}

bool requests_answer_one(struct job *job, bool *has_answered, struct error *err) {
    struct triage_log log;
    *has_answered = false;
    if (!triage_load(job->store, &job->arena, NULL, &log, err))
        return false;
    for (size_t i = 0; i < log.count; i++)
        if (triage_awaits_bisect(&log, &log.entries[i]) && is_ours(job, &log.entries[i]))
            return *has_answered = answer(job, &log.entries[i], err);
    return true;
}
