/* Rust's #[bench]. It takes up to seconds for a benchmark and has no flag against that, so
 * runner/programs/libclock sets its number of calls. That also gives the benchmark's own time. */
#include "runner/suites/drivers/tool.h"

#include "core/base/text.h"
#include "runner/programs/libclock/clock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LISTED ": benchmark"

/* Cargo also starts each library's tests, which as a rule hold no benchmarks. */
static bool recognises(const struct site *site, const struct program *program) {
    (void)site;
    return program_flag(program, "bench") && !program_flag(program, "test") &&
           program_contains(program, "RUST_TEST_THREADS");
}

/* Appends the benchmarks that the arguments select, with `flag` if that is not NULL. */
static bool list_names(const struct errand *blank, const char *const *arguments, const char *flag,
                       struct strings *names, bool *is_listed, struct error *err) {
    struct errand errand = *blank;
    if (!strings_add_all(errand.arena, &errand.arguments, arguments, err) ||
        !strings_add_all(errand.arena, &errand.arguments, ARGUMENTS("--list", flag), err) ||
        !errands_run(&errand, 1, err))
        return false;
    *is_listed &= errand.has_succeeded;
    for (char *line; (line = text_next_line(&errand.output));) {
        if (!text_ends_with(line, LISTED))
            continue;
        line[strlen(line) - strlen(LISTED)] = '\0';
        if (!strings_add(errand.arena, names, line, err))
            return false;
    }
    return true;
}

/* It also lists the benchmarks that it would ignore. */
static bool list(const struct errand *blank, struct catalogue *catalogue, bool *is_listed,
                 struct error *err) {
    const struct program *program = &blank->target->program;
    bool ignores = !program_flag(program, "ignored") && !program_flag(program, "include-ignored");
    const char *const *users = program->argv.items + 1;
    struct strings all = {0}, names = {0}, ignored = {0};
    if (!list_names(blank, ARGUMENTS("--bench"), NULL, &all, is_listed, err))
        return false;
    if (!all.count) /* the user's arguments may be Criterion's, which it would refuse */
        return true;
    if (!list_names(blank, users, NULL, &names, is_listed, err) ||
        (ignores && !list_names(blank, users, "--ignored", &ignored, is_listed, err)))
        return false;
    for (size_t i = 0; i < names.count; i++)
        if (!strings_contain(&ignored, names.items[i]) &&
            !catalogue_add(catalogue, blank, names.items[i], names.items[i], err))
            return false;
    return true;
}

static double batches_of(const struct errand *errand) {
    return fmin(fmax(round((double)errand->calls / CLOCK_BATCH_CALLS), 1), CLOCK_MOST_BATCHES);
}

/* With one thread, it prints a benchmark's name before it runs that. */
static bool ask(struct errand *errand, struct error *err) {
    struct arena *arena = errand->arena;
    const char *const *flags = ARGUMENTS("--bench", "--exact", "--include-ignored",
                                         "--test-threads=1", errand->entries[0]->pattern);
    if (!strings_add_all(arena, &errand->arguments, flags, err))
        return false;
    return errand->reads_clock ||
           (errand_preload_clock(errand, CLOCK_BATCHES, batches_of(errand), err) &&
            (errand->wants_own_time ||
             strings_add(arena, &errand->environment, CLOCK_WALL "=1", err)));
}

/* Outside the layouts of scripts/link.sh, libtest gives the median of its samples, and that would
 * hide a rare slow call. */
static bool settle(struct errand *errand, struct error *err) {
    struct entry *entry = errand->entries[0];
    if (!errand->wants_own_time && strstr(errand->log, CLOCK_SAYS_WAITED)) {
        *errand = errand_like(errand);
        errand->reads_clock = entry->reads_clock = true;
        if (!ask(errand, err) || !errands_run(errand, 1, err))
            return false;
    }
    const struct measurement *time = errand_result(errand, entry, METRIC_TIME);
    double median = time ? time->samples[0] : 0, seconds = errand_hear_clock(errand);
    const char *wall = strstr(errand->log, CLOCK_SAYS_WALL);
    if (wall)
        seconds = strtod(wall + strlen(CLOCK_SAYS_WALL), NULL);
    double mean = 1e9 * seconds / (batches_of(errand) * CLOCK_BATCH_CALLS);
    if (mean > 0 && median > 0)
        errand_scale(errand, entry, mean / median);
    return true;
}

/* In the fewest calls, readings of the clock would be much of a quick benchmark's time. */
static bool calibrate(const struct errand *blank, struct error *err) {
    struct errand trial = errand_like(blank);
    trial.wants_own_time = true;
    if (!ask(&trial, err) || !errands_run(&trial, 1, err))
        return false;
    const struct measurement *time = errand_result(&trial, trial.entries[0], METRIC_TIME);
    trial.entries[0]->call_seconds = time ? 1e-9 * time->samples[0] : 0;
    return true;
}

const struct tool libtest_tool = {
    .formats = {IMPORT_CARGO_BENCH, IMPORT_CRITERION},
    .runs_singly = true,
    .recognises = recognises,
    .list = list,
    .calibrate = calibrate,
    .ask = ask,
    .settle = settle,
};
