#include "engine/history/history.h"
#include "cli/command.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "engine/history/failures.h"
#include "reports/history/history.h"

static const struct flag flags[] = {
    {"--branch", "REV", "follow this branch (default history.branch, or the default branch)"},
    {"--tags", "GLOB", "follow the tags that match, in version order, instead of a branch"},
    {"--metric", "NAME", "only this metric, such as time"},
    {"--threshold", "PERCENT", "the smallest change to report (default history.threshold, 2%)"},
    {0},
};

static bool check_metric(struct arena *arena, const struct history *history, const char *metric,
                         struct error *err) {
    struct strings known = {0};
    for (size_t i = 0; i < history->key_count; i++) {
        if (text_matches(metric, history->keys[i].metric))
            return true;
        if (!strings_add(arena, &known, history->keys[i].metric, err))
            return false;
    }
    if (known.count)
        log_warning("no result has the metric '%s': did you mean '%s'?", metric,
                    text_nearest(metric, known.items));
    return true;
}

static bool load_series(void *store, const struct history *history, struct arena *arena,
                        size_t index, struct series *series, struct error *err) {
    return history_load_series(history, store, arena, index, series, err);
}

static bool run(struct invocation *invocation, struct error *err) {
    struct job *job = &invocation->job;
    struct history_request request;
    if (!job_history_request(job, &job->arena, &request, err))
        return false;
    const char *branch = flag_value(invocation, "--branch");
    const char *threshold = flag_value(invocation, "--threshold");
    request.tags = flag_value(invocation, "--tags");
    if (branch && request.tags)
        return fail(err, "give either --branch or --tags");
    if (branch && !request.repo)
        return fail(err, "--branch needs a git repository");
    if (branch)
        request.branch = branch;
    if (threshold && !(units_parse_percent(threshold, &request.threshold) && request.threshold > 0))
        return fail(err, "'--threshold' must be a percentage such as 5%%, not '%s'", threshold);

    struct history history;
    if (!history_open(&job->arena, &request, &history, err))
        return false;
    if (history.commit_count + history.left_out == 0)
        log_info("nothing is recorded yet: 'wick run A..B' measures a range of commits");
    else if (history.key_count == 0 && job->filter)
        log_warning("no benchmark matches the filter '%s'; names are suite/name", job->filter);
    else if (history.commit_count == 0 && request.tags)
        log_warning("no measured tag matches '%s': 'wick run --tags' measures tags", request.tags);
    else if (history.commit_count == 0)
        log_warning("the results are all on other lines: name one, as in --branch HEAD");
    const char *metric = flag_value(invocation, "--metric");
    struct failures failures;
    return check_metric(&job->arena, &history, metric, err) &&
           history_find_failures(&history, request.store, &job->arena, &failures, err) &&
           render_history(&invocation->out, &history, &failures,
                          (struct series_loader){load_series, request.store}, metric,
                          invocation->render, err);
}

const struct command history_command = {
    .name = "history",
    .summary = "show trends, change points and drift",
    .flags = flags,
    .run = run,
};
