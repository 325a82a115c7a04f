/* Go's compiled tests. Those that hold runner/build/scripts/go-clock.go can tell their own time.
 * For the others, and for a benchmark that waits, it is estimated from the wall clock's. */
#include "runner/suites/drivers/tool.h"

#include "core/base/text.h"
#include "runner/suites/drivers/go_siblings.h"
#include "runner/suites/drivers/go_trace.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What the clock says on stderr, for each benchmark. */
#define SAYS_OWN "wick: timed by its own time"
#define SAYS_METRICS "wick: it has metrics of its own" /* which may come from the wall clock */
#define SAYS_WAITED "wick: it has waited"

/* Every run starts with a collection that is not timed, so a short one may see none of its own. It
 * lasts for some cycles, unless the one that it may miss would add less than that share to it. */
static const double CYCLES = 4;
static const double NEGLIGIBLE_SHARE = 0.02;
static const double DEFAULT_SECONDS = 1; /* Go's own */
/* The scheduler's trace comes every 10 ms. */
static const double TRACED_SECONDS = 0.04;
/* More than the runtime's own threads keep busy, unless they collect. */
static const double SPREAD_CPUS = 1.05;
/* Several times as long as the runtime takes to start. */
static const double LEAST_SECONDS = 0.016;
/* A run is repeated if this much of it may have been a neighbour's, unnoticed. */
static const double STRAY_SHARE = 0.05;

enum { MOST_STARTING_SLEEPS = 20 };

static bool recognises(const struct site *site, const struct program *program) {
    (void)site;
    return program_flag(program, "test.bench") && program_contains(program, "test.benchtime");
}

/* With these, names end in a number that must stay, however many CPUs a round has. */
static bool sets_cpus(const struct errand *errand) {
    const struct program *program = &errand->target->program;
    return program_flag(program, "test.cpu") ||
           program_variable(errand->site, program, "GOMAXPROCS");
}

/* Ours take the place of the user's, and go first, since Go stops at a word that is no flag. */
static bool set_flags(struct errand *errand, const char *const *flags, struct error *err) {
    struct strings *arguments = &errand->arguments;
    errand->reading.import.cpu_count = errand->site->cpu >= 0 || sets_cpus(errand) ? 1 : 0;
    if (!strings_add(errand->arena, arguments, "-test.count=1", err) ||
        !strings_add_all(errand->arena, arguments, flags, err))
        return false;
    size_t ours = arguments->count;
    for (const char *const *word = errand->target->program.argv.items + 1; *word; word++) {
        bool is_replaced = false;
        for (size_t i = 0; i < ours; i++) {
            const char *flag = arguments->items[i] + 1;
            const char *name = arena_slice(errand->arena, flag, strcspn(flag, "="));
            if (!name)
                return fail_memory(err);
            is_replaced |= argument_is_flag(*word, name);
        }
        bool is_switch =
            argument_is_flag(*word, "test.v") || argument_is_flag(*word, "test.benchmem");
        if (is_replaced)
            word += !is_switch && !strchr(*word, '=') && word[1];
        else if (!strings_add(errand->arena, arguments, *word, err))
            return false;
    }
    return true;
}

static bool run(const struct errand *blank, const char *const *flags, struct errand *errand,
                struct error *err) {
    *errand = *blank;
    return strings_add(errand->arena, &errand->environment, GO_LISTS, err) &&
           set_flags(errand, flags, err) && errands_run(errand, 1, err);
}

/* `selector` starts the name, after its package, but may stop short of a number at its end. */
static const char *pattern_of(const struct errand *errand, const char *name, const char *selector) {
    const char *dotted = arena_format(errand->arena, ".%s", selector);
    if (!dotted)
        return NULL;
    const char *own = strstr(name, dotted) ? strstr(name, dotted) + 1 : name;
    const char *dash = strrchr(own, '-');
    bool is_numbered = sets_cpus(errand) && dash && !dash[1 + strspn(dash + 1, "0123456789")];
    struct buffer pattern = {0};
    buffer_add_char(&pattern, '^');
    harness_add_literal(&pattern, own, is_numbered ? (size_t)(dash - own) : strlen(own), "$/^");
    buffer_format(&pattern, is_numbered ? "(%s)?$" : "%s$", is_numbered ? dash : "");
    return buffer_finish(&pattern, errand->arena);
}

