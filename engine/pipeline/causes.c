#include "engine/pipeline/causes.h"

#include "core/base/log.h"
#include "core/base/string_lists.h"
#include "core/base/text.h"
#include "runner/measure/witness.h"

/* Profiling takes a second or so each, and one cause usually explains many regressions. */
enum { MOST_PROFILED = 10, CAUSES_SHOWN = 3 };

static bool wants_causes(const struct row *row, bool explain_all) {
    bool is_count = text_equal(row->metric, METRIC_INSTRUCTIONS);
    if (explain_all)
        return is_count;
    return row_blocks(row) && (is_count || text_equal(row->metric, METRIC_TIME));
}

static bool count_routinely(struct arena *arena, struct duel *duel, const struct policy *policy,
                            bool explain_all, struct error *err) {
    for (size_t i = 0; i < duel->pairs.count; i++) {
        struct pair *pair = &duel->pairs.items[i];
        bool is_due =
            pair_is_comparable(pair) &&
            (explain_all || instructions_are_routine(duel->head.config, policy, pair->head));
        if (is_due && !witness_count(arena, pair, explain_all, err))
            return false;
    }
    return true;
}

static bool profile_worst(struct arena *arena, struct duel *duel,
                          const struct comparison *comparison, struct error *err) {
    size_t profiled = 0;
    for (size_t i = 0; i < comparison->row_count && profiled < MOST_PROFILED; i++) {
        struct pair *pair = pairs_find(&duel->pairs, comparison->rows[i].name);
        if (!wants_causes(&comparison->rows[i], false) || pair->was_explained)
            continue;
        profiled++;
        if (!witness_count(arena, pair, true, err))
            return false;
    }
    return true;
}

/* A threshold on instructions that cannot be checked must not pass in silence. */
static bool report_missing_counts(struct arena *arena, const struct pair *pair,
                                  const struct policy *policy, bool explain_all,
                                  struct comparison *comparison, struct error *err) {
    struct limit limit = policy_limit(policy, pair->name, METRIC_INSTRUCTIONS);
    if (!(limit.gates || explain_all) ||
        measurements_find(&pair->head->exact, pair->head->name, METRIC_INSTRUCTIONS))
        return strings_add_once(arena, &comparison->notes, pair->count_note, err);
    struct row row = {.name = pair->name,
                      .metric = METRIC_INSTRUCTIONS,
                      .unit = UNIT_COUNT,
                      .verdict = VERDICT_INCONCLUSIVE,
                      .threshold = limit.threshold,
                      .gates = limit.gates,
                      .note = pair->count_note};
    return comparison_add_row(arena, comparison, row, err);
}

/* A benchmark's causes go on its worst row alone. */
static void attach_causes(struct duel *duel, bool explain_all, struct comparison *comparison) {
    for (size_t i = 0; i < comparison->row_count; i++) {
        struct row *row = &comparison->rows[i];
        struct pair *pair = pairs_find(&duel->pairs, row->name);
        if (!wants_causes(row, explain_all) || !pair->was_explained)
            continue;
        pair->was_explained = false;
        if (!explain_all && text_equal(row->metric, METRIC_TIME) && witness_saw_same_work(pair)) {
            if (!row->note)
                row->note =
                    "it runs no more instructions: look at memory access, branches or waiting";
            continue;
        }
        if (explain_all)
            row->note = pair->count_note;
        row->causes = pair->causes;
        row->cause_count =
            explain_all || pair->cause_count < CAUSES_SHOWN ? pair->cause_count : CAUSES_SHOWN;
        row->flame_graph = pair->flame_graph;
    }
}

bool report_with_causes(struct arena *arena, struct duel *duel, const struct policy *policy,
                        const struct compare_request *request, struct comparison *comparison,
                        struct error *err) {
    bool profiles = !request->skip_causes && duel->head.config->counting != COUNT_NEVER;
    bool ok = count_routinely(arena, duel, policy, request->explain_all, err) &&
              duel_report_rows(arena, duel, policy, comparison, err) &&
              (!profiles || (profile_worst(arena, duel, comparison, err) &&
                             duel_report_rows(arena, duel, policy, comparison, err)));
    progress_end();
    if (ok)
        attach_causes(duel, request->explain_all, comparison);
    for (size_t i = 0; ok && i < duel->pairs.count; i++)
        if (duel->pairs.items[i].count_note)
            ok = report_missing_counts(arena, &duel->pairs.items[i], policy, request->explain_all,
                                       comparison, err);
    return ok;
}
