/* The real scheduler and gate, fed by a seeded model of a noisy machine in place of processes. */
#pragma once

#include "judge/gate.h"
#include "runner/measure/rows.h"
#include "runner/measure/scheduler.h"

#include <math.h>
#include <stdlib.h>

enum noise { NOISE_NORMAL, NOISE_HEAVY_TAILS, NOISE_DRIFT, NOISE_PROCESS_OFFSETS, NOISE_KINDS };

struct world {
    enum noise noise;
    double scale;      /* of the noise, as a fraction */
    double slowdown;   /* of every benchmark at the head */
    double slow_share; /* of the head's calls, which take three times as long */
    unsigned most_rounds;
    struct random random;
    double drift;
};

struct simulated_side {
    struct world *world;
    bool is_head;
};

static double process_luck(struct world *world) {
    double normal = random_normal(&world->random) * world->scale;
    switch (world->noise) {
    case NOISE_HEAVY_TAILS: /* Cauchy, which has no mean, cut off at a factor of 20 */
        return fmax(-3, fmin(3, world->scale * tan(M_PI * (random_uniform(&world->random) - 0.5))));
    case NOISE_DRIFT: /* the machine keeps slowing down, and now and then recovers at once */
        world->drift = random_below(&world->random, 50) ? world->drift + 2 * world->scale : 0;
        return world->drift + normal / 2;
    case NOISE_PROCESS_OFFSETS: /* one process in five is unlucky throughout */
        return normal + (random_below(&world->random, 5) ? 0 : 0.3);
    default:
        return normal;
    }
}

static bool simulate_process(struct site *site, struct subject *const *subjects, size_t count,
                             struct sampling sampling, struct arena *arena,
                             struct measurements *out, struct error *err) {
    (void)count;
    const struct simulated_side *side = site->state;
    struct world *world = side->world;
    struct measurement *time =
        measurements_add(arena, out, subjects[0]->name, METRIC_TIME, UNIT_NS);
    double level = 1e7 * exp(process_luck(world)) * (side->is_head ? 1 + world->slowdown : 1);
    subjects[0]->batch = 1;
    for (unsigned i = 0; time && i < sampling.samples; i++) {
        double sample = level * (1 + world->scale * random_uniform(&world->random));
        if (side->is_head && world->slow_share > 0 &&
            random_uniform(&world->random) < world->slow_share)
            sample *= 3;
        if (!measurement_add_sample(arena, time, sample, err))
            return false;
    }
    return time != NULL;
}

static const struct suite_kind simulated_kind = {.observe = simulate_process};

/* One whole comparison under the default policy. */
static struct comparison simulate(struct arena *arena, struct world *world,
                                  size_t benchmark_count) {
    struct suite suite = {.name = "s", .kind = &simulated_kind, .timeout = 1000};
    struct simulated_side models[] = {{world, false}, {world, true}};
    struct build build = {0};
    struct site sites[2];
    struct side sides[2];
    for (size_t s = 0; s < 2; s++) {
        sites[s] = (struct site){.suite = &suite, .build = &build, .state = &models[s]};
        sides[s] = (struct side){.benchmarks =
                                     arena_alloc(arena, benchmark_count, sizeof(struct benchmark)),
                                 .benchmark_count = benchmark_count};
        for (size_t i = 0; sides[s].benchmarks && i < benchmark_count; i++) {
            const char *name = arena_format(arena, "s/%zu", i);
            sides[s].benchmarks[i] =
                (struct benchmark){.name = name, .site = &sites[s], .subject = {name}};
        }
    }

    struct error err;
    struct policy policy;
    struct pairs pairs = {0};
    struct comparison comparison = {0};
    struct schedule schedule = {.policy = &policy,
                                .false_block_rate = FALSE_BLOCK_RATE,
                                .deadline = INFINITY,
                                .most_rounds = world->most_rounds,
                                .random = {random_next(&world->random)}};
    bool ok =
        policy_read(arena, NULL, &policy, &err) &&
        pairs_match(arena, &sides[0], &sides[1], &policy, (struct selection){0}, &pairs, &err) &&
        schedule_run(arena, &schedule, &pairs, &err);
    for (size_t i = 0; ok && i < pairs.count; i++)
        ok = pair_add_rows(arena, &pairs.items[i], &comparison, &err);
    if (!ok || !gate_judge(arena, &policy, &comparison, &err))
        abort();
    return comparison;
}
