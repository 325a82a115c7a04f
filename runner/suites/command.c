/* `command:` suites time any program whole, through runner/programs/launcher. */
#include "runner/suites/command.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/build/kit.h"
#include "runner/site_folders.h"
#include "runner/site_layouts.h"
#include "runner/survey/servers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

/* A short command is run several times in a row, each run a sample, to fill about this long. */
static const double BATCH_NS = 20e6;
static const double LARGEST_BATCH = 20;

enum { TIME, CPU_TIME, PEAK_RSS, METRIC_COUNT };

static const struct {
    const char *name;
    const char *unit;
} metrics[METRIC_COUNT] = {{METRIC_TIME, UNIT_NS}, {"cpu_time", UNIT_NS}, {"peak_rss", UNIT_BYTES}};

bool command_suite_check(const struct suite *suite, struct error *err) {
    const char *prepare = NULL;
    return setting_text(suite->settings, "prepare", &prepare, err);
}

bool command_suite_prepare(struct site *site, struct arena *arena, struct error *err) {
    const char *line = NULL;
    struct process_options options;
    const struct strays *strays = site->suite->strays;
    if ((strays && strays->are_forgotten && !site_forget_strays(site, err)) ||
        !setting_text(site->suite->settings, "prepare", &line, err))
        return false;
    if (!line)
        return true;
    servers_make_way(site);
    if (!site_prepare_steady(site, arena, line, &options, err))
        return false;
    options.measured = false;
    options.tally = NULL;
    options.output = OUTPUT_LOG;
    options.daemons = DAEMONS_END_WITH_WICK; /* the command may need a server */
    return (!site->prepare_tracer || site_wrap(arena, &options, site->prepare_tracer, err)) &&
           process_capture(arena, &options, "'prepare'", NULL, err);
}

bool command_suite_set_up(struct site *site, struct arena *arena, const char *line,
                          struct process_options *options, struct error *err) {
    return command_suite_prepare(site, arena, err) && site_prepare(site, arena, line, options, err);
}

/* Adds one line of the launcher's. A run that failed is judged with the log in `result`. */
static bool read_run(struct arena *arena, char *line, const char *program, bool is_alone,
                     struct process_result result, struct measurement *measurements,
                     struct error *err) {
    int status = (int)strtol(line, &line, 10);
    int failure = (int)strtol(line, &line, 10);
    if (failure)
        return fail(err, "cannot run '%s': %s", program, strerror(failure));
    result.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    result.exit_status = WEXITSTATUS(status);
    if (!process_check(&result, "the command", err))
        return false;
    enum { QUEUED = METRIC_COUNT, FIRST_CPU, SLEEPS, LATE, FIELD_COUNT };
    double values[FIELD_COUNT];
    for (size_t i = 0; i < FIELD_COUNT; i++)
        values[i] = strtod(line, &line);
    /* It may have queued behind its own threads and children, whose work the CPU time holds. So may
     * the launcher, while it waited for the command. */
    if (is_alone)
        values[TIME] -=
            fmax(0, fmin(values[QUEUED] + values[LATE], values[TIME] - values[CPU_TIME]));
    for (size_t i = 0; i < METRIC_COUNT; i++)
        if (!measurement_add_sample(arena, &measurements[i], values[i], err))
            return false;
    return true;
}

/* Adds a sample for each run to each of the METRIC_COUNT measurements. */
static bool launch(struct site *site, struct arena *arena, unsigned runs,
                   struct measurement *measurements, struct error *err) {
    struct process_options options;
    const char *count = arena_format(arena, "%u", runs);
    const char *launcher = path_join(arena, site->build->kit, "programs/launcher");
    if (!count || !launcher)
        return fail_memory(err);
    if (!command_suite_set_up(site, arena, site->suite->command, &options, err))
        return false;
    const char *program = options.argv[0];
    if (!site_wrap(arena, &options, (const char *[]){launcher, count, NULL}, err))
        return false;
    options.request = "";
    options.output = OUTPUT_DISCARD;

    /* Whoever else had its one CPU was a neighbour, unless `prepare` has left a server. */
    bool is_alone = options.cpu >= 0 && !setting_get(site->suite->settings, "prepare");
    size_t expected = measurements[TIME].sample_count + runs;
    struct process_result result;
    bool ok = process_run(&options, &result, err) && process_check(&result, "the command", err);
    char *cursor = result.reply.data;
    for (char *line; ok && cursor && (line = text_next_line(&cursor));)
        ok = read_run(arena, line, program, is_alone, result, measurements, err);
    process_result_release(&result);
    return ok && (measurements[TIME].sample_count == expected ||
                  fail(err, "the launcher did not report every run of the command"));
}

/* The first run at a site fills the caches, and is no sample. Its time is the site's state. Go
 * keeps each layout that it has linked, and may have one side's from an earlier comparison. */
static bool run_cold(struct site *site, struct arena *arena, struct error *err) {
    struct measurement cold[METRIC_COUNT] = {0};
    unsigned layout = site->layout;
    bool ok = true;
    for (unsigned i = 0; ok && i < (site_links_go(site) ? GO_LAYOUTS : 1); i++) {
        site->layout = layout + i;
        ok = launch(site, arena, 1, cold, err);
    }
    site->layout = layout;
    if (!ok)
        return false;
    site->state = arena_copy(site->arena, cold[TIME].samples, 1, sizeof(double));
    return site->state || fail_memory(err);
}

static bool observe(struct site *site, struct subject *const *subjects, size_t count,
                    struct arena *arena, struct measurements *out, struct error *err) {
    (void)count;
    struct subject *subject = subjects[0];
    if (!site->state && !site->tracer && !run_cold(site, arena, err))
        return false;
    double cold = site->state ? *(const double *)site->state : 0;
    if (site->tracer || setting_get(site->suite->settings, "prepare"))
        subject->batch = 1;
    else if (!subject->batch)
        subject->batch = (uint64_t)fmin(ceil(BATCH_NS / cold), LARGEST_BATCH);

    size_t first = out->count;
    for (size_t i = 0; i < METRIC_COUNT; i++)
        if (!measurements_add(arena, out, subject->name, metrics[i].name, metrics[i].unit))
            return fail_memory(err);
    out->items[first + TIME].cold = cold;
    return launch(site, arena, (unsigned)subject->batch, &out->items[first], err);
}

static bool list(struct site *site, struct arena *arena, struct strings *names, struct error *err) {
    (void)site;
    return strings_add(arena, names, "command", err);
}

const struct suite_kind command_suite = {
    .key = "command",
    .options = (const char *const[]){"prepare", NULL},
    .default_processes = 15,
    .check = command_suite_check,
    .list = list,
    .observe = observe,
};
