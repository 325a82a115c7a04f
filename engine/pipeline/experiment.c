#include "engine/pipeline/experiment.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "runner/measure/blind_spots.h"
#include "runner/measure/cpus.h"
#include "runner/measure/side.h"
#include "runner/site_folders.h"
#include "runner/survey/servers.h"

/* The interval of a reference ratio is narrowed to this, which leaves the ratio itself several
 * times closer. That may take a third of the budget. */
static const double REFERENCE_PRECISION = 0.02;
enum { MOST_REFERENCE_ROUNDS = 120, REFERENCE_PART_OF_BUDGET = 3 };

bool experiment_build(struct experiment *experiment, enum role role,
                      const struct build_request *older, const struct build_request *head,
                      struct strings *notes, struct error *err) {
    struct side *side = &experiment->sides[role];
    if (side_build(experiment->arena, *older, side, err))
        return true;
    side_close(side);
    if (interrupt_signal() || !head->config->overlay.count ||
        text_equal(older->config->digest.hex, head->config->digest.hex))
        return false;

    struct build_request second = *older;
    struct error ignored;
    second.config = head->config;
    return plan_overlay(experiment->arena, &second, older->config, older->overlay_from, err) &&
           side_build(experiment->arena, second, side, &ignored) &&
           strings_add(
               experiment->arena, notes,
               "the base was built with the head's wick.yml, as its own failed with the overlay",
               err);
}

static bool build_reference(struct experiment *experiment, const char *sha,
                            const struct build_request *head, struct error *err) {
    struct build_request request;
    struct strings notes = {0};
    if (plan_base(experiment->job, experiment->arena, sha, head, &request, &notes, err) &&
        plan_overlay(experiment->arena, &request, head->config, head->overlay_from, err) &&
        experiment_build(experiment, ROLE_REFERENCE, &request, head, &notes, err))
        return true;
    side_close(&experiment->sides[ROLE_REFERENCE]);
    experiment->sides[ROLE_REFERENCE] = (struct side){0};
    return false;
}

bool experiment_track(struct experiment *experiment, const struct tracking *tracking,
                      const struct build_request *head, const char *base_sha, struct error *err) {
    struct schedule *schedule = &experiment->schedule;
    schedule->wants_candles = true;
    for (size_t i = 0; i < tracking->references.count && !experiment->reference; i++) {
        const char *sha = tracking->references.items[i];
        if (text_equal(sha, head->sha))
            break;
        bool is_base = text_equal(sha, base_sha);
        if (is_base || build_reference(experiment, sha, head, err)) {
            experiment->reference = sha;
            schedule->ratio_to = is_base ? ROLE_BASE : ROLE_REFERENCE;
            schedule->precision = REFERENCE_PRECISION;
            schedule->ratio_rounds = MOST_REFERENCE_ROUNDS;
            schedule->ratio_seconds = schedule->seconds / REFERENCE_PART_OF_BUDGET;
        } else if (!interrupt_signal()) {
            log_warning("%s is measured without its reference %s: %s", sha_shorten(head->sha).text,
                        sha_shorten(sha).text, err->message);
        }
    }
    return interrupt_check(err);
}

const char *experiment_older_filter(const struct experiment *experiment, const char *filter) {
    return experiment->schedule.policy->alias_count ? NULL : filter;
}

bool experiment_match(struct experiment *experiment, struct selection selection,
                      struct error *err) {
    struct arena *arena = experiment->arena;
    struct side *reference = &experiment->sides[ROLE_REFERENCE];
    const char *filter = experiment_older_filter(experiment, selection.filter);
    return (!reference->config || side_list(arena, reference, &experiment->testbed, filter, err)) &&
           trials_match(arena, experiment->sides, experiment->schedule.policy, selection,
                        &experiment->trials, err);
}

