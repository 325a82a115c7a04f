#include "cli/command.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "reports/render.h"

/* Keeps the rows of instructions, and those that say why a benchmark has none. */
static size_t keep_instructions(struct comparison *comparison) {
    size_t kept = 0, explained = 0;
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct row *row = &comparison->rows[i];
        explained += row->flame_graph != NULL;
        if (text_equal(row->metric, METRIC_INSTRUCTIONS) ||
            (text_equal(row->metric, METRIC_TIME) && !row->estimate.known))
            comparison->rows[kept++] = *row;
    }
    comparison->row_count = kept;
    return explained;
}

static bool choose_folder(struct invocation *invocation, const struct comparison *comparison,
                          const char **folder, struct error *err) {
    const char *state;
    if ((*folder = flag_value(invocation, "--out")))
        return true;
    if (!job_state_directory(&invocation->job, &state, err))
        return false;
    *folder = arena_format(
        &invocation->job.arena, "%s/explain/%s-%s", state, sha_shorten(comparison->base.sha).text,
        comparison->head_is_dirty ? "working-tree" : sha_shorten(comparison->head.sha).text);
    return *folder || fail_memory(err);
}

static bool explain(struct invocation *invocation, struct error *err) {
    struct job *job = &invocation->job;
    struct compare_request request = {.base = argument_at(invocation, 0),
                                      .head = argument_at(invocation, 1),
                                      .explain_all = true,
                                      .skip_anchor = true,
                                      .skip_recording = true};
    struct comparison comparison;
    struct explanation explanation = {.comparison = &comparison};
    const char *folder;
    if (!job_compare(job, &job->arena, &request, &comparison, NULL, err))
        return false;
    size_t explained = keep_instructions(&comparison);
    if (!choose_folder(invocation, &comparison, &folder, err) ||
        !explanation_save_graphs(&job->arena, &explanation, folder, err) ||
        !render_explanation(&invocation->out, &explanation, invocation->render, err))
        return false;

    /* It is no gate, so more instructions are no failure. */
    for (size_t i = 0; i < comparison.errors.count; i++)
        log_error("%s", comparison.errors.items[i]);
    if (comparison.outcome == OUTCOME_ERROR)
        invocation->status = EXIT_ERROR;
    return explained || fail(err, "no benchmark could be explained");
}

const struct command explain_command = {
    .name = "explain",
    .arguments = "BASE [HEAD]",
    .summary = "list the functions whose instructions changed, and draw flame graphs",
    .least_arguments = 1,
    .most_arguments = 2,
    .flags = (const struct flag[]){{"--out", "DIR", "where the graphs go (default .wick/explain/)"},
                                   {0}},
    .run = explain,
};
