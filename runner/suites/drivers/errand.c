/* One process of a driven harness, started through runner/programs/launcher for its usage. */
#include "runner/suites/drivers/tool.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/programs/libclock/clock.h"
#include "runner/site_layouts.h"
#include "runner/suites/command.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

/* A benchmark that is dear to set up is timed for this share of that, within reason. */
static const double TIMED_SHARE = 0.2;
static const double LONGEST_SECONDS = 0.25;
/* A tool sets a benchmark up anew for each number of calls that it tries. */
static const double MOST_SET_UPS = 4;

bool errand_set_reading(struct errand *errand, struct error *err) {
    if (!harness_read_options(errand->site->suite, &errand->reading, err))
        return false;
    errand->reading.output = NULL;
    errand->reading.import.format = errand->target->tool->formats[0];
    errand->reading.import.source = "the harness's output";
    return true;
}

struct errand errand_like(const struct errand *errand) {
    return (struct errand){.site = errand->site,
                           .target = errand->target,
                           .arena = errand->arena,
                           .entries = errand->entries,
                           .count = errand->count,
                           .seconds = errand->seconds,
                           .calls = errand->calls,
                           .earlier_calls = errand->earlier_calls,
                           .reading = errand->reading};
}

bool errand_scratch(struct errand *errand, struct error *err) {
    return directory_create_temporary(errand->arena, &errand->scratch, err);
}

const char *errand_filter(const struct errand *errand, const char *prefix) {
    struct buffer filter = {0};
    for (size_t i = 0; i < errand->count; i++)
        buffer_format(&filter, "%s%s", i ? "|" : prefix, errand->entries[i]->pattern);
    return buffer_finish(&filter, errand->arena);
}

struct measurement *errand_result(const struct errand *errand, const struct entry *entry,
                                  const char *metric) {
    struct measurement *result = measurements_find(&errand->results, entry->reported, metric);
    return result && result->sample_count ? result : NULL;
}

static double life_of(const struct errand *errand) {
    return (errand->usage.wall - errand->usage.neighbours) / (double)errand->count;
}

/* Untimed work between calls looks like set-up, but a longer run would only multiply it. A run of
 * next to no calls tells them apart. */
static bool check_set_up(const struct errand *errand, double *set_up, struct error *err) {
    struct errand brief = errand_like(errand);
    brief.calls = FEW_CALLS;
    brief.seconds = 1e-6;
    if (!errand->target->tool->ask(&brief, err) || !errands_run(&brief, 1, err))
        return false;
    *set_up = fmin(*set_up, MOST_SET_UPS * life_of(&brief));
    return true;
}

bool errand_learn(const struct errand *errand, struct entry *entry, struct error *err) {
    const struct measurement *time = errand_result(errand, entry, METRIC_TIME);
    double call = time && time->samples[0] > 0 ? fmax(1e-9 * time->samples[0], 1e-10) : 0;
    if (call > 0)
        entry->call_seconds = entry->call_seconds > 0 ? (3 * entry->call_seconds + call) / 4 : call;
    if (entry->seconds > 0)
        return true;
    /* Tools spend up to as long again on finding a number of calls. */
    double set_up = life_of(errand) - 2 * errand->seconds;
    bool is_in_doubt = errand->target->tool->can_pause && errand->count == 1 && call > 0 &&
                       TIMED_SHARE * set_up > 2 * fmax(call, SHORTEST_SECONDS);
    if (is_in_doubt && !check_set_up(errand, &set_up, err))
        return false;
    entry->seconds = fmin(fmax(TIMED_SHARE * set_up, SHORTEST_SECONDS), LONGEST_SECONDS);
    return true;
}

static void scale(struct measurement *result, double factor) {
    for (size_t i = 0; result && i < result->sample_count; i++)
        result->samples[i] *= factor;
}

void errand_scale(const struct errand *errand, const struct entry *entry, double factor) {
    scale(errand_result(errand, entry, METRIC_TIME), factor);
    scale(errand_result(errand, entry, METRIC_THROUGHPUT), 1 / factor);
}

void errand_deduct_evenly(const struct errand *errand) {
    for (size_t i = 0; errand->usage.neighbours > 0 && i < errand->count; i++)
        errand_scale(errand, errand->entries[i], 1 - errand->usage.neighbours / errand->usage.wall);
}

bool errand_preload_clock(struct errand *errand, const char *variable, double value,
                          struct error *err) {
    struct arena *arena = errand->arena;
    const struct site *site = errand->site;
    const char *others = program_variable(site, &errand->target->program, "LD_PRELOAD");
    /* To the library, a tracer's stops look like waits. */
    return strings_add(arena, &errand->environment,
                       arena_format(arena, "LD_PRELOAD=%s/programs/libclock %s", site->build->kit,
                                    others ? others : ""),
                       err) &&
           strings_add(
               arena, &errand->environment,
               arena_format(arena, "%s=%.0f%s", variable, value, site->tracer ? CLOCK_LENIENT : ""),
               err);
}

double errand_hear_clock(struct errand *errand) {
    const char *own = strstr(errand->log, CLOCK_SAYS_OWN);
    bool is_foreign = strstr(errand->log, CLOCK_SAYS_FOREIGN);
    errand->was_given_up = strstr(errand->log, CLOCK_SAYS_WAITED);
    errand->ownership = errand->was_given_up ? TIME_WAS_AWAITED
                        : own && !is_foreign ? TIME_IS_OWN
                                             : TIME_IS_SHARED;
    if (!own && !is_foreign && !errand->failure && !errand->was_given_up) {
        errand_deduct_evenly(errand);
        /* The library has had no effect, as on a static program. */
        for (size_t i = 0; i < errand->count; i++)
            errand->entries[i]->waits = MOST_WAITS;
    }
    return own ? strtod(own + strlen(CLOCK_SAYS_OWN), NULL) : 0;
}

