/* The verdicts of an experiment whose rounds are over, and the causes of the worst. */
#include "engine/pipeline/experiment.h"

#include "core/base/log.h"
#include "core/base/text.h"
#include "runner/sampling/time_causes.h"

/* Profiling takes a second or so each, and one cause usually explains many regressions. */
enum { MOST_PROFILED = 10, CAUSES_SHOWN = 3 };

/* Enough to hold some of the slow ones. */
enum { CALLS_FOR_A_TAIL = 20 };

/* Under callgrind, a slower operation would keep the verdict waiting for many seconds. */
static const double SLOWEST_COUNTED_NS = 50e6;

/* Instructions that changed by a smaller part of what time did are not the reason. */
static const double EXPLAINING_PART = 0.2;

/* What has been found out about a trial, besides the counts that it keeps by itself. */
struct diagnosis {
    bool is_made;
    bool is_shown; /* on its worst row */
    struct time_causes sampled;
};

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

static bool is_of_kind(const struct trial *trial, const char *key) {
    return text_equal(trial->of[ROLE_HEAD]->site->suite->kind->key, key);
}

static bool counts_explain(const struct trial *trial, const struct row *time) {
    if (!trial->cause_count)
        return false;
    double change =
        relative_change(benchmark_find(trial->of[ROLE_BASE], METRIC_INSTRUCTIONS)->samples[0],
                        benchmark_find(trial->of[ROLE_HEAD], METRIC_INSTRUCTIONS)->samples[0]);
    return change / time->estimate.change >= EXPLAINING_PART;
}

/* Counts are exact, so they come first where they can be had. A command is sampled even before
 * that, since it may be an interpreter, whose instructions would say nothing. */
static bool inquire(struct experiment *experiment, struct trial *trial, const struct row *time,
                    bool explain_all, struct diagnosis *diagnosis, struct error *err) {
    bool is_worker = is_of_kind(trial, "worker");
    bool has_time = time && time->estimate.known;
    bool is_worth_sampling =
        has_time && (estimate_excludes_zero(&time->estimate) ||
                     (!is_worker && experiment->trials.count <= MOST_PROFILED));
    diagnosis->is_made = true;
    if (!is_worker && is_worth_sampling &&
        !time_causes_find(experiment->arena, trial, time, &diagnosis->sampled, err))
        return false;

    bool is_quick = !has_time || time->head.value < SLOWEST_COUNTED_NS;
    bool counts = !is_of_kind(trial, "harness") && !diagnosis->sampled.is_interpreted &&
                  (explain_all || is_quick || trial->was_counted);
    unsigned calls = has_time && time->has_tail ? CALLS_FOR_A_TAIL : 0;
    if (counts && !trial_count(experiment->arena, trial, true, calls, err))
        return false;
    if (!is_worker || !is_worth_sampling || counts_explain(trial, time))
        return true;
    return time_causes_find(experiment->arena, trial, time, &diagnosis->sampled, err);
}

static bool wants_causes(const struct row *row, bool explain_all) {
    return (explain_all || row_blocks(row)) &&
           (text_equal(row->metric, METRIC_INSTRUCTIONS) || text_equal(row->metric, METRIC_TIME));
}

/* Counts add rows, so the comparison is judged again. */
static bool inquire_all(struct experiment *experiment, bool explain_all,
                        struct diagnosis *diagnoses, struct comparison *comparison,
                        struct error *err) {
    size_t made = 0;
    for (size_t i = 0; i < comparison->row_count && (explain_all || made < MOST_PROFILED); i++) {
        const struct row *row = &comparison->rows[i];
        struct trial *trial = trials_find(&experiment->trials, row->name);
        if (!wants_causes(row, explain_all) || !trial || !trial_is_paired(trial, ROLE_BASE))
            continue;
        struct diagnosis *diagnosis = &diagnoses[trial - experiment->trials.items];
        if (diagnosis->is_made)
            continue;
        made++;
        const struct row *time = comparison_find_row(comparison, row->name, METRIC_TIME);
        if (time && !wants_causes(time, explain_all))
            time = NULL;
        if (!inquire(experiment, trial, time, explain_all, diagnosis, err))
            return false;
    }
    return made == 0 || judge(experiment, comparison, err);
}

static void show_counts(const struct trial *trial, struct row *row) {
    row->causes = trial->causes;
    row->cause_count = trial->cause_count;
    row->flame_graph = trial->flame_graph;
}

