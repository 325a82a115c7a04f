#include "ci/github/session.h"

#include "core/base/clock.h"
#include "core/base/text.h"
#include "judge/judge.h"

static struct row *find_twin(struct row *rows, size_t count, const struct row *row) {
    for (size_t i = 0; i < count; i++)
        if (text_equal(rows[i].name, row->name) && text_equal(rows[i].metric, row->metric))
            return &rows[i];
    return NULL;
}

void baseline_conclude(struct comparison *comparison) {
    size_t kept = 0;
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct row *row = &comparison->rows[i];
        struct row *twin = find_twin(comparison->rows, kept, row);
        if (!twin)
            comparison->rows[kept++] = *row;
        else if (twin->verdict == VERDICT_ADDED || row->verdict == VERDICT_FAILED)
            *twin = *row;
    }
    comparison->row_count = kept;
    judge_conclude_part(comparison);
    if (comparison->outcome == OUTCOME_PASS)
        comparison->outcome = OUTCOME_INCONCLUSIVE;
}

bool baseline_missing(struct arena *arena, const struct run *run, struct comparison *comparison,
                      struct error *err) {
    *comparison = (struct comparison){.id = hash_random(),
                                      .base = run->commit,
                                      .head = run->commit,
                                      .paired = true,
                                      .measured_at = clock_unix(),
                                      .testbed = run->testbed};
    /* Nothing is judged here, so no threshold matters. */
    struct policy policy;
    if (!policy_read(arena, NULL, &policy, err) ||
        !judge_runs(arena, &policy, NULL, &(struct run){0}, run, comparison, err))
        return false;
    baseline_conclude(comparison);
    return strings_add(arena, &comparison->notes,
                       "no baseline: there is no earlier commit to compare with", err);
}
