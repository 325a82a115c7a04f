#include "runner/measure/sampler.h"

#include "core/base/log.h"
#include "runner/instructions/instructions.h"
#include "runner/measure/witness.h"

/* More than there are code layouts, and few enough that starting them costs little. */
enum { DEFAULT_PROCESSES = 10 };

struct sampler {
    struct arena *arena;
    const struct config *config;
    struct benchmark **benchmarks;
    size_t count;
    size_t done;
    size_t total;
};

static unsigned planned_processes(const struct config *config, const struct benchmark *benchmark) {
    unsigned preferred = benchmark->site->suite->kind->default_processes;
    unsigned processes = config->processes ? config->processes
                         : preferred       ? preferred
                                           : DEFAULT_PROCESSES;
    return processes < config->samples ? processes : config->samples;
}

/* How many samples to ask of the process of this pass; 0 when none is needed. */
static unsigned samples_due(const struct config *config, const struct benchmark *benchmark,
                            unsigned pass) {
    unsigned processes = planned_processes(config, benchmark);
    if (benchmark->failure)
        return 0;
    if (benchmark->site->suite->kind->default_processes)
        return pass < processes;
    size_t taken = benchmark->sampled.count ? benchmark->sampled.items[0].sample_count : 0;
    if (taken >= config->samples)
        return 0;
    unsigned passes_left = pass < processes ? processes - pass : 1;
    unsigned share = (config->samples - (unsigned)taken + passes_left - 1) / passes_left;
    return benchmark_affordable_samples(benchmark, share);
}

/* Each pass starts one process for every benchmark, so a slow spell of the machine is shared among
 * them all rather than charged to one. */
static bool run_pass(struct sampler *sampler, unsigned pass, bool *worked, struct error *err) {
    struct arena scratch = {0};
    bool ok = true;
    for (size_t next = 0; ok && next < sampler->count;) {
        const struct benchmark *first = sampler->benchmarks[next];
        struct benchmark **group = NULL;
        size_t size = 0;
        struct sampling sampling = {.warmup = benchmark_warmup(first),
                                    .samples = samples_due(sampler->config, first, pass)};
        do {
            struct benchmark *benchmark = sampler->benchmarks[next++];
            struct benchmark **slot = NULL;
            if (samples_due(sampler->config, benchmark, pass))
                ok = ok && ((slot = ARENA_APPEND(&scratch, group, size)) || fail_memory(err));
            if (slot)
                *slot = benchmark;
        } while (first->site->suite->kind->measures_together && next < sampler->count &&
                 sampler->benchmarks[next]->site == first->site);

        first->site->layout = pass;
        if (size)
            progress_update(sampler->done, sampler->total, "measuring %s", first->name);
        ok = ok && benchmarks_observe(sampler->arena, &scratch, group, size, sampling, err);
        sampler->done += size;
        *worked = *worked || size;
        arena_release(&scratch);
    }
    return ok;
}

static bool count_instructions(struct sampler *sampler, struct benchmark *benchmark,
                               struct error *err) {
    if (benchmark->failure ||
        !instructions_are_routine(sampler->config, &sampler->config->policy, benchmark))
        return true;
    progress_update(0, 0, "counting the instructions of %s", benchmark->name);
    double count;
    const char *unavailable = NULL;
    return instructions_count(sampler->arena, benchmark->site, benchmark->subject.name, 0, &count,
                              &unavailable, err) &&
           (unavailable || benchmark_add_exact(sampler->arena, benchmark, METRIC_INSTRUCTIONS,
                                               UNIT_COUNT, count, err));
}

static bool select_benchmarks(struct sampler *sampler, struct side *side, const char *filter,
                              struct error *err) {
    for (size_t i = 0; i < side->benchmark_count; i++) {
        if (!benchmark_matches(filter, side->benchmarks[i].name))
            continue;
        struct benchmark **slot = ARENA_APPEND(sampler->arena, sampler->benchmarks, sampler->count);
        if (!slot)
            return fail_memory(err);
        *slot = &side->benchmarks[i];
        sampler->total += 1 + planned_processes(sampler->config, *slot);
    }
    return true;
}

bool sample_side(struct arena *arena, struct side *side, const char *filter,
                 struct measurements *out, struct error *err) {
    struct sampler sampler = {.arena = arena, .config = side->config};
    bool ok = select_benchmarks(&sampler, side, filter, err);
    for (size_t i = 0; ok && i < sampler.count; i++) {
        progress_update(sampler.done++, sampler.total, "checking %s", sampler.benchmarks[i]->name);
        ok = benchmark_inspect(arena, sampler.benchmarks[i], err);
    }
    bool worked = true;
    for (unsigned pass = 0; ok && worked; pass++) {
        worked = false;
        ok = run_pass(&sampler, pass, &worked, err);
    }
    for (size_t i = 0; ok && i < sampler.count; i++)
        ok = count_instructions(&sampler, sampler.benchmarks[i], err) &&
             benchmark_report(arena, sampler.benchmarks[i], out, err);
    for (size_t i = 0; ok && i < side->broken_count; i++) {
        struct benchmark broken = {.name = side->broken[i].name, .failure = side->broken[i].reason};
        ok = benchmark_report(arena, &broken, out, err);
    }
    progress_end();
    return ok;
}
