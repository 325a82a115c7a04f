/* A comparison is made again wherever the change itself has set its terms. */
#include "engine/pipeline/retrial.h"

#include <math.h>

/* An estimate that is this much better counts as faster, however wide its interval. */
static const double LIKELY_GAIN = 0.1;

static bool seems_faster(const struct comparison *comparison) {
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct row *row = &comparison->rows[i];
        double gain = row->higher_is_better ? row->estimate.change : -row->estimate.change;
        if (row->gates && row->estimate.known &&
            (row->verdict == VERDICT_IMPROVED || gain >= LIKELY_GAIN))
            return true;
    }
    return false;
}

/* What is slower in a file of `overlay` is slower on both sides. Code that is no benchmark may be
 * under test or a part of the workload, and only a person can tell which. */
static bool check_shared_code(const struct check *check, struct error *err) {
    struct retrial again;
    retrial_plan(check, &again);
    again.task.keeps_own_overlay = true;
    again.task.false_block_rate /= 2;
    return retrial_run(&again, &(bool){0}, err) &&
           retrial_settle(
               check, &again,
               arena_format(check->task->arena,
                            "the base kept its own '%s': the head's is slower, which 'overlay' "
                            "hides. If that is a larger workload, accept it; if it is code under "
                            "test, take it out of 'overlay'",
                            check->task->leads.shared_code),
               err);
}

static bool take_old_recipe(const struct check *check, struct retrial *again, struct error *err) {
    const struct build_request *head = &check->task->head;
    again->task.head.config = check->base.config;
    return plan_overlay(check->task->arena, &again->task.head, head->config, head->overlay_from,
                        err);
}

/* The ways for both sides to have the same files, the strictest first. */
enum levelling { UNDO, UNDO_WITH_OLD_RECIPE, LEND };

/* Which files are the workload is a guess, so what this shows does not block. */
static bool run_levelled(const struct check *check, const struct suspects *suspects,
                         enum levelling how, struct retrial *again, bool *is_whole,
                         struct error *err) {
    struct arena *arena = check->task->arena;
    retrial_plan(check, again);
    again->request.tracking = NULL;
    again->task.false_block_rate /= 2 * fmax((double)check->task->leads.unshared.count, 1);
    again->base.taken = suspects->paths;
    again->base.taken_from = how == LEND ? check->task->head.sha : check->base.sha;
    if (how != LEND) {
        again->task.head.taken = suspects->paths;
        again->task.head.taken_from = check->base.sha;
    }
    if ((how == UNDO_WITH_OLD_RECIPE && !take_old_recipe(check, again, err)) ||
        !retrial_run(again, is_whole, err))
        return false;
    if (how == LEND && again->comparison.head_is_dirty)
        again->comparison.base_run = NULL;
    /* What fails on the base alone, or is never reached, is no failure. */
    *is_whole &=
        count_gated_estimates(&again->comparison) >= count_gated_estimates(check->comparison);
    return judge_withhold(arena, &again->task.policy, WITHHOLD_BLOCKS,
                          "it is slower on an equal workload", again->task.head_run,
                          &again->comparison, err) &&
           retrial_settle(
               check, again,
               arena_format(arena,
                            "the head is slower where both sides have the same '%s'. If that "
                            "file is the workload, its edit hides a slowdown; if work has "
                            "moved out of it, accept this",
                            suspects->foremost),
               err);
}

static bool report_unchecked(const struct check *check, const struct suspects *suspects,
                             bool has_gain, struct error *err) {
    struct arena *arena = check->task->arena;
    const char *note =
        arena_format(arena,
                     "neither side works with the other's '%s', so each ran its own: check that "
                     "the change takes no work away from the benchmarks",
                     suspects->foremost);
    return suspects->must_be_checked && has_gain
               ? check_ask_for_a_look(check, workload_describe_edit(arena, suspects->foremost),
                                      note, err)
               : strings_add(arena, &check->comparison->notes, note, err);
}

/* The reverse: a workload that the sides do not share can shrink, and so hide slower code. Each
 * further file that is taken for the workload may be the very one that is slower, so the likeliest
 * are tried by themselves. */
