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
    if (row_needs_look(row))
        return OUTCOME_LOOK;
    bool is_open = row->verdict == VERDICT_INCONCLUSIVE ||
                   (row->verdict == VERDICT_INCOMPARABLE && row_worsening(row) > row->threshold);
    return is_open && row->gates && !row->is_waived ? OUTCOME_INCONCLUSIVE : OUTCOME_PASS;
}

/* A comparison with the anchor has a say only through its rows that gate. */
static enum outcome outcome_of_anchored(const struct comparison *anchored) {
    enum outcome outcome = OUTCOME_PASS;
    for (size_t i = 0; anchored && i < anchored->row_count; i++)
        if (anchored->rows[i].gates)
            outcome = outcome_worse(outcome, outcome_of_row(&anchored->rows[i]));
    return outcome;
}

static bool is_lost_by_head(const struct comparison *comparison, const struct row *wanted) {
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct row *row = &comparison->rows[i];
        if (row->base.count && !row->head.count && text_equal(row->name, wanted->name) &&
            text_equal(row->metric, wanted->metric))
            return true;
    }
    return false;
}

/* What the base had already lost since the anchor is not the head's doing. */
static void forgive_earlier_losses(struct comparison *comparison) {
    struct comparison *anchored = comparison->anchored;
    for (size_t i = 0; i < anchored->row_count; i++) {
        struct row *row = &anchored->rows[i];
        if ((row->doubt == DOUBT_REMOVED || row->doubt == DOUBT_SKIPPED) &&
            !(row->gates && is_lost_by_head(comparison, row)))
            row->doubt = DOUBT_NONE;
    }
    if (anchored->outcome == OUTCOME_LOOK)
        judge_conclude_part(anchored);
}

void judge_conclude_part(struct comparison *comparison) {
    if (comparison->anchored)
        forgive_earlier_losses(comparison);
    comparison_sort(comparison);
    enum outcome outcome =
        comparison->errors.count ? OUTCOME_ERROR : outcome_of_anchored(comparison->anchored);
    for (size_t i = 0; i < comparison->row_count; i++)
        outcome = outcome_worse(outcome, outcome_of_row(&comparison->rows[i]));
    comparison->outcome = outcome;
}

void judge_conclude_anchored(struct comparison *anchored, bool blocks) {
    judge_conclude_part(anchored);
    for (size_t i = 0; i < anchored->row_count; i++) {
        struct row *row = &anchored->rows[i];
        bool is_unjudged = row->verdict == VERDICT_FAILED || row->verdict == VERDICT_ADDED ||
                           row->verdict == VERDICT_INCOMPARABLE;
        row->gates = blocks && (row->gates || is_unjudged);
    }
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

/* Whether anything was compared that could have blocked; with the gate off, anything at all. */
static bool has_evidence(const struct comparison *comparison) {
    bool gates = false, has_any = false;
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct row *row = &comparison->rows[i];
        bool is_compared =
            row->verdict != VERDICT_INCOMPARABLE && row->base.count && row->head.count;
        if (is_compared && row->gates)
            return true;
        has_any |= is_compared;
        gates |= row->gates && row->verdict != VERDICT_ADDED;
    }
    return has_any && !gates;
}

static bool has_waiver(const struct comparison *comparison) {
    for (size_t i = 0; i < comparison->row_count; i++)
        if (comparison->rows[i].is_waived)
            return true;
    return false;
}

bool judge_conclude(struct arena *arena, struct comparison *comparison, struct error *err) {
    static const char NOTHING_COMPARED[] =
        "nothing that gates was compared: it is gone, was not run on both sides, or has other data";
    judge_conclude_part(comparison);
    if (!check_anchor(arena, comparison, err))
        return false;
    if (comparison->outcome == OUTCOME_ERROR)
        return true;
    if (comparison_count_shared(comparison) == 0 && !has_waiver(comparison)) {
        comparison->outcome = OUTCOME_ERROR;
        return strings_add(
            arena, &comparison->errors,
            "the two sides have no benchmark in common: check --filter (names are suite/name), "
            "give renamed ones an alias, or use 'overlay' to run new ones on the base",
            err);
    }
    if (has_evidence(comparison))
        return true;
    comparison->outcome = outcome_worse(comparison->outcome, OUTCOME_INCONCLUSIVE);
    return strings_add_once(arena, &comparison->notes, NOTHING_COMPARED, err);
}
