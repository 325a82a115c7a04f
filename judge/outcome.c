/* From the rows' verdicts to one outcome. */
#include "judge/judge.h"

#include "core/base/text.h"

static bool rule_applies(const struct threshold_rule *rule, const struct comparison *comparison) {
    bool is_time = text_equal(rule->metric, METRIC_TIME);
    for (size_t i = 0; i < comparison->row_count; i++)
        if ((is_time || text_equal(comparison->rows[i].metric, rule->metric)) &&
            benchmark_matches(rule->pattern, comparison->rows[i].name))
            return true;
    return false;
}

bool judge_note_idle_rules(struct arena *arena, const struct policy *policy,
                           struct comparison *comparison, struct error *err) {
    for (size_t i = 0; i < policy->rule_count; i++) {
        const struct threshold_rule *rule = &policy->rules[i];
        if (rule->gates && !rule_applies(rule, comparison) &&
            !strings_add(
                arena, &comparison->notes,
                arena_format(
                    arena,
                    "the gate's threshold for '%s' of '%s' matches no result: check its spelling",
                    rule->metric, rule->pattern ? rule->pattern : "*"),
                err))
            return false;
    }
    return true;
}

static enum outcome outcome_of_row(const struct row *row) {
    if (row->verdict == VERDICT_FAILED)
        return OUTCOME_ERROR;
    if (row_blocks(row))
        return OUTCOME_REGRESSION;
    return row->gates && row->verdict == VERDICT_INCONCLUSIVE ? OUTCOME_INCONCLUSIVE : OUTCOME_PASS;
}

/* A comparison with the anchor has a say only through its rows that gate. */
static enum outcome outcome_of_anchored(const struct comparison *anchored) {
    enum outcome outcome = OUTCOME_PASS;
    for (size_t i = 0; anchored && i < anchored->row_count; i++)
        if (anchored->rows[i].gates)
            outcome = outcome_worse(outcome, outcome_of_row(&anchored->rows[i]));
    return outcome;
}

void judge_conclude_part(struct comparison *comparison) {
    comparison_sort(comparison);
    enum outcome outcome =
        comparison->errors.count ? OUTCOME_ERROR : outcome_of_anchored(comparison->anchored);
    for (size_t i = 0; i < comparison->row_count; i++)
        outcome = outcome_worse(outcome, outcome_of_row(&comparison->rows[i]));
    comparison->outcome = outcome;
}

/* An anchor that may block has not passed a commit that it could not judge. */
static bool check_anchor(struct arena *arena, struct comparison *comparison, struct error *err) {
    const struct comparison *anchored = comparison->anchored;
    if (!anchored ||
        comparison_count_shared(anchored) > comparison_count(anchored, VERDICT_INCOMPARABLE))
        return true;
    if (comparison_gates(anchored))
        comparison->outcome = outcome_worse(comparison->outcome, OUTCOME_INCONCLUSIVE);
    return strings_add_once(arena, &comparison->notes,
                            arena_format(arena,
                                         "no benchmark can be compared with the anchor '%s'"
                                         ": move the anchor",
                                         comparison->anchor),
                            err);
}

bool judge_conclude(struct arena *arena, struct comparison *comparison, struct error *err) {
    static const char NOTHING_COMPARED[] =
        "nothing was compared: every benchmark has other data than the base, or failed there";
    judge_conclude_part(comparison);
    if (!check_anchor(arena, comparison, err))
        return false;
    size_t shared = comparison_count_shared(comparison);
    if (comparison->outcome == OUTCOME_ERROR)
        return true;
    if (shared == 0) {
        comparison->outcome = OUTCOME_ERROR;
        return strings_add(
            arena, &comparison->errors,
            "the two sides have no benchmark in common: check --filter (names are suite/name), "
            "give renamed ones an alias, or use 'overlay' to run new ones on the base",
            err);
    }
    if (shared > comparison_count(comparison, VERDICT_INCOMPARABLE))
        return true;
    comparison->outcome = outcome_worse(comparison->outcome, OUTCOME_INCONCLUSIVE);
    return strings_add_once(arena, &comparison->notes, NOTHING_COMPARED, err);
}