static bool show_samples(struct arena *arena, const struct time_causes *sampled, struct row *row,
                         struct error *err) {
    row->causes = sampled->causes;
    row->cause_count = sampled->count;
    row->flame_graph = sampled->flame_graph;
    if (row->note || !sampled->failure)
        return true;
    row->note = arena_format(arena, "it could not be sampled: %s", sampled->failure);
    return row->note || fail_memory(err);
}

/* A regression's causes go on its worst row alone. */
static bool show_on_regression(struct arena *arena, const struct trial *trial,
                               struct diagnosis *diagnosis, struct row *row, struct error *err) {
    if (diagnosis->is_shown)
        return true;
    diagnosis->is_shown = true;
    bool is_time = text_equal(row->metric, METRIC_TIME);
    bool is_same_work = !row->has_tail && trial_does_same_work(trial);
    bool is_counted = trial->cause_count && !is_same_work;
    if (!is_time || counts_explain(trial, row) || (is_counted && !diagnosis->sampled.count)) {
        show_counts(trial, row);
    } else {
        if (is_same_work && !row->note)
            row->note = "it runs no more instructions: look at memory access, branches or waiting";
        if (!show_samples(arena, &diagnosis->sampled, row, err))
            return false;
    }
    if (row->cause_count > CAUSES_SHOWN)
        row->cause_count = CAUSES_SHOWN;
    return true;
}

/* A benchmark has one flame graph: that of its time, if the counts leave that unexplained. */
static bool show_in_explanation(struct arena *arena, const struct comparison *comparison,
                                const struct trial *trial, const struct diagnosis *diagnosis,
                                struct row *row, struct error *err) {
    const struct row *time = comparison_find_row(comparison, row->name, METRIC_TIME);
    bool shows_time =
        !trial->flame_graph || (diagnosis->sampled.count && !counts_explain(trial, time));
    if (row == time)
        return !shows_time || show_samples(arena, &diagnosis->sampled, row, err);
    show_counts(trial, row);
    if (shows_time)
        row->flame_graph = NULL;
    return true;
}

static bool show_causes(struct experiment *experiment, bool explain_all,
                        struct diagnosis *diagnoses, struct comparison *comparison,
                        struct error *err) {
    struct arena *arena = experiment->arena;
    for (size_t i = 0; i < comparison->row_count; i++) {
        struct row *row = &comparison->rows[i];
        const struct trial *trial = trials_find(&experiment->trials, row->name);
        struct diagnosis *diagnosis = trial ? &diagnoses[trial - experiment->trials.items] : NULL;
        if (!diagnosis || !diagnosis->is_made || !wants_causes(row, explain_all))
            continue;
        if (explain_all ? !show_in_explanation(arena, comparison, trial, diagnosis, row, err)
                        : !show_on_regression(arena, trial, diagnosis, row, err))
            return false;
    }
    return true;
}

/* The reason goes on the row that lacks its count, or else on the whole comparison. */
static bool explain_missing_count(struct experiment *experiment, const struct trial *trial,
                                  const struct diagnosis *diagnosis, bool explain_all,
                                  struct comparison *comparison, struct error *err) {
    const struct row *counts = comparison_find_row(comparison, trial->name, METRIC_INSTRUCTIONS);
    if (counts && (explain_all || !counts->estimate.known)) {
        comparison->rows[counts - comparison->rows].note = trial->count_note;
        return true;
    }
    if (!explain_all)
        return diagnosis->sampled.count ||
               strings_add_once(experiment->arena, &comparison->notes, trial->count_note, err);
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
    const struct trials *trials = &experiment->trials;
    struct diagnosis *diagnoses =
        arena_alloc(experiment->arena, trials->count + 1, sizeof *diagnoses);
    if (!diagnoses)
        return fail_memory(err);
    bool all = request->explain_all;
    bool profiles =
        all || (!request->skip_causes && experiment->schedule.config->counting != COUNT_NEVER);
    bool ok = judge(experiment, comparison, err) &&
              (!profiles || inquire_all(experiment, all, diagnoses, comparison, err));
    progress_end();
    ok = ok && show_causes(experiment, all, diagnoses, comparison, err);
    for (size_t i = 0; ok && i < trials->count; i++)
        if (trials->items[i].count_note)
            ok = explain_missing_count(experiment, &trials->items[i], &diagnoses[i], all,
                                       comparison, err);
    return ok;
}
