/* Google Benchmark. It reports CPU time too, which is the benchmark's own unless it has waited. */
#include "runner/suites/drivers/tool.h"

#include "core/base/text.h"

#include <math.h>
#include <string.h>

#define RESULTS "results.json"

/* Waits that add less than this to a run are taken for the kernel's. */
static const double NEGLIGIBLE_SHARE = 0.01;

static bool recognises(const struct site *site, const struct program *program) {
    bool writes_json = program_flag(program, "benchmark_out") ||
                       program_variable(site, program, "BENCHMARK_OUT") ||
                       text_equal(program_flag(program, "benchmark_format"), "json") ||
                       text_equal(program_variable(site, program, "BENCHMARK_FORMAT"), "json");
    /* The first is there when the library is shared, and the second when it is not. */
    return writes_json && (program_contains(program, "RunSpecifiedBenchmarks") ||
                           program_contains(program, "benchmark_list_tests"));
}

/* Ours follow the user's flags, and the last one wins. */
static bool set_flags(struct errand *errand, const char *const *flags, struct error *err) {
    static const char *const plain[] = {"--benchmark_format=console", "--benchmark_repetitions=1",
                                        "--benchmark_out_format=json", NULL};
    struct arena *arena = errand->arena;
    struct strings *arguments = &errand->arguments;
    errand->reading.output = RESULTS;
    return errand_scratch(errand, err) &&
           strings_add_all(arena, arguments, errand->target->program.argv.items + 1, err) &&
           strings_add_all(arena, arguments, plain, err) &&
           strings_add(arena, arguments,
                       arena_format(arena, "--benchmark_out=%s/" RESULTS, errand->scratch), err) &&
           strings_add_all(arena, arguments, flags, err);
}

static bool run(const struct errand *blank, const char *const *flags, struct errand *errand,
                struct error *err) {
    *errand = *blank;
    return set_flags(errand, flags, err) && errands_run(errand, 1, err);
}

static const char *pattern_of(const struct errand *errand, const char *name, const char *selector) {
    (void)name;
    return harness_expression(errand->arena, &(struct strings){&selector, 1}, "/");
}

static bool list(const struct errand *blank, struct catalogue *catalogue, bool *is_listed,
                 struct error *err) {
    struct errand help, none, all;
    if (!run(blank, (const char *[]){"--help", NULL}, &help, err) ||
        !run(blank, (const char *[]){"--benchmark_list_tests", "--benchmark_filter=^$", NULL},
             &none, err))
        return false;
    struct target *target = blank->target;
    target->is_recent = strstr(help.output, "<integer>x"); /* 1.8 takes a number of iterations */
    target->start_seconds = none.usage.wall - none.usage.neighbours;
    *is_listed = none.has_succeeded && strstr(none.log, "Failed to match any benchmarks");
    if (!*is_listed)
        return true;

    /* What the program prints by itself cannot be told from a name, so each is called once. */
    bool is_talkative = *none.output;
    const char *once = target->is_recent ? "--benchmark_min_time=1x" : "--benchmark_min_time=1e-9";
    if (!run(blank, (const char *[]){is_talkative ? once : "--benchmark_list_tests", NULL}, &all,
             err))
        return false;
    *is_listed = all.has_succeeded;
    if (is_talkative)
        return catalogue_add_results(catalogue, &all, pattern_of, err);
    for (char *name; (name = text_next_line(&all.output));) {
        const char *pattern = pattern_of(&all, name, name);
        if (*name && !catalogue_add(catalogue, &all, text_trim(name), pattern, err))
            return false;
    }
    return true;
}

/* It goes by its first thread's CPU time. Where that is little, it ends only after five times as
 * long on the wall clock, which it may overshoot tenfold. That matters in a long-lived round. */
static double choose_seconds(const struct errand *errand) {
    static const double LEAST_SHARE = 1.0 / 15;
    double seconds = errand->seconds;
    for (size_t i = 0; i < errand->count; i++) {
        const struct entry *entry = errand->entries[i];
        double share = fmax(1 - entry->idle_share, LEAST_SHARE);
        seconds = fmin(seconds, fmax(share * errand->seconds, entry->seconds));
    }
    return seconds;
}

static bool ask(struct errand *errand, struct error *err) {
    struct arena *arena = errand->arena;
    const struct target *target = errand->target;
    const char *length = program_flag(&target->program, "benchmark_min_time");
    /* A number of iterations that the user has chosen may be all that the benchmark can take. */
    if (!length || !target->is_recent || !text_ends_with(length, "x"))
        length =
            target->is_recent && errand->calls
                ? arena_format(arena, "%llux", (unsigned long long)errand->calls)
                : arena_format(arena, "%g%s", choose_seconds(errand), target->is_recent ? "s" : "");
    const char *flags[] = {errand_filter(errand, "--benchmark_filter="),
                           length ? arena_format(arena, "--benchmark_min_time=%s", length) : NULL,
                           NULL};
    return ((flags[0] && flags[1]) || fail_memory(err)) && set_flags(errand, flags, err);
}

static bool has_mark(const struct entry *entry, const char *mark) {
    return strstr(entry->reported, mark);
}

/* Counters may come from the wall clock, as rates do when the benchmark asks for that. */
static bool needs_wall_clock(const struct errand *errand) {
    for (size_t i = 0; i < errand->results.count; i++) {
        const char *metric = errand->results.items[i].metric;
        if (!text_equal(metric, METRIC_TIME) && !text_equal(metric, METRIC_CPU_TIME) &&
            !text_equal(metric, METRIC_THROUGHPUT) && !text_equal(metric, "items_per_second"))
            return true;
    }
    for (size_t i = 0; i < errand->count; i++)
        if (has_mark(errand->entries[i], "/real_time") ||
            has_mark(errand->entries[i], "/manual_time") ||
            has_mark(errand->entries[i], "/threads:"))
            return true;
    return false;
}

/* The time off the CPU is divided between waits and neighbours as it was in the whole process. */
static bool settle(struct errand *errand, struct error *err) {
    (void)err;
    const struct usage *usage = &errand->usage;
    bool has_waited = usage->elsewhere > NEGLIGIBLE_SHARE * errand->seconds;
    double own_share = has_waited ? usage->elsewhere / (usage->elsewhere + usage->neighbours) : 0;
    for (size_t i = 0; i < errand->count; i++) {
        struct entry *entry = errand->entries[i];
        struct measurement *time = errand_result(errand, entry, METRIC_TIME);
        const struct measurement *cpu = errand_result(errand, entry, METRIC_CPU_TIME);
        if (!time || !cpu || time->sample_count != cpu->sample_count ||
            has_mark(entry, "/manual_time"))
            continue;
        for (size_t k = 0; k < time->sample_count; k++)
            time->samples[k] -= (1 - own_share) * fmax(0, time->samples[k] - cpu->samples[k]);
        if (!has_mark(entry, "/real_time") && time->samples[0] > 0)
            entry->idle_share = 1 - cpu->samples[0] / time->samples[0];
    }
    errand->ownership = needs_wall_clock(errand) ? TIME_IS_SHARED
                        : has_waited             ? TIME_WAS_AWAITED
                                                 : TIME_IS_OWN;
    return true;
}

const struct tool google_benchmark_tool = {
    .formats = {IMPORT_GOOGLE_BENCHMARK},
    .can_pause = true,
    .recognises = recognises,
    .list = list,
    .ask = ask,
    .settle = settle,
};
