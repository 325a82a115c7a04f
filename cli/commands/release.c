#include "cli/command.h"
#include "core/base/log.h"
#include "engine/stored_comparison.h"
#include "reports/history/history.h"

/* Release notes quote the sizes, so a verdict alone is not enough. */
static const double PRECISION = 0.01;

static const struct flag flags[] = {
    {"--stored", NULL, "use recorded results, and build nothing"},
    {0},
};

static bool run(struct invocation *invocation, struct error *err) {
    struct job *job = &invocation->job;
    const char *to = argument_at(invocation, 1);
    bool is_stored = flag_given(invocation, "--stored");
    struct compare_request request = {.base = argument_at(invocation, 0),
                                      .head = to ? to : "HEAD",
                                      .precision = PRECISION,
                                      .is_release = is_stored,
                                      .skip_anchor = true,
                                      .skip_causes = true};
    struct comparison comparison;
    if (!(is_stored ? job_compare_stored(job, &job->arena, &request, &comparison, err)
                    : job_compare(job, &job->arena, &request, &comparison, NULL, err)))
        return false;
    if (comparison.errors.count > 0)
        return fail(err, "%s", comparison.errors.items[0]);
    for (size_t i = 0; i < comparison.notes.count; i++)
        log_warning("%s", comparison.notes.items[i]);
    if (!comparison.paired && comparison_count(&comparison, VERDICT_INCONCLUSIVE))
        log_info("stored results leave some open: without --stored, both are measured afresh");

    /* It is no gate, so only a failed benchmark is a failure. */
    if (comparison.outcome == OUTCOME_ERROR) {
        log_error("some benchmarks failed: 'wick compare' says why");
        invocation->status = EXIT_ERROR;
    }
    const struct strings *tags = &comparison.head.tags;
    if (!to)
        to = tags->count > 0 ? tags->items[0] : request.head;
    enum format format = invocation->render.format;
    return format == FORMAT_JSON || format == FORMAT_CSV
               ? render_comparison(&invocation->out, &comparison, invocation->render, err)
               : render_release_notes(&invocation->out, &comparison, request.base, to, err);
}

const struct command release_command = {
    .name = "release",
    .arguments = "FROM [TO]",
    .summary = "write release notes: what got faster, slower, smaller and larger",
    .least_arguments = 1,
    .most_arguments = 2,
    .flags = flags,
    .run = run,
};
