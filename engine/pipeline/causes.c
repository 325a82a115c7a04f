/* The verdicts of an experiment whose rounds are over, and the causes of the worst. */
#include "engine/pipeline/experiment.h"

#include "core/base/log.h"
#include "core/base/text.h"

/* Profiling takes a second or so each, and one cause usually explains many regressions. */
enum { MOST_PROFILED = 10, CAUSES_SHOWN = 3 };

/* Enough to hold some of the slow ones. */
enum { CALLS_FOR_A_TAIL = 20 };

static bool wants_causes(const struct row *row, bool explain_all) {
    bool is_count = text_equal(row->metric, METRIC_INSTRUCTIONS);
    if (explain_all)
        return is_count;
    return row_blocks(row) && (is_count || text_equal(row->metric, METRIC_TIME));
}

/* The rows come from the runs alone, just as they do once those are stored. */
static bool judge(struct experiment *experiment, struct comparison *comparison, struct error *err) {
    comparison->rows = NULL;
    comparison->row_count = 0;
    comparison->errors = (struct strings){0};
    if (!experiment_record(experiment, ROLE_BASE, comparison->base_run, err) ||
        !experiment_record(experiment, ROLE_HEAD, comparison->head_run, err) ||
        !judge_runs(experiment->arena, experiment->schedule.policy, NULL, comparison->base_run,
                    comparison->head_run, comparison, err))
        return false;
    comparison_sort(comparison);
    return true;
}

static bool profile_worst(struct experiment *experiment, struct comparison *comparison,
                          struct error *err) {
    size_t profiled = 0;
    for (size_t i = 0; i < comparison->row_count && profiled < MOST_PROFILED; i++) {
        const struct row *row = &comparison->rows[i];
        struct trial *trial = trials_find(&experiment->trials, row->name);
        if (!wants_causes(row, false) || trial->was_explained)
            continue;
        profiled++;
        if (!trial_count(experiment->arena, trial, true, row->has_tail ? CALLS_FOR_A_TAIL : 0, err))
            return false;
    }
    return profiled == 0 || judge(experiment, comparison, err);
}

static bool profile_all(struct experiment *experiment, struct error *err) {
    for (size_t i = 0; i < experiment->trials.count; i++) {
        struct trial *trial = &experiment->trials.items[i];
        if (!trials_inspect(experiment->arena, &trial, 1, err) ||
            (trial_is_paired(trial, ROLE_BASE) &&
             !trial_count(experiment->arena, trial, true, 0, err)))
            return false;
    }
    return true;
}

/* A benchmark's causes go on its worst row alone. */
static void attach_causes(struct experiment *experiment, bool explain_all,
                          struct comparison *comparison) {
    for (size_t i = 0; i < comparison->row_count; i++) {
        struct row *row = &comparison->rows[i];
        struct trial *trial = trials_find(&experiment->trials, row->name);
        if (!wants_causes(row, explain_all))
            continue;
        if (explain_all)
            row->note = trial->count_note;
        if (!trial->was_explained)
            continue;
        trial->was_explained = false;
        if (!explain_all && text_equal(row->metric, METRIC_TIME) && !row->has_tail &&
            trial_does_same_work(trial)) {
            if (!row->note)
                row->note =
                    "it runs no more instructions: look at memory access, branches or waiting";
            continue;
        }
        row->causes = trial->causes;
        row->cause_count =
            explain_all || trial->cause_count < CAUSES_SHOWN ? trial->cause_count : CAUSES_SHOWN;
        row->flame_graph = trial->flame_graph;
    }
}

/* The reason goes on the row that lacks its count, or else on the whole comparison. */
static bool explain_missing_count(struct experiment *experiment, const struct trial *trial,
                                  bool explain_all, struct comparison *comparison,
                                  struct error *err) {
    bool has_row = false;
    for (struct row *row = comparison->rows; row < comparison->rows + comparison->row_count;
         row++) {
        if (!text_equal(row->name, trial->name) || !text_equal(row->metric, METRIC_INSTRUCTIONS))
            continue;
        has_row = true;
        if (!row->estimate.known) {
            row->note = trial->count_note;
            return true;
        }
    }
    if (has_row || !explain_all)
        return strings_add_once(experiment->arena, &comparison->notes, trial->count_note, err);
    struct row row = {.name = trial->name,
                      .metric = METRIC_INSTRUCTIONS,
                      .unit = UNIT_COUNT,
                      .verdict = VERDICT_INCONCLUSIVE,
                      .threshold = experiment->schedule.policy->threshold,
                      .note = trial->count_note};
    return comparison_add_row(experiment->arena, comparison, row, err);
}

bool experiment_judge(struct experiment *experiment, const struct compare_request *request,
                      struct comparison *comparison, struct error *err) {
    bool all = request->explain_all;
    bool profiles = !request->skip_causes && experiment->schedule.config->counting != COUNT_NEVER;
    bool ok = (!all || profile_all(experiment, err)) && judge(experiment, comparison, err) &&
              (!profiles || profile_worst(experiment, comparison, err));
    progress_end();
    if (ok)
        attach_causes(experiment, all, comparison);
    for (size_t i = 0; ok && i < experiment->trials.count; i++)
        if (experiment->trials.items[i].count_note)
            ok = explain_missing_count(experiment, &experiment->trials.items[i], all, comparison,
                                       err);
    return ok;
}
