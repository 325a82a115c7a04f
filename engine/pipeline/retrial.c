#include "engine/pipeline/retrial.h"

bool row_is_slower(const struct row *row) {
    return row_blocks(row) || (row_needs_look(row) && row->estimate.known);
}

bool comparison_is_slower(const struct comparison *comparison) {
    for (size_t i = 0; i < comparison->row_count; i++)
        if (row_is_slower(&comparison->rows[i]))
            return true;
    return false;
}

size_t count_gated_estimates(const struct comparison *comparison) {
    size_t count = 0;
    for (size_t i = 0; i < comparison->row_count; i++)
        count += comparison->rows[i].gates && comparison->rows[i].estimate.known;
    return count;
}

void retrial_plan(const struct check *check, struct retrial *again) {
    *again = (struct retrial){.request = *check->task->request,
                              .task = task_follow_up(check->task, check->comparison),
                              .base = check->base,
                              .comparison =
                                  comparison_sequel(check->comparison, check->comparison->base)};
    again->task.request = &again->request;
    again->task.is_cross_check = true;
    again->base.rebuild = false;
    again->comparison.broken_base = check->comparison->broken_base;
}

bool retrial_run(struct retrial *again, bool *is_whole, struct error *err) {
    struct comparison *other = &again->comparison;
    if (!task_run(&again->task, again->base, other, err))
        return false;
    *is_whole = !other->errors.count && !comparison_count(other, VERDICT_FAILED);
    other->errors = (struct strings){0};
    return true;
}

bool retrial_settle(const struct check *check, const struct retrial *again, const char *note,
                    struct error *err) {
    struct arena *arena = check->task->arena;
    struct comparison *first = check->comparison;
    if (!note)
        return fail_memory(err);
    if (comparison_is_slower(&again->comparison))
        return comparison_supersede(arena, first, again->comparison, check->kept_notes, note, err);
    first->seconds += again->comparison.seconds;
    return comparison_count(&again->comparison, VERDICT_ACCEPTED) <=
               comparison_count(first, VERDICT_ACCEPTED) ||
           strings_add(
               arena, &first->notes,
               arena_format(arena, "a further comparison shows an accepted slowdown: %s", note),
               err);
}

bool check_withhold(const struct check *check, enum withholding which, const char *reason,
                    struct error *err) {
    const struct compare_task *task = check->task;
    task->head_run->source = SOURCE_COMPARE;
    task->head_run->line = LINE_UNKNOWN;
    return (reason || fail_memory(err)) && judge_withhold(task->arena, &task->policy, which, reason,
                                                          task->head_run, check->comparison, err);
}

bool check_ask_for_a_look(const struct check *check, const char *unfairness, const char *note,
                          struct error *err) {
    return strings_add(check->task->arena, &check->comparison->notes, note, err) &&
           (!check->task->request->judges_change ||
            check_withhold(check, WITHHOLD_ALL, unfairness, err));
}

bool retrial_adopt(struct check *check, const struct retrial *again, const char *note,
                   struct error *err) {
    struct compare_task *task = check->task;
    check->base = again->base;
    task->obstacle = again->task.obstacle;
    task->base_fault = again->task.base_fault;
    task->head_run = again->task.head_run;
    task->leads = again->task.leads;
    return comparison_supersede(task->arena, check->comparison, again->comparison,
                                check->kept_notes, note, err);
}