/* Sub-benchmarks show only when they run, so each is called once, and the line's tests run too. */
static bool list(const struct errand *blank, struct catalogue *catalogue, bool *is_listed,
                 struct error *err) {
    struct errand all, none;
    /* Only -v shows what was skipped, but it hides why a benchmark failed. */
    if (!run(blank, (const char *[]){"-test.benchtime=1x", "-test.v=true", NULL}, &all, err) ||
        (!all.has_succeeded &&
         !run(blank, (const char *[]){"-test.benchtime=1x", "-test.v=false", NULL}, &all, err)) ||
        !run(blank, (const char *[]){"-test.run=^$", "-test.bench=^$", NULL}, &none, err))
        return false;
    blank->target->start_seconds = none.usage.wall - none.usage.neighbours;
    blank->target->exits_badly = !none.has_succeeded;
    bool is_blamed = false;
    for (size_t i = 0; i < all.results.count; i++)
        is_blamed |= all.results.items[i].failure && !all.results.items[i].was_skipped;
    *is_listed = all.has_succeeded ? !all.failure || !strstr(all.output, "ns/op") : is_blamed;
    size_t first = catalogue->count;
    return catalogue_add_results(catalogue, &all, pattern_of, err) &&
           (catalogue->count == first ||
            go_siblings_find(&all, catalogue->entries + first, catalogue->count - first, err));
}

/* A number of iterations that the user has chosen may be all that the benchmark can take. */
static uint64_t users_calls(const struct errand *errand) {
    const char *length = program_flag(&errand->target->program, "test.benchtime");
    return length && text_ends_with(length, "x") ? strtoull(length, NULL, 10) : 0;
}

static bool ask_for(struct errand *errand, const char *more, struct error *err) {
    struct arena *arena = errand->arena;
    if (users_calls(errand))
        errand->calls = users_calls(errand);
    const char *flags[] = {
        errand_filter(errand, "-test.bench="),
        errand->calls
            ? arena_format(arena, "-test.benchtime=%llux", (unsigned long long)errand->calls)
            : arena_format(arena, "-test.benchtime=%.0fus", ceil(errand->seconds * 1e6)),
        "-test.run=^$",
        "-test.v=false",
        more,
        NULL};
    return ((flags[0] && flags[1]) || fail_memory(err)) && set_flags(errand, flags, err) &&
           (users_calls(errand) || go_siblings_shorten(errand, err));
}

/* With several CPUs, the runtime's threads always wait for each other. */
static bool ask(struct errand *errand, struct error *err) {
    bool uses_clock = errand->wants_own_time && errand->site->cpu >= 0 && !errand->site->tracer;
    return ask_for(errand, NULL, err) &&
           (!uses_clock ||
            strings_add(errand->arena, &errand->environment, "WICK_GO_CLOCK=1", err));
}

static bool calibrate(const struct errand *blank, struct error *err) {
    struct errand trial = *blank;
    trial.seconds = TRACED_SECONDS;
    const char *others = program_variable(blank->site, &blank->target->program, "GODEBUG");
    const char *debug = arena_format(trial.arena, "GODEBUG=%s," GO_TRACES, others ? others : "");
    struct go_trace trace;
    if (!strings_add(trial.arena, &trial.environment, debug, err) ||
        !ask_for(&trial, "-test.benchmem", err) || !errands_run(&trial, 1, err) ||
        !go_trace_read(trial.arena, trial.log, &trace, err))
        return false;
    bool has_more;
    if (!go_siblings_add_all(&trial, &has_more, err))
        return false;
    if (has_more)
        return calibrate(blank, err);
    /* So few lists of goroutines can miss a brief phase. */
    bool has_spread = trial.usage.cpu > SPREAD_CPUS * trial.usage.wall;
    errand_deduct_evenly(&trial);
    for (size_t i = 0; i < trial.count; i++) {
        struct entry *entry = trial.entries[i];
        const struct measurement *bytes = errand_result(&trial, entry, METRIC_ALLOCATED_BYTES);
        if (entry->seconds > 0)
            continue;
        if (!errand_learn(&trial, entry, err))
            return false;
        entry->seconds = fmax(entry->seconds, LEAST_SECONDS);
        entry->is_parallel = trace.is_parallel;
        entry->has_threads = trace.has_overlap || has_spread;
        entry->earlier_calls = go_siblings_count_calls(&trial, entry);
        if (!bytes || bytes->samples[0] <= 0)
            continue;
        double cycle = trace.heap_goal / bytes->samples[0] * entry->call_seconds;
        double enough = trace.collection_seconds / NEGLIGIBLE_SHARE;
        if (enough > cycle / 2)
            entry->seconds =
                fmax(entry->seconds, fmin(fmin(CYCLES * cycle, enough), DEFAULT_SECONDS));
    }
    return true;
}

