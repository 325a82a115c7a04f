#include "engine/pipeline/duel.h"

#include "core/base/guard.h"
#include "core/base/interrupt.h"
#include "core/base/string_lists.h"
#include "core/base/text.h"
#include "judge/gate.h"
#include "runner/measure/rows.h"

bool duel_build_base(struct arena *arena, struct duel *duel, const struct build_request *base,
                     const struct build_request *head, struct strings *notes, struct error *err) {
    if (side_build(arena, *base, &duel->base, err))
        return true;
    side_close(&duel->base);
    if (interrupt_signal() || !head->config->overlay.count ||
        text_equal(base->config->digest.hex, head->config->digest.hex))
        return false;
    struct build_request second = *base;
    struct error ignored;
    second.config = head->config;
    return side_build(arena, second, &duel->base, &ignored) &&
           strings_add(
               arena, notes,
               "the base was built with the head's wick.yml, as its own failed with the overlay",
               err);
}

static bool list_dropped_suites(struct arena *arena, struct duel *duel,
                                const struct testbed *testbed, const char *filter,
                                struct error *err) {
    struct side *head = &duel->head;
    for (size_t i = 0; i < duel->base.config->suite_count; i++) {
        const struct suite *suite = &duel->base.config->suites[i];
        if (config_find_suite(head->config, suite->name) || !suite_may_match(suite, filter))
            continue;
        /* On a copy: that it no longer runs is a removal, not an error. */
        struct side attempt = {
            .config = head->config, .builds = head->builds, .build_count = head->build_count};
        if (!side_list_suite(arena, &attempt, suite, testbed, err))
            return false;
        bool runs = attempt.benchmark_count && !attempt.broken_count;
        const char *note =
            arena_format(arena, "the head's wick.yml drops the suite '%s', %s", suite->name,
                         runs ? "which was measured all the same" : "and it no longer runs");
        if (!strings_add(arena, &head->notes, note, err) ||
            (runs && !side_list_suite(arena, head, suite, testbed, err)))
            return false;
    }
    return true;
}

bool duel_match(struct arena *arena, struct duel *duel, const struct testbed *testbed,
                const struct policy *policy, struct selection selection, bool keep_suites,
                struct error *err) {
    /* An alias can bring a benchmark in from any suite. */
    const char *base_filter = policy->alias_count ? NULL : selection.filter;
    return side_list(arena, &duel->base, testbed, base_filter, err) &&
           side_list(arena, &duel->head, testbed, selection.filter, err) &&
           (!keep_suites || list_dropped_suites(arena, duel, testbed, selection.filter, err)) &&
           pairs_match(arena, &duel->base, &duel->head, policy, selection, &duel->pairs, err);
}

static bool is_broken_alike(const struct side *side, const struct broken_suite *broken) {
    for (size_t i = 0; i < side->broken_count; i++)
        if (text_equal(side->broken[i].name, broken->name))
            return true;
    return false;
}

bool duel_report_sides(struct arena *arena, const struct duel *duel, struct comparison *comparison,
                       struct error *err) {
    const struct side *sides[] = {&duel->head, &duel->base};
    for (size_t s = 0; s < COUNT_OF(sides); s++) {
        const struct side *side = sides[s];
        if (!strings_merge(arena, &comparison->notes, &side->notes, err))
            return false;
        for (size_t i = 0; i < side->broken_count; i++) {
            const struct broken_suite *broken = &side->broken[i];
            bool on_both = is_broken_alike(sides[1 - s], broken);
            const char *where = on_both               ? "on both sides"
                                : side == &duel->head ? "at the head"
                                                      : "at the base";
            if (!(on_both && side == &duel->base) &&
                !strings_add(arena, &comparison->errors,
                             arena_format(arena, "suite '%s' failed %s: %s", broken->name, where,
                                          broken->reason),
                             err))
                return false;
        }
    }
    return true;
}

/* A threshold on a metric that the head no longer reports was not checked. */
static void doubt_lost_metrics(const struct duel *duel, struct comparison *comparison) {
    for (size_t i = 0; i < comparison->row_count; i++) {
        struct row *row = &comparison->rows[i];
        if (row->gates && row->verdict == VERDICT_REMOVED &&
            pairs_find(&duel->pairs, row->name)->head) {
            row->verdict = VERDICT_INCONCLUSIVE;
            row->note = "it has a threshold, but the head does not report it";
        }
    }
}

bool duel_report_rows(struct arena *arena, const struct duel *duel, const struct policy *policy,
                      struct comparison *comparison, struct error *err) {
    comparison->rows = NULL;
    comparison->row_count = 0;
    for (size_t i = 0; i < duel->pairs.count; i++)
        if (!pair_add_rows(arena, &duel->pairs.items[i], comparison, err))
            return false;
    gate_judge_rows(policy, comparison);
    doubt_lost_metrics(duel, comparison);
    comparison_sort(comparison);
    return true;
}

void duel_close(struct duel *duel) {
    guard_end_daemons(); /* or this commit's server would answer for the next */
    side_close(&duel->base);
    side_close(&duel->head);
}