static const char *program_path(const struct errand *errand) {
    const struct program *program = &errand->target->program;
    const char *path = path_join(errand->arena, program->directory, program->argv.items[0]);
    unsigned layouts =
        program->layout_count ? program->layout_count : errand->site->build->layout_count;
    if (!path || !layouts || (!program->layout_count && site_keeps_programs(errand->site)))
        return path;
    const char *moved =
        arena_format(errand->arena, "%s.wick-%u", path, errand->site->layout % layouts);
    return !moved || file_exists(moved) ? moved : path;
}

static bool prepare(struct errand *errand, struct process_options *options, struct error *err) {
    struct site *site = errand->site;
    struct arena *arena = errand->arena;
    const struct program *program = &errand->target->program;
    struct strings argv = {0}, environment = {0};
    /* The site's options, of which the last word stands for the program. */
    if (!command_suite_set_up(site, arena, "true", options, err) ||
        !strings_add_all(arena, &environment, options->environment, err) ||
        !strings_add_all(arena, &environment, program->environment.items, err) ||
        !strings_add_all(arena, &environment, errand->environment.items, err))
        return false;
    if (!site->tracer &&
        (!strings_add(arena, &argv, path_join(arena, site->build->kit, "programs/launcher"), err) ||
         !strings_add(arena, &argv, "1", err)))
        return false;
    for (const char *const *word = options->argv; *word; word++)
        if (!strings_add(arena, &argv, word[1] ? *word : program_path(errand), err))
            return false;
    if (!strings_add_all(arena, &argv, errand->arguments.items, err))
        return false;
    options->argv = argv.items;
    options->environment = environment.items;
    options->directory = program->directory;
    options->request = site->tracer ? NULL : "";
    site->tally.watches_threads = false; /* the driver finds that out by itself */
    options->output_limit = IMPORT_SIZE_LIMIT;
    return true;
}

/* Puts the program's own ending in place of the launcher's. */
static void read_usage(struct errand *errand, struct process_result *result) {
    enum { STATUS, ERRNO, WALL, CPU, PEAK_RSS, QUEUED, FIRST_CPU, SLEEPS, LATE, FIELD_COUNT };
    double fields[FIELD_COUNT];
    char *cursor = result->reply.data;
    if (!cursor || !process_succeeded(result))
        return;
    for (size_t i = 0; i < FIELD_COUNT; i++)
        fields[i] = strtod(cursor, &cursor);
    int status = (int)fields[STATUS];
    result->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    result->exit_status = WEXITSTATUS(status);
    if (fields[ERRNO] > 0)
        buffer_format(&result->log, "it cannot be run: %s", strerror((int)fields[ERRNO]));

    double wall = fmax(fields[WALL] - fields[LATE], 1);
    double threads = fmax(0, fields[CPU] - fields[FIRST_CPU]);
    /* Ending counts as a sleep. With no other, what is missing was taken by the hypervisor. */
    double asleep = fields[SLEEPS] > 1 ? wall - fields[QUEUED] - fields[FIRST_CPU] : 0;
    /* It may have queued behind its own threads, or a server that `prepare` has left. */
    double neighbours = setting_get(errand->site->suite->settings, "prepare")
                            ? 0
                            : fmin(fields[QUEUED] - threads, wall - fields[CPU]);
    errand->usage = (struct usage){.wall = 1e-9 * wall,
                                   .cpu = 1e-9 * fields[CPU],
                                   .other_threads = 1e-9 * threads,
                                   .sleeps = fields[SLEEPS],
                                   .neighbours = 1e-9 * fmax(0, neighbours),
                                   .elsewhere = 1e-9 * fmax(threads, asleep)};
}

static bool conclude(struct errand *errand, struct process_result *result, struct error *err) {
    struct arena *arena = errand->arena;
    read_usage(errand, result);
    errand->awaited_pages = result->awaited_pages;
    errand->has_succeeded = process_succeeded(result);
    errand->output = arena_text(arena, buffer_text(&result->output));
    errand->log = arena_text(arena, buffer_text(&result->log));
    const char *file = errand->reading.output;
    const char *path = file ? path_join(arena, errand->scratch, file) : NULL;
    if (!errand->output || !errand->log || (file && !path))
        return fail_memory(err);
    struct error reason;
    if (!harness_read(arena, &errand->reading, path, result, &errand->run, &reason)) {
        /* Any other way to list the benchmarks would cost another timeout. */
        if (result->timed_out && !errand->count)
            return fail(err, "%s", reason.message);
        return arena_keep_text(arena, reason.message, &errand->failure, err);
    }
    errand->results = errand->run.import.runs->run.measurements;
    return true;
}

bool errands_run(struct errand *errands, size_t count, struct error *err) {
    struct process_options options[LARGEST_RING] = {0};
    struct process_result results[LARGEST_RING] = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = prepare(&errands[i], &options[i], err);
    ok = ok && process_run_ring(options, results, count, err);
    for (size_t i = 0; i < count; i++) {
        struct error later;
        ok = ok && conclude(&errands[i], &results[i], err);
        process_result_release(&results[i]);
        if (errands[i].scratch)
            ok &= path_remove(errands[i].scratch, ok ? err : &later);
    }
    return ok;
}
