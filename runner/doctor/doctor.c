#include "runner/doctor/doctor.h"

#include "core/base/clock.h"
#include "runner/instructions/instructions.h"
#include "runner/measure/side.h"
#include "runner/measure/trial.h"
#include "runner/suites/worker.h"

#include <math.h>
#include <unistd.h>

enum { ROUNDS = 40, TIMEOUT_SECONDS = 60 };
/* The more benchmarks a suite has, the more evidence each needs. This is a middling suite. */
enum { ASSUMED_BENCHMARKS = 50 };

static bool summarise(struct arena *arena, const struct policy *policy, const struct trial *trial,
                      struct checkup *checkup, struct error *err) {
    const struct benchmark *base = trial->of[ROLE_BASE], *head = trial->of[ROLE_HEAD];
    if (!trial_is_paired(trial, ROLE_BASE))
        return fail(err, "the trial of '%s' failed: %s", trial->name,
                    head->failure ? head->failure : base->failure);
    struct pairing pairing = {.base = benchmark_find(base, METRIC_TIME)->rounds,
                              .head = benchmark_find(head, METRIC_TIME)->rounds,
                              .limit = policy_limit(policy, trial->name, METRIC_TIME, true),
                              .block_rate = FALSE_BLOCK_RATE / ASSUMED_BENCHMARKS};
    struct finding finding = judge_rounds(&pairing);
    /* Under a limit that everything exceeds, the interval is the one that a block rests on. The
     * noise can put it a width lower than it should be, so this much is caught even then. */
    pairing.limit.ceiling = -1;
    struct estimate strict = judge_rounds(&pairing).estimate;
    double detectable = policy->threshold + strict.high - strict.low;

    struct checkup_workload *workload =
        ARENA_APPEND(arena, checkup->workloads, checkup->workload_count);
    if (!workload)
        return fail_memory(err);
    *workload = (struct checkup_workload){head->subject.name, finding.verdict, finding.estimate,
                                          finding.rounds, detectable};
    checkup->detectable = fmax(checkup->detectable, detectable);
    return true;
}

static bool run_trial(struct arena *arena, const struct policy *policy, const char *command,
                      struct checkup *checkup, struct error *err) {
    struct suite suite = {
        .name = "doctor", .kind = &worker_suite, .command = command, .timeout = TIMEOUT_SECONDS};
    struct config config = {
        .variants = &(struct variant){0}, .variant_count = 1, .suites = &suite, .suite_count = 1};
    struct build build = {.directory = "/", .project = "/"};
    struct side sides[ROLE_COUNT] = {0};
    for (enum role role = ROLE_BASE; role <= ROLE_HEAD; role++) {
        struct side *side = &sides[role];
        *side = (struct side){
            .config = &config, .builds = &build, .build_count = 1, .random = random_fresh()};
        if (!side_list(arena, side, &checkup->testbed, NULL, err))
            return false;
        if (side->broken_count)
            return fail(err, "cannot start the trial: %s", side->broken[0].reason);
    }
    struct trials trials;
    struct schedule schedule = {.config = &config,
                                .policy = policy,
                                .run_id = hash_random(),
                                .ratio_to = ROLE_BASE,
                                .precision = -1,
                                .ratio_rounds = ROUNDS,
                                .ratio_seconds = TIMEOUT_SECONDS,
                                .seconds = TIMEOUT_SECONDS};
    bool ok = trials_match(arena, sides, policy, (struct selection){0}, &trials, err) &&
              schedule_run(arena, &schedule, &trials, err);
    for (size_t i = 0; ok && i < trials.count; i++)
        ok = summarise(arena, policy, &trials.items[i], checkup, err);
    return ok;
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
