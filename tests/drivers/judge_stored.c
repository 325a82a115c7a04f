/* Reads histories from stdin, each as BENCHMARKS RUNS HEAD_RUNS and then every benchmark's times,
 * of which the last HEAD_RUNS are the head's. Prints the exit status of comparing it with its
 * parent. */
#include "core/base/text.h"
#include "judge/judge.h"

#include <stdio.h>

static bool read_number(double *number) {
    char word[64];
    return scanf("%63s", word) == 1 && text_to_number(word, number);
}

static bool read_past(struct arena *arena, size_t commits, size_t head_runs,
                      struct past_results *past, struct error *err) {
    struct past_result *items = arena_alloc(arena, commits, sizeof *items);
    if (!items)
        return fail_memory(err);
    for (size_t i = 0; i < commits; i++) {
        items[i].commit = i < commits - head_runs ? i : commits;
        if (!read_number(&items[i].value))
            return fail(err, "expected a time");
    }
    *past = (struct past_results){.items = items,
                                  .count = commits,
                                  .base = &items[commits - head_runs - 1],
                                  .head = &items[commits - 1]};
    return true;
}

static bool judge_row(struct arena *arena, const struct policy *policy, struct past_results past,
                      size_t benchmarks, struct row *row, double *jump, struct error *err) {
    *row = (struct row){
        .name = "benchmark",
        .metric = METRIC_TIME,
        .unit = UNIT_NS,
        .verdict = VERDICT_INCONCLUSIVE,
        .gates = true,
        .base.mean = past.base->value,
        .head.mean = past.head->value,
    };
    struct past_findings findings;
    bool ok = judge_from_past(arena, policy, past, benchmarks, row, &findings, err);
    *jump = findings.jump;
    return ok;
}

static bool judge(struct arena *arena, size_t benchmarks, size_t commits, size_t head_runs,
                  struct error *err) {
    struct policy policy;
    struct comparison comparison = {.rows = arena_alloc(arena, benchmarks, sizeof(struct row)),
                                    .row_count = benchmarks};
    struct past_results *pasts = arena_alloc(arena, benchmarks, sizeof *pasts);
    double *jumps = arena_alloc(arena, benchmarks, sizeof *jumps);
    if (!comparison.rows || !pasts || !jumps)
        return fail_memory(err);
    if (!policy_read(arena, NULL, &policy, err))
        return false;
    for (size_t i = 0; i < benchmarks; i++)
        if (!read_past(arena, commits, head_runs, &pasts[i], err) ||
            !judge_row(arena, &policy, pasts[i], benchmarks, &comparison.rows[i], &jumps[i], err))
            return false;
    double usual_jump = judge_usual_jump(jumps, benchmarks);
    for (size_t i = 0; i < benchmarks; i++) {
        pasts[i].usual_jump = usual_jump;
        if (comparison.rows[i].verdict == VERDICT_REGRESSED &&
            !judge_row(arena, &policy, pasts[i], benchmarks, &comparison.rows[i], &jumps[i], err))
            return false;
    }
    return judge_conclude(arena, &comparison, err) &&
           (puts(comparison.outcome == OUTCOME_REGRESSION ? "1"
                 : comparison.outcome == OUTCOME_LOOK     ? "3"
                                                          : "0") != EOF ||
            fail_errno(err, "cannot write"));
}

int main(void) {
    struct error err;
    bool ok = true;
    for (double benchmarks, commits, head_runs; ok && read_number(&benchmarks) &&
                                                read_number(&commits) && read_number(&head_runs) &&
                                                head_runs >= 1 && commits > head_runs;) {
        struct arena arena = {0};
        ok = judge(&arena, (size_t)benchmarks, (size_t)commits, (size_t)head_runs, &err);
        arena_release(&arena);
    }
    if (!ok)
        (void)fprintf(stderr, "%s\n", err.message);
    return !ok;
}
