/* fill_store DB COMMITS BENCHMARKS [SHAS]: a long history with known change points.
 *
 * Three machines of different speeds take turns, and each commit has a ratio to a reference that
 * is renewed every 1,000 commits. Every 250th commit is tagged. Benchmark b takes a 10% step, up
 * and down in turn, at each commit c > 0 for which (c + 37 b) % 500 is 0. The commits are made up,
 * unless a file lists their SHAs, one a line. */
#include "../normal.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "store/store.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SAMPLES = 10, STEP_EVERY = 500, REFERENCE_EVERY = 1000, TAG_EVERY = 250 };

struct plan {
    struct store *store;
    struct strings shas;
    size_t commits;
    size_t benchmarks;
    struct random random;
};

static double true_time(size_t commit, size_t benchmark) {
    return 1000.0 * (double)(1 + benchmark) *
           ((commit + 37 * benchmark) / STEP_EVERY % 2 ? 1.1 : 1);
}

static bool add_measurement(struct plan *plan, struct arena *arena, size_t benchmark, size_t commit,
                            size_t reference, struct run *run, struct error *err) {
    char name[64];
    snprintf(name, sizeof name, "suite%zu/benchmark%03zu", benchmark % 5, benchmark);
    struct measurement *added =
        measurements_add(arena, &run->measurements, name, METRIC_TIME, UNIT_NS);
    if (!added)
        return fail_memory(err);
    double time = true_time(commit, benchmark);
    if (run->reference)
        added->reference_ratio =
            time / true_time(reference, benchmark) * exp(0.005 * random_normal(&plan->random));
    time *= (1 + 0.2 * (double)(commit % 3)) * exp(0.05 * random_normal(&plan->random));
    for (int i = 0; i < SAMPLES; i++)
        if (!measurement_add_sample(
                arena, added, round(time * (1 + 0.03 * fabs(random_normal(&plan->random)))), err))
            return false;
    return true;
}

static bool add_run(struct plan *plan, struct arena *arena, size_t commit, struct error *err) {
    static const char *const MACHINES[] = {"Fast CPU", "Middling CPU", "Slow CPU"};
    size_t reference = commit > 0 ? (commit - 1) / REFERENCE_EVERY * REFERENCE_EVERY : 0;
    int64_t date = 1600000000 + 3600 * (int64_t)commit;
    struct run run = {
        .id = hash_bytes(&commit, sizeof commit),
        .commit = {.sha = plan->shas.items[commit],
                   .subject = arena_format(arena, "Change number %zu", commit),
                   .date = date},
        .measured_at = date + 600,
        .source = SOURCE_RUN,
        .testbed = {.cpu = MACHINES[commit % 3], .cores = 4},
        .reference = commit > 0 ? plan->shas.items[reference] : NULL,
    };
    bool ok =
        commit == 0 || strings_add(arena, &run.commit.parents, plan->shas.items[commit - 1], err);
    if (ok && commit % TAG_EVERY == 0)
        ok = strings_add(arena, &run.commit.tags, arena_format(arena, "v1.%zu", commit / TAG_EVERY),
                         err);
    for (size_t i = 0; ok && i < plan->benchmarks; i++)
        ok = add_measurement(plan, arena, i, commit, reference, &run, err);
    return ok && store_add_run(plan->store, &run, NULL, err);
}

static bool add_runs(struct plan *plan, struct error *err) {
    bool ok = true;
    for (size_t commit = 0; ok && commit < plan->commits; commit++) {
        struct arena arena = {0};
        ok = add_run(plan, &arena, commit, err);
        arena_release(&arena);
    }
    return ok;
}

/* Reads the file, if there is one, and makes up as many more as are needed. */
static bool list_shas(struct plan *plan, struct arena *arena, const char *path, struct error *err) {
    struct buffer text = {0};
    bool ok = !path || file_read(path, 1 << 30, &text, err);
    char *cursor = buffer_finish(&text, arena);
    for (char *line; ok && cursor && (line = text_next_line(&cursor));)
        ok = strings_add(arena, &plan->shas, line, err);
    for (size_t i = plan->shas.count; ok && i < plan->commits; i++)
        ok = strings_add(arena, &plan->shas,
                         arena_format(arena, "%s%08zx", hash_bytes(&i, sizeof i).hex, i), err);
    return ok;
}

int main(int argc, char **argv) {
    if (argc != 4 && argc != 5) {
        fputs("usage: fill_store DB COMMITS BENCHMARKS [SHAS]\n", stderr);
        return 2;
    }
    struct arena arena = {0};
    struct error err;
    struct plan plan = {.commits = strtoul(argv[2], NULL, 10),
                        .benchmarks = strtoul(argv[3], NULL, 10)};
    bool ok = list_shas(&plan, &arena, argv[4], &err) && store_open(argv[1], &plan.store, &err) &&
              store_begin(plan.store, &err) && store_end(plan.store, add_runs(&plan, &err), &err);
    if (!ok)
        fprintf(stderr, "fill_store: %s\n", err.message);
    store_close(plan.store);
    arena_release(&arena);
    return ok ? 0 : 2;
}
