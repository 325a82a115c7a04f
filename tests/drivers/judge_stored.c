/* Reads histories from stdin, each as BENCHMARKS COMMITS and then every benchmark's times, and
 * prints whether comparing the last two commits blocks, as a regression or for a look. */
#include "core/base/text.h"
#include "judge/judge.h"

#include <stdio.h>

static bool read_number(double *number) {
    char word[64];
    return scanf("%63s", word) == 1 && text_to_number(word, number);
}

static bool read_row(struct arena *arena, const struct policy *policy, size_t benchmarks,
                     size_t commits, struct row *row, struct error *err) {
    struct past_result *items = arena_alloc(arena, commits, sizeof *items);
    if (!items)
        return fail_memory(err);
    for (size_t i = 0; i < commits; i++) {
        items[i].commit = i;
        if (!read_number(&items[i].value))
            return fail(err, "expected a time");
    }
    struct past_results past = {items, commits, &items[commits - 2], &items[commits - 1], false};
    *row = (struct row){
        .name = "benchmark",
        .metric = METRIC_TIME,
        .unit = UNIT_NS,
        .verdict = VERDICT_INCONCLUSIVE,
        .gates = true,
        .base.mean = past.base->value,
        .head.mean = past.head->value,
    };
    bool lacks_history;
    return judge_from_past(arena, policy, past, benchmarks, row, &lacks_history, err);
}

static bool judge(struct arena *arena, size_t benchmarks, size_t commits, struct error *err) {
    struct policy policy;
    struct comparison comparison = {.rows = arena_alloc(arena, benchmarks, sizeof(struct row)),
                                    .row_count = benchmarks};
    if (!comparison.rows)
        return fail_memory(err);
    if (!policy_read(arena, NULL, &policy, err))
        return false;
    for (size_t i = 0; i < benchmarks; i++)
        if (!read_row(arena, &policy, benchmarks, commits, &comparison.rows[i], err))
            return false;
    return judge_conclude(arena, &comparison, err) &&
           (puts(comparison.outcome == OUTCOME_REGRESSION || comparison.outcome == OUTCOME_LOOK
                     ? "blocks"
                     : "passes") != EOF ||
            fail_errno(err, "cannot write"));
}

int main(void) {
    struct error err;
    bool ok = true;
    for (double benchmarks, commits;
         ok && read_number(&benchmarks) && read_number(&commits) && commits >= 2;) {
        struct arena arena = {0};
        ok = judge(&arena, (size_t)benchmarks, (size_t)commits, &err);
        arena_release(&arena);
    }
    if (!ok)
        (void)fprintf(stderr, "%s\n", err.message);
    return !ok;
}