static bool check_unshared(const struct check *check, bool has_new_recipe, struct error *err) {
    const struct unshared *unshared = &check->task->leads.unshared;
    const struct suspects *unchecked = NULL;
    bool has_gain = seems_faster(check->comparison);
    for (size_t i = 0; i < unshared->count && (has_gain || unshared->sets[i].is_likely); i++) {
        struct retrial again;
        bool is_whole = false;
        for (enum levelling how = UNDO; how <= LEND && !is_whole; how++) {
            if ((how != UNDO_WITH_OLD_RECIPE || has_new_recipe) &&
                !run_levelled(check, &unshared->sets[i], how, &again, &is_whole, err))
                return false;
            if (comparison_is_slower(check->comparison))
                return true;
        }
        if (is_whole) {
            has_gain = seems_faster(&again.comparison);
            unchecked = NULL;
        } else if (!unchecked) {
            unchecked = &unshared->sets[i];
        }
    }
    if (unchecked && !report_unchecked(check, unchecked, has_gain, err))
        return false;
    if (!unshared->inseparable || !seems_faster(check->comparison))
        return true;
    const char *reason =
        arena_format(check->task->arena,
                     "the head edits both benchmarks and other code in '%s', so the gain may be "
                     "only a smaller workload: edit the benchmarks in a change of their own",
                     unshared->inseparable);
    return check_ask_for_a_look(check, reason, reason, err);
}

/* Code that has become quadratic is no slower on the smaller input that came with it. Where the
 * head cannot run the old one, that is no longer its work. */
static bool check_old_workload(const struct check *check, struct error *err) {
    const struct suspects *replaced = &check->task->leads.unshared.replaced;
    return !replaced->foremost ||
           run_levelled(check, replaced, UNDO, &(struct retrial){0}, &(bool){0}, err);
}

/* Each side is built as its own wick.yml says, so that new compiler flags are measured. But `build`
 * and `matrix` can also shrink the work, so the head must not be slower under the base's either. */
static bool check_old_recipe(const struct check *check, struct error *err) {
    static const char NOTE[] =
        "the head changes 'build' or 'matrix', and does not work with the base's, so each side was "
        "built its own way: check that the change takes no work away from the benchmarks";
    struct arena *arena = check->task->arena;
    struct retrial again;
    bool is_whole;
    retrial_plan(check, &again);
    if (!take_old_recipe(check, &again, err) || !retrial_run(&again, &is_whole, err) ||
        !retrial_settle(
            check, &again,
            "both sides were built with the base's 'build' and 'matrix': the head's change to "
            "those hides that its code is slower",
            err))
        return false;
    if (is_whole || comparison_is_slower(check->comparison))
        return true;
    return check->task->leads.may_resize_recipe
               ? check_ask_for_a_look(check, workload_describe_edit(arena, "wick.yml"), NOTE, err)
               : strings_add(arena, &check->comparison->notes, NOTE, err);
}

/* A program that keeps a cache has two costs, and the rounds have shown only the warm one. */
static bool check_first_runs(const struct check *check, struct error *err) {
    struct arena *arena = check->task->arena;
    const struct leftovers *leftovers = &check->task->leads.leftovers;
    const char *lead = arena_format(arena, "later runs use '%s', which the first leaves behind",
                                    leftovers->items->path);
    struct retrial again;
    bool is_whole;
    retrial_plan(check, &again);
    again.request.tracking = NULL;
    again.task.false_block_rate /= 2;
    if (!(lead || fail_memory(err)) ||
        !leftovers_apply(arena, leftovers, true, &again.base.config, err) ||
        !leftovers_apply(arena, leftovers, true, &again.task.head.config, err) ||
        !retrial_run(&again, &is_whole, err))
        return false;
    /* These are not the times that the history follows. */
    again.comparison.base_run = again.comparison.head_run = NULL;
    if (!retrial_settle(
            check, &again,
            arena_format(arena,
                         "%s. Without it the head is slower, so these are the times of first "
                         "runs",
                         lead),
            err))
        return false;
    if (comparison_is_slower(check->comparison))
        return true;
    if (is_whole)
        return strings_add(arena, &check->comparison->notes,
                           arena_format(arena,
                                        "%s. These are their times; first runs were compared too, "
                                        "and showed no slowdown",
                                        lead),
                           err);
    const char *unfairness = arena_format(
        arena, "%s, and fail once it is removed: undo all of a run in 'prepare'", lead);
    return check_ask_for_a_look(check, unfairness, unfairness, err);
}

/* Not one that needs a look only because its comparison was unfair. */
static bool is_slowdown(const struct row *row) {
    return row_is_slower(row) && row->doubt != DOUBT_UNFAIR;
}

static bool has_slowdown(const struct comparison *comparison) {
    for (size_t i = 0; i < comparison->row_count; i++)
        if (is_slowdown(&comparison->rows[i]))
            return true;
    return false;
}

