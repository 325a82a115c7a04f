/* Instruction counts in a trial: a metric, the cause of a regression, and a check on code
 * placement. */
#include "runner/measure/trial.h"

#include "core/base/log.h"
#include "core/base/text.h"
#include "runner/build/kit.h"
#include "runner/instructions/instructions.h"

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

enum placement trial_suspected_placement(const struct trial *trial) {
    bool is_varied = site_has_layouts(trial->of[ROLE_BASE]->site) &&
                     site_has_layouts(trial->of[ROLE_HEAD]->site);
    return is_varied ? PLACEMENT_VARIED : PLACEMENT_FIXED;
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
    /* A harness gives no counts, but an untouched one runs the same instructions. */
    if (trial->is_untouched || trial_does_same_work(trial))
        trial->placement = trial_suspected_placement(trial);
    return true;
}
