#include "cli/command.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "reports/render.h"

static bool is_counted(const struct comparison *comparison, const char *name) {
    for (const struct row *row = comparison->rows; row < comparison->rows + comparison->row_count;
         row++)
        if (text_equal(row->name, name) && text_equal(row->metric, METRIC_INSTRUCTIONS))
            return true;
    return false;
}

/* Keeps the rows of instructions, and those of time that add to them or stand in for them. */
static size_t keep_profiled(struct comparison *comparison) {
    size_t kept = 0, explained = 0;
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct row *row = &comparison->rows[i];
        explained += row->flame_graph != NULL;
        if (text_equal(row->metric, METRIC_INSTRUCTIONS) ||
            (text_equal(row->metric, METRIC_TIME) &&
             (row->flame_graph || !row->estimate.known || !is_counted(comparison, row->name))))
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
    size_t explained = keep_profiled(&comparison);
    if (!choose_folder(invocation, &comparison, &folder, err) ||
        !explanation_save_graphs(&job->arena, &explanation, folder, err) ||
        !render_explanation(&invocation->out, &explanation, invocation->render, err))
        return false;

    /* It is no gate, so a higher cost is no failure. */
    for (size_t i = 0; i < comparison.errors.count; i++)
        log_error("%s", comparison.errors.items[i]);
    if (comparison.outcome == OUTCOME_ERROR)
        invocation->status = EXIT_ERROR;
    return explained || fail(err, "no benchmark could be explained");
}

const struct command explain_command = {
    .name = "explain",
    .arguments = "BASE [HEAD]",
    .summary = "list the functions whose cost changed, and draw flame graphs",
    .least_arguments = 1,
    .most_arguments = 2,
    .flags = (const struct flag[]){{"--out", "DIR", "where the graphs go (default .wick/explain/)"},
                                   {0}},
    .run = explain,
};
