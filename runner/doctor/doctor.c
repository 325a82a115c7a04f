#include "runner/doctor/doctor.h"

#include "core/base/clock.h"
#include "runner/instructions/instructions.h"
#include "runner/measure/machine.h"
#include "runner/measure/scheduler.h"
#include "runner/suites/worker.h"

#include <math.h>
#include <unistd.h>

enum { ROUNDS = 40, TIMEOUT_SECONDS = 60 };
/* The more benchmarks a suite has, the more evidence each needs. This is a middling suite. */
enum { ASSUMED_BENCHMARKS = 50 };

/* A slowdown is blocked once the whole interval clears the threshold. The noise can put the
 * interval a width lower than it should be, so this much is caught even then. */
static double smallest_detectable(const struct round_series *series) {
    struct boundary block = {.error_rate = FALSE_BLOCK_RATE / ASSUMED_BENCHMARKS};
    double low = sequential_lower_bound(&block, series->changes, series->rounds);
    return series->limit.threshold + series->estimate.high - low;
}

static bool summarise(struct arena *arena, const struct pairs *pairs, struct checkup *checkup,
                      struct error *err) {
    for (size_t i = 0; i < pairs->count; i++) {
        const struct pair *pair = &pairs->items[i];
        const struct round_series *time = pair_series(pair, METRIC_TIME);
        const char *failure = pair->head->failure ? pair->head->failure : pair->base->failure;
        if (failure || !time)
            return fail(err, "the trial of '%s' failed: %s", pair->name,
                        failure ? failure : "no rounds");
        struct checkup_workload *workload =
            ARENA_APPEND(arena, checkup->workloads, checkup->workload_count);
        if (!workload)
            return fail_memory(err);
        *workload =
            (struct checkup_workload){pair->head->subject.name, time->verdict, time->estimate,
                                      (unsigned)time->rounds, smallest_detectable(time)};
        checkup->detectable = fmax(checkup->detectable, workload->detectable);
    }
    return true;
}

static bool run_trial(struct arena *arena, const struct policy *policy, const char *command,
                      struct checkup *checkup, struct error *err) {
    struct suite suite = {
        .name = "doctor", .kind = &worker_suite, .command = command, .timeout = TIMEOUT_SECONDS};
    struct config config = {
        .variants = &(struct variant){0}, .variant_count = 1, .suites = &suite, .suite_count = 1};
    struct side base = {.config = &config,
                        .builds = &(struct build){.directory = "/"},
                        .build_count = 1,
                        .random = random_fresh()};
    struct side head = base;
    head.random = random_fresh();
    struct pairs pairs;
    struct schedule schedule = {.policy = policy,
                                .false_block_rate = FALSE_BLOCK_RATE,
                                .deadline = clock_seconds() + TIMEOUT_SECONDS,
                                .least_rounds = ROUNDS,
                                .only_precision = true,
                                .random = random_fresh()};
    return side_list(arena, &base, &checkup->testbed, NULL, err) &&
           side_list(arena, &head, &checkup->testbed, NULL, err) &&
           (base.broken_count + head.broken_count == 0 ||
            fail(err, "cannot start the trial: %s",
                 (base.broken_count ? &base : &head)->broken[0].reason)) &&
           pairs_match(arena, &base, &head, policy, (struct selection){0}, &pairs, err) &&
           schedule_run(arena, &schedule, &pairs, err) && summarise(arena, &pairs, checkup, err);
}

bool doctor_examine(struct arena *arena, const struct policy *policy, const char *worker_flag,
                    struct checkup *checkup, struct error *err) {
    static const char *const counters[] = {[COUNTER_NONE] = NULL,
                                           [COUNTER_PERF_EVENT] = "perf_event",
                                           [COUNTER_CALLGRIND] = "callgrind"};
    *checkup = (struct checkup){.counter = counters[instructions_counter()],
                                .threshold = policy->threshold};
    const char *command = arena_format(arena, "/proc/%ld/exe %s", (long)getpid(), worker_flag);
    if (!command)
        return fail_memory(err);
    double started = clock_seconds();
    struct cpu_ticks before = machine_ticks();
    if (!machine_probe(arena, &checkup->testbed, err) ||
        !run_trial(arena, &(struct policy){.threshold = policy->threshold}, command, checkup, err))
        return false;
    struct cpu_ticks after = machine_ticks();
    if (after.total > before.total && after.stolen > before.stolen)
        checkup->steal =
            (double)(after.stolen - before.stolen) / (double)(after.total - before.total);
    checkup->seconds = clock_seconds() - started;
    return true;
}
