/* Tries a new wick.yml. The build stays in the cache, for the first comparison. */
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "engine/init/init.h"
#include "engine/pipeline/sides.h"

/* A rehearsal takes a part of this, and leaves out what it does not reach. */
static const double BUDGET_SECONDS = 60;

enum { MOST_FAILURES_SHOWN = 3 };

static bool run_once(struct experiment *experiment, struct side *side, struct error *err) {
    struct arena *arena = experiment->arena;
    struct build_request request;
    if (!plan_head(experiment->job, arena, NULL, &request, err) ||
        !side_build(arena, request, side, err))
        return false;
    experiment->schedule = (struct schedule){.config = request.config,
                                             .policy = &request.config->policy,
                                             .run_id = hash_random(),
                                             .seconds = BUDGET_SECONDS};
    return machine_probe(arena, &experiment->testbed, err) &&
           side_list(arena, side, &experiment->testbed, NULL, err) &&
           take_rehearse(experiment, (struct selection){0}, side, err);
}

static bool read_side(struct arena *arena, const struct side *side, struct init_result *result,
                      struct error *err) {
    bool ok = true;
    size_t failed = 0;
    for (size_t i = 0; ok && i < side->broken_count; i++)
        ok = strings_add(arena, &result->faults,
                         arena_format(arena, "mend the suite '%s', or take it out of wick.yml: %s",
                                      side->broken[i].name, side->broken[i].reason),
                         err);
    for (size_t i = 0; ok && i < side->benchmark_count; i++) {
        const struct benchmark *benchmark = &side->benchmarks[i];
        result->benchmark_count += !benchmark->failure;
        if (benchmark->failure && !benchmark->was_skipped && failed++ < MOST_FAILURES_SHOWN)
            ok = strings_add(arena, &result->faults,
                             arena_format(arena, "mend the benchmark '%s': %s", benchmark->name,
                                          benchmark->failure),
                             err);
    }
    return ok && (failed <= MOST_FAILURES_SHOWN ||
                  strings_add(arena, &result->faults,
                              arena_format(arena, "mend %zu more, which 'wick compare HEAD' lists",
                                           failed - MOST_FAILURES_SHOWN),
                              err));
}

bool init_try(struct job *job, struct init_result *result, struct error *err) {
    struct arena *arena = &job->arena;
    struct experiment experiment = {.job = job, .arena = arena};
    struct side *side = &experiment.sides[ROLE_HEAD];
    log_info("trying wick.yml");
    bool ok = run_once(&experiment, side, err)
                  ? read_side(arena, side, result, err)
                  : interrupt_check(err) &&
                        strings_add(arena, &result->faults,
                                    arena_format(arena, "mend this: %s", err->message), err);
    progress_end();
    experiment_close(&experiment);
    return ok;
}