static bool check_blind_spots(struct experiment *experiment, double started, struct error *err) {
    struct arena *arena = experiment->arena;
    const struct schedule *schedule = &experiment->schedule;
    const struct trials *trials = &experiment->trials;
    double deadline = started + schedule->seconds + schedule_grace(schedule);
    bool has_replaced = false;
    bool ok = (schedule->stopped_early ||
               (trials_seek_late_costs(arena, schedule, trials, clock_seconds() - started,
                                       &has_replaced, err) &&
                trials_unpin_phases(arena, schedule, trials, deadline, &has_replaced, err) &&
                trials_run_in_sequence(arena, schedule, trials, deadline, &has_replaced, err))) &&
              trials_check_crowding(schedule, trials, err) &&
              experiment_find_rewrites(experiment, err) &&
              experiment_find_stale_output(experiment, err);
    experiment->head_is_altered |= has_replaced;
    return ok;
}

bool experiment_measure(struct experiment *experiment, struct error *err) {
    struct schedule *schedule = &experiment->schedule;
    double started = clock_seconds();
    bool ok = schedule_run(experiment->arena, schedule, &experiment->trials, err) &&
              (!experiment->is_gate || check_blind_spots(experiment, started, err));
    for (size_t i = 0; ok && i < experiment->trials.count; i++) {
        struct trial *trial = &experiment->trials.items[i];
        const struct benchmark *head = trial->of[ROLE_HEAD];
        bool is_wanted = trial_is_paired(trial, ROLE_BASE) ||
                         (schedule->wants_candles && head && !head->failure);
        if (is_wanted && instructions_are_routine(schedule->config, schedule->policy, head))
            ok = trial_count(experiment->arena, trial, false, 0, err);
    }
    progress_end();
    return ok;
}

/* Each benchmark of the base whose suite the head skips. */
static bool record_skips(struct experiment *experiment, struct run *run, struct error *err) {
    for (size_t i = 0; i < experiment->trials.count; i++) {
        const struct trial *trial = &experiment->trials.items[i];
        if (trial->of[ROLE_HEAD])
            continue;
        const struct broken_suite *suite =
            side_find_skipped(&experiment->sides[ROLE_HEAD], trial->of[ROLE_BASE]);
        if (!suite)
            continue;
        struct benchmark skipped = {
            .name = trial->name, .failure = suite->reason, .was_skipped = true};
        if (!benchmark_report(experiment->arena, &skipped, 0, &run->measurements, err))
            return false;
    }
    return true;
}

/* Where the sides ran the same code on the same data, there is nothing to hide. */
static bool record_unfairness(struct experiment *experiment, struct run *head, struct error *err) {
    for (size_t i = 0; i < head->measurements.count; i++) {
        struct measurement *result = &head->measurements.items[i];
        const struct trial *trial = trials_find(&experiment->trials, result->name);
        if (!trial || !trial->unfairness || trial->is_untouched)
            continue;
        experiment->head_is_altered = true;
        result->input = arena_format(experiment->arena, INPUT_UNFAIR "%s", trial->unfairness);
        if (!result->input)
            return fail_memory(err);
    }
    return true;
}

bool experiment_record(struct experiment *experiment, enum role role, struct run *run,
                       struct error *err) {
    const struct side *side = &experiment->sides[role];
    bool has_ratios = role == ROLE_HEAD && experiment->reference;
    run->testbed = experiment->testbed;
    run->reference = has_ratios ? experiment->reference : NULL;
    run->measurements = (struct measurements){0};
    bool ok = side_describe_toolchain(experiment->arena, side, &run->testbed, err) &&
              (role != ROLE_HEAD || record_skips(experiment, run, err)) &&
              trials_record(experiment->arena, &experiment->trials, side, role,
                            has_ratios ? experiment->schedule.ratio_to : ROLE_HEAD, run, err);
    for (size_t i = 0; i < run->measurements.count; i++)
        policy_direct(experiment->schedule.policy, &run->measurements.items[i]);
    return ok &&
           (role != ROLE_HEAD || !experiment->is_gate || record_unfairness(experiment, run, err));
}

void experiment_close(struct experiment *experiment) {
    servers_end(); /* or this commit's server would answer for the next */
    cpus_release();
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        const struct config *config = experiment->sides[role].config;
        for (size_t i = 0; config && i < config->suite_count; i++)
            strays_close(config->suites[i].strays);
        side_close(&experiment->sides[role]);
    }
    for (size_t i = 0; i < experiment->take_count; i++)
        side_close(experiment->takes[i]);
}
