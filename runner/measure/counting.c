/* Instruction counts in a trial: a metric, the cause of a regression, and a check on code
 * placement. */
#include "runner/measure/trial.h"

#include "core/base/log.h"
#include "core/base/text.h"
#include "core/stats/summary.h"
#include "runner/build/kit.h"
#include "runner/instructions/instructions.h"
#include "runner/site_layouts.h"

#include <math.h>

/* Counts closer than this are the same work. */
static const double SAME_WORK = 0.002;

bool instructions_are_routine(const struct config *config, const struct policy *policy,
                              const struct benchmark *benchmark) {
    if (config->counting == COUNT_ALWAYS ||
        policy_limit(policy, benchmark->name, METRIC_INSTRUCTIONS, true).gates)
        return true;
    return config->counting == COUNT_AS_NEEDED && benchmark->site->build->layout_count &&
           benchmark->site->suite->kind->inspect && instructions_counter() == COUNTER_PERF_EVENT;
}

bool trial_count(struct arena *arena, struct trial *trial, bool explain, unsigned least_calls,
                 struct error *err) {
    if (explain ? trial->was_explained : trial->was_counted)
        return true;
    trial->was_counted = true;
    trial->was_explained = explain;
    progress_update(0, 0, "counting the instructions of %s", trial->name);

    struct benchmark *head = trial->of[ROLE_HEAD];
    struct benchmark *base = trial_is_paired(trial, ROLE_BASE) ? trial->of[ROLE_BASE] : NULL;
    struct instruction_request request = {.base = base ? base->site : NULL,
                                          .head = head->site,
                                          .base_name = base ? base->subject.name : NULL,
                                          .head_name = head->subject.name,
                                          .title = trial->name,
                                          .least_calls = least_calls,
                                          .explain = explain};
    struct instruction_counts counts;
    if (!instructions_compare(arena, &request, &counts, err))
        return false;
    trial->count_note = counts.unavailable ? counts.unavailable : counts.unexplained;
    trial->causes = counts.causes;
    trial->cause_count = counts.cause_count;
    trial->flame_graph = counts.flame_graph;
    /* One side's count alone tells the judge which of them could not be counted. */
    return (!base || counts.base == 0 ||
            benchmark_add_exact(arena, base, METRIC_INSTRUCTIONS, UNIT_COUNT, counts.base, err)) &&
           (counts.head == 0 ||
            benchmark_add_exact(arena, head, METRIC_INSTRUCTIONS, UNIT_COUNT, counts.head, err));
}

bool trial_does_same_work(const struct trial *trial) {
    const struct measurement *base = benchmark_find(trial->of[ROLE_BASE], METRIC_INSTRUCTIONS);
    const struct measurement *head = benchmark_find(trial->of[ROLE_HEAD], METRIC_INSTRUCTIONS);
    return base && head && relative_change(base->samples[0], head->samples[0]) <= SAME_WORK;
}

static bool has_same_heap(const struct trial *trial) {
    const struct measurements *facts = &trial->of[ROLE_HEAD]->exact;
    for (const struct measurement *head = facts->items; head < facts->items + facts->count;
         head++) {
        const struct measurement *base = benchmark_find(trial->of[ROLE_BASE], head->metric);
        if (!text_equal(head->metric, METRIC_INSTRUCTIONS) &&
            !(base && base->samples[0] == head->samples[0]))
            return false;
    }
    return true;
}

static double growth(const struct trial *trial, const char *metric) {
    const struct measurement *base = benchmark_find(trial->of[ROLE_BASE], metric);
    const struct measurement *head = benchmark_find(trial->of[ROLE_HEAD], metric);
    if (!base || !head || !base->rounds.count || !head->rounds.count)
        return NAN;
    return stats_mean(head->rounds.averages, head->rounds.count) -
           stats_mean(base->rounds.averages, base->rounds.count);
}

/* Placement costs CPU time. Only commands report theirs. */
static bool waits_longer(const struct trial *trial) {
    return growth(trial, "cpu_time") < growth(trial, METRIC_TIME) / 2;
}

enum placement trial_suspected_placement(const struct trial *trial) {
    const struct site *base = trial->of[ROLE_BASE]->site, *head = trial->of[ROLE_HEAD]->site;
    if (site_has_layouts(base) && site_has_layouts(head))
        return PLACEMENT_VARIED;
    if (!site_has_moved(base, head))
        return PLACEMENT_FIXED;
    if (trial->is_untouched)
        return PLACEMENT_ALONE;
    return has_same_heap(trial) && !waits_longer(trial) && site_differs_only_opaquely(base, head)
               ? PLACEMENT_OPAQUE
               : PLACEMENT_FIXED;
}

bool trial_check_placement(struct arena *arena, struct trial *trial, struct error *err) {
    trial->placement_was_checked = true;
    struct site *sites[] = {trial->of[ROLE_BASE]->site, trial->of[ROLE_HEAD]->site};
    for (size_t i = 0; i < COUNT_OF(sites); i++)
        if (!sites[i]->code_map.hex[0] &&
            !code_map_of(sites[i]->build->directory, &sites[i]->code_map, err))
            return false;
    if (text_equal(sites[0]->code_map.hex, sites[1]->code_map.hex))
        return true;
    if (!trial_count(arena, trial, false, 0, err))
        return false;
    /* A harness gives no counts, but an untouched one runs the same instructions. Counts that
     * differ all the same may be noise, or a path that the tracer did not meet. */
    enum placement suspected = trial_suspected_placement(trial);
    bool is_counted = benchmark_find(trial->of[ROLE_HEAD], METRIC_INSTRUCTIONS);
    if (trial_does_same_work(trial) || (trial->is_untouched && !is_counted))
        trial->placement = suspected;
    else if (trial->is_untouched)
        trial->placement = suspected == PLACEMENT_ALONE ? PLACEMENT_FIXED : suspected;
    return true;
}