/* Those that were slower at first, and that the retrial would clear. */
static bool withhold_cleared(const struct check *check, struct retrial *again, const char *reason,
                             struct error *err) {
    struct comparison *later = &again->comparison;
    for (size_t i = 0; i < check->comparison->row_count; i++) {
        const struct row *first = &check->comparison->rows[i];
        const struct row *row =
            is_slowdown(first) ? comparison_find_row(later, first->name, first->metric) : NULL;
        if (row && !row_blocks(row) && !row_needs_look(row) &&
            !judge_withhold_row(check->task->arena, &again->task.policy, reason,
                                again->task.head_run, later->rows + (row - later->rows), err))
            return false;
    }
    comparison_sort(later);
    return true;
}

/* The retrial stands, unless a slowdown is gone in it: the file that it lacks may be the workload.
 */
bool check_strays(struct check *check, struct error *err) {
    struct compare_task *task = check->task;
    struct arena *arena = task->arena;
    const struct leftovers *leftovers = &task->leads.leftovers;
    const char *stray = NULL;
    for (size_t i = 0; !stray && i < leftovers->count; i++)
        if (leftovers->items[i].whereabouts != IN_CHECKOUT)
            stray = leftovers->items[i].path;
    if (!stray)
        return true;
    if (!leftovers_apply(arena, leftovers, false, &check->base.config, err) ||
        !leftovers_apply(arena, leftovers, false, &task->head.config, err))
        return false;
    struct retrial again;
    retrial_plan(check, &again);
    again.task.is_cross_check = false;
    if (!task_run(&again.task, again.base, &again.comparison, err))
        return false;
    const char *reason = arena_format(
        arena,
        "it is slower while the sides share '%s', but not where each starts without it. If that is "
        "its data, the slowdown is real: have 'prepare' make the data inside the checkout",
        stray);
    if (has_slowdown(check->comparison) && !comparison_is_slower(&again.comparison)) {
        check->comparison->seconds += again.comparison.seconds;
        return check_withhold(check, WITHHOLD_BLOCKS, reason, err);
    }
    if (!(reason || fail_memory(err)) || !withhold_cleared(check, &again, reason, err))
        return false;
    return retrial_adopt(
        check, &again,
        arena_format(arena,
                     "the sides shared '%s', so they were compared again, each with its own, "
                     "made anew: keep it in the checkout to save the time",
                     stray),
        err);
}

/* A larger input is no slowdown. The retrial stands, unless it passes only because the base was
 * given what may be a part of the product. */
static bool check_new_data(struct check *check, struct error *err) {
    struct compare_task *task = check->task;
    struct arena *arena = task->arena;
    const struct new_data data = task->leads.unshared.data;
    const char *name = data.doubtful ? data.doubtful : data.paths.items[0];
    struct retrial again;
    bool is_whole;
    retrial_plan(check, &again);
    struct config *config = arena_copy(arena, again.base.config, 1, sizeof *config);
    if (!config)
        return fail_memory(err);
    config->found_data = data.paths;
    again.base.config = config;
    again.task.is_cross_check = false;
    if (!retrial_run(&again, &is_whole, err))
        return false;
    if (is_whole && !again.task.obstacle &&
        (!data.doubtful || comparison_is_slower(&again.comparison))) {
        return retrial_adopt(
            check, &again,
            arena_format(arena,
                         "the head was slower on its own '%s', so it was compared again: name "
                         "that in 'overlay' or 'inputs' to save the time",
                         name),
            err);
    }
    const char *reason = arena_format(
        arena,
        "it is slower with its own '%s'. If that is a larger input, name it in 'inputs', so that "
        "both sides share it",
        name);
    check->comparison->seconds += again.comparison.seconds;
    return check_withhold(check, WITHHOLD_BLOCKS, reason, err);
}

bool check_further(struct check check, bool has_new_recipe, struct error *err) {
    struct compare_task *task = check.task;
    struct comparison *comparison = check.comparison;
    if (comparison_is_slower(comparison) && task->leads.unshared.data.paths.count &&
        !check_new_data(&check, err))
        return false;
    if (comparison_is_slower(comparison) && task->leads.unshared.likeliest)
        return strings_add(task->arena, &comparison->notes,
                           arena_format(task->arena,
                                        "each side ran its own '%s': if that is the workload, name "
                                        "it in 'overlay' or 'inputs', so that both share it",
                                        task->leads.unshared.likeliest),
                           err);
    return (!task->leads.shared_code || comparison_is_slower(comparison) ||
            check_shared_code(&check, err)) &&
           (!has_new_recipe || comparison_is_slower(comparison) || check_old_recipe(&check, err)) &&
           (comparison_is_slower(comparison) || check_unshared(&check, has_new_recipe, err)) &&
           (comparison_is_slower(comparison) || check_old_workload(&check, err)) &&
           (!task->leads.leftovers.count || comparison_is_slower(comparison) ||
            check_first_runs(&check, err));
}