/* Linux keeps only the first thread's waits for a CPU. On one CPU, Go seldom leaves that thread. */
static bool has_strayed(const struct usage *usage) {
    return usage->other_threads > usage->cpu / 4;
}

/* A neighbour comes in slices of some milliseconds, which either fell in the timed loop or did not.
 * A process with next to no calls shows how much of its own time goes outside the loop. */
static bool deduct_exactly(const struct errand *errand, double timed, struct error *err) {
    const struct usage *usage = &errand->usage;
    struct errand idle = errand_like(errand);
    idle.calls = FEW_CALLS;
    if (!ask(&idle, err) || !errands_run(&idle, 1, err))
        return false;
    /* The runtime sleeps as it starts, and for long when its other threads queue. */
    bool has_slept =
        usage->sleeps > fmin(idle.usage.sleeps, MOST_STARTING_SLEEPS) || has_strayed(usage);
    double life = has_slept ? usage->wall - usage->neighbours : usage->cpu;
    double own = (life - idle.usage.cpu) / (1 - FEW_CALLS / (double)errand->calls);
    if (own > 0)
        errand_scale(errand, errand->entries[0],
                     fmin(fmax(own, timed - usage->neighbours), timed) / timed);
    else
        errand_deduct_evenly(errand);
    return true;
}

static bool estimate(struct errand *errand, struct error *err) {
    const struct usage *usage = &errand->usage;
    if ((has_strayed(usage) && errand->site->cpu < 0) || errand->failure || errand->run.bad_exit)
        return true;
    errand->was_given_up = errand->wants_own_time && has_strayed(usage) &&
                           usage->wall - usage->neighbours - usage->cpu > STRAY_SHARE * usage->cpu;
    if (errand->was_given_up)
        return true;
    const struct measurement *time = errand_result(errand, errand->entries[0], METRIC_TIME);
    double timed = time ? 1e-9 * time->samples[0] * (double)errand->calls : 0;
    bool is_mostly_timed = usage->wall - usage->neighbours < 3 * fmin(errand->seconds, timed);
    if (errand->count == 1 && errand->calls > 2 * (uint64_t)FEW_CALLS && !users_calls(errand) &&
        is_mostly_timed && usage->neighbours > NEGLIGIBLE_SHARE * timed)
        return deduct_exactly(errand, timed, err);
    errand_deduct_evenly(errand);
    return true;
}

static bool settle(struct errand *errand, struct error *err) {
    if (strstr(errand->log, SAYS_WAITED)) {
        errand->ownership = TIME_WAS_AWAITED;
        errand->was_given_up = true;
        return true;
    }
    if (strstr(errand->log, SAYS_METRICS))
        return true;
    if (!strstr(errand->log, SAYS_OWN))
        return estimate(errand, err);
    errand->ownership = TIME_IS_OWN;
    return true;
}

const struct tool go_tool = {
    .formats = {IMPORT_GO},
    .tells_parallel = true,
    .can_pause = true,
    .recognises = recognises,
    .list = list,
    .calibrate = calibrate,
    .ask = ask,
    .settle = settle,
};
