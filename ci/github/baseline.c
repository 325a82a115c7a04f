#include "ci/github/baseline.h"

#include "core/clock.h"

void baseline_missing_conclude(struct comparison *comparison) {
    comparison_sort(comparison);
    bool failed = comparison->errors.count || comparison_count(comparison, VERDICT_FAILED);
    comparison->outcome = failed ? OUTCOME_ERROR : OUTCOME_INCONCLUSIVE;
}

bool baseline_missing(struct arena *arena, const struct run *run, const struct commit *base,
                      const char *why, struct comparison *comparison, struct error *err) {
    *comparison = (struct comparison){.id = hash_random(),
                                      .base = base ? *base : run->commit,
                                      .head = run->commit,
                                      .paired = true,
                                      .measured_at = clock_unix(),
                                      .testbed = run->testbed};
    for (size_t i = 0; i < run->measurements.count; i++) {
        const struct measurement *result = &run->measurements.items[i];
        struct row *row = ARENA_APPEND(arena, comparison->rows, comparison->row_count);
        if (!row)
            return fail_memory(err);
        *row = (struct row){.name = result->name,
                            .metric = result->metric,
                            .unit = result->unit,
                            .higher_is_better = result->higher_is_better,
                            .verdict = result->failure ? VERDICT_FAILED : VERDICT_ADDED,
                            .note = result->failure};
        if (!result->failure && !measurement_summarise(result, &row->head, err))
            return false;
    }
    baseline_missing_conclude(comparison);
    return strings_add(arena, &comparison->notes,
                       arena_format(arena, "no baseline, so nothing was compared: %s", why), err);
}
