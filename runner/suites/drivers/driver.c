/* The rounds of a driven harness. Sides whose tool can tell their own time from the wall clock's
 * share a CPU, so that both meet the same machine. Others follow each other. */
#include "runner/suites/drivers/tool.h"

#include "core/base/log.h"
#include "core/base/text.h"

#include <math.h>
#include <string.h>

/* Beyond this, regular expression engines begin to refuse a filter. */
enum { LONGEST_FILTER = 8000 };
/* A program that is not in memory, as that of a kept build may be, is read in over a few runs.
 * Those waits are not the benchmark's, unless they go on for this many. */
enum { MOST_TRIES = 12 };
/* Of the time that a benchmark is timed for. */
static const double PARALLEL_SHARE = 0.1, THREADED_SHARE = 0.02;

/* What one site does in a round. */
struct part {
    struct site *site;
    struct subject *const *subjects;
    struct measurements *out;
    struct errand *errands;
    size_t errand_count;
};

static bool list(struct site *site, struct arena *arena, struct strings *names, struct error *err) {
    const struct catalogue *catalogue = site->state;
    for (size_t i = 0; i < catalogue->count; i++)
        if (!strings_add(arena, names, arena_text(arena, catalogue->entries[i].name), err))
            return false;
    return true;
}

/* One errand for each program, or more where a filter would grow too long. */
static bool assign(struct arena *arena, struct part *part, struct entry *entry, struct error *err) {
    struct errand *errand = NULL;
    for (size_t i = 0; i < part->errand_count; i++)
        if (part->errands[i].target == entry->target)
            errand = &part->errands[i];
    size_t length = strlen(entry->pattern);
    for (size_t i = 0; errand && i < errand->count; i++)
        length += strlen(errand->entries[i]->pattern);
    if (!errand || length > LONGEST_FILTER) {
        errand = ARENA_APPEND(arena, part->errands, part->errand_count);
        if (!errand)
            return fail_memory(err);
        *errand = (struct errand){.site = part->site,
                                  .target = entry->target,
                                  .arena = arena,
                                  .seconds = SHORTEST_SECONDS};
        if (!errand_set_reading(errand, err))
            return false;
    }
    struct entry **slot = ARENA_APPEND(arena, errand->entries, errand->count);
    if (slot)
        *slot = entry;
    return slot || fail_memory(err);
}

static bool plan_part(struct arena *arena, struct part *part, size_t count, struct error *err) {
    for (size_t i = 0; i < count; i++) {
        const char *name = part->subjects[i]->name;
        struct entry *entry = catalogue_find(part->site->state, name);
        struct measurement failed = {.failure = entry ? entry->failure : HARNESS_LACKS_IT,
                                     .was_skipped = entry && entry->was_skipped};
        if (failed.failure ? !harness_add_failure(arena, part->out, name, &failed, err)
                           : !assign(arena, part, entry, err))
            return false;
    }
    for (size_t i = 0; !part->site->tracer && i < part->errand_count; i++) {
        const struct errand *errand = &part->errands[i];
        bool is_new = false;
        for (size_t k = 0; k < errand->count; k++)
            is_new |= errand->entries[k]->seconds == 0;
        if (is_new && errand->target->tool->calibrate &&
            !errand->target->tool->calibrate(errand, err))
            return false;
    }
    return true;
}

static uint64_t fewest_earlier_calls(const struct part *parts, size_t part_count, size_t count) {
    uint64_t fewest = 0;
    for (const struct part *part = parts; part < parts + part_count; part++)
        for (size_t i = 0; i < count; i++)
            fewest = fewer_calls(fewest, part->subjects[i]->earlier_calls);
    return fewest;
}

/* All sides get the same length, which suits the most demanding. Returns whether they may share. */
static bool agree(struct part *parts, size_t part_count, size_t count) {
    struct entry hardest = {.seconds = SHORTEST_SECONDS};
    bool can_share = part_count > 1;
    for (const struct part *part = parts; part < parts + part_count; part++) {
        can_share &= part->errand_count == 1 && part->site->cpu >= 0;
        for (size_t i = 0; i < part->errand_count; i++) {
            for (size_t k = 0; k < part->errands[i].count; k++) {
                const struct entry *entry = part->errands[i].entries[k];
                hardest.seconds = fmax(hardest.seconds, entry->seconds);
                hardest.call_seconds = fmax(hardest.call_seconds, entry->call_seconds);
                hardest.waits = entry->waits > hardest.waits ? entry->waits : hardest.waits;
                hardest.reads_clock |= entry->reads_clock;
                can_share &= !entry->is_shared;
            }
        }
    }
    const struct subject *subject = parts->subjects[0];
    bool is_told = subject->sampling.seconds > 0;
    double seconds = is_told ? subject->sampling.seconds : hardest.seconds;
    double calls = hardest.call_seconds > 0 ? ceil(seconds / hardest.call_seconds) : 0;
    uint64_t earlier_calls = fewest_earlier_calls(parts, part_count, count);
    /* A side that runs by itself has the others' count from the scheduler. */
    if (part_count == 1 && !is_told && subject->batch)
        calls = (double)subject->batch;
    for (const struct part *part = parts; part < parts + part_count; part++) {
        for (size_t i = 0; i < part->errand_count; i++) {
            part->errands[i].seconds = seconds;
            part->errands[i].calls = count == 1 ? (uint64_t)calls : 0;
            part->errands[i].earlier_calls = earlier_calls;
            part->errands[i].reads_clock = hardest.reads_clock;
            part->errands[i].wants_own_time =
                hardest.waits < MOST_WAITS && !setting_get(part->site->suite->settings, "prepare");
        }
    }
    return can_share && hardest.waits < MOST_WAITS;
}

static void note_wait(struct entry *entry, bool has_waited) {
    if (has_waited) {
        entry->waits++;
    } else if (entry->waits && entry->waits < MOST_WAITS &&
               ++entry->calm_runs == RUNS_PER_ACCIDENT) {
        entry->waits--;
        entry->calm_runs = 0;
    }
}

/* These tools do no work on other threads while they time a benchmark, so that work is its own. A
 * look from outside could miss it in so short a run. */
static bool has_used_threads(const struct errand *errand, double share) {
    return !errand->target->tool->tells_parallel && errand->ownership != TIME_IS_OWN &&
           errand->usage.other_threads > share * fmax(errand->seconds, errand->entries[0]->span);
}

static bool attempt(struct errand *errands, size_t count, struct error *err) {
    for (size_t i = 0; i < count; i++)
        if (!errands[i].target->tool->ask(&errands[i], err))
            return false;
    if (!errands_run(errands, count, err))
        return false;
    for (struct errand *errand = errands; errand < errands + count; errand++) {
        if (errand->site->tracer)
            continue;
        if (!errand->target->tool->settle(errand, err))
            return false;
        for (size_t i = 0; i < errand->count; i++) {
            note_wait(errand->entries[i],
                      errand->ownership == TIME_WAS_AWAITED && !errand->awaited_pages);
            errand->entries[i]->is_parallel |= has_used_threads(errand, PARALLEL_SHARE);
            errand->entries[i]->has_threads |= has_used_threads(errand, THREADED_SHARE);
            errand->entries[i]->is_shared =
                errand->ownership == TIME_IS_SHARED && errand->site->cpu >= 0;
        }
    }
    return true;
}

/* A run that is given up is repeated; in the end, and from then on, by the wall clock. */
static bool run_alone(struct errand *errand, struct error *err) {
    const struct errand plan = *errand;
    for (unsigned tries = 0, waits = 0;
         plan.wants_own_time && waits < MOST_WAITS && tries < MOST_TRIES; tries++) {
        if (!attempt(errand, 1, err))
            return false;
        if (!errand->was_given_up)
            return true;
        waits += !errand->awaited_pages;
        *errand = plan;
    }
    for (size_t i = 0; plan.wants_own_time && i < errand->count; i++)
        errand->entries[i]->waits = MOST_WAITS;
    errand->wants_own_time = false;
    return attempt(errand, 1, err);
}

/* Nothing comes of it unless every side has its own time. A failure is the scheduler's to judge. */
static bool run_together(struct part *parts, size_t part_count, bool *is_done, struct error *err) {
    struct errand errands[LARGEST_RING];
    for (size_t i = 0; i < part_count; i++)
        errands[i] = *parts[i].errands;
    if (!attempt(errands, part_count, err))
        return false;
    *is_done = true;
    for (size_t i = 0; i < part_count; i++)
        *is_done &=
            errands[i].ownership == TIME_IS_OWN || (errands[i].failure && !errands[i].was_given_up);
    for (size_t i = 0; *is_done && i < part_count; i++)
        *parts[i].errands = errands[i];
    return true;
}

static bool report_entry(const struct errand *errand, const struct entry *entry,
                         struct measurements *out, struct error *err) {
    struct measurement failed = {.failure = errand->failure};
    if (!failed.failure && !errand->target->exits_badly && errand->run.bad_exit)
        failed.failure = errand->run.bad_exit;
    size_t before = out->count;
    bool is_blamed = false;
    for (size_t i = 0; i < errand->results.count; i++) {
        const struct measurement *result = &errand->results.items[i];
        is_blamed |= result->failure && !result->was_skipped;
        if (!text_equal(result->name, entry->reported))
            continue;
        struct measurement *added = ARENA_APPEND(errand->arena, out->items, out->count);
        if (!added)
            return fail_memory(err);
        *added = *result;
        added->name = entry->name;
    }
    if (out->count > before && (!failed.failure || is_blamed))
        return true;
    if (!failed.failure)
        failed.failure = "the harness listed it, but did not report it";
    return harness_add_failure(errand->arena, out, entry->name, &failed, err);
}

static bool report(const struct part *part, size_t count, struct error *err) {
    const struct site *site = part->site;
    for (size_t i = 0; i < part->errand_count; i++) {
        const struct errand *errand = &part->errands[i];
        for (size_t k = 0; k < errand->count; k++) {
            if (!site->tracer && !errand_learn(errand, errand->entries[k], err))
                return false;
            if (!report_entry(errand, errand->entries[k], part->out, err))
                return false;
        }
        const struct strings *warnings = &errand->run.import.warnings;
        for (size_t k = 0; !errand->target->has_warned && k < warnings->count; k++)
            log_warning("suite '%s': %s", site->suite->name, warnings->items[k]);
        errand->target->has_warned |= warnings->count > 0;
    }
    for (size_t i = 0; !site->tracer && i < count; i++) {
        struct subject *subject = part->subjects[i];
        const struct entry *entry = catalogue_find(site->state, subject->name);
        if (entry && entry->call_seconds > 0 && !subject->batch)
            subject->batch = (uint64_t)ceil(entry->seconds / entry->call_seconds);
        if (entry && !subject->earlier_calls)
            subject->earlier_calls = entry->earlier_calls;
        subject->is_parallel |= entry && entry->is_parallel;
        subject->has_threads |= entry && entry->has_threads;
        /* What `prepare` makes is for one process. */
        if (!setting_get(site->suite->settings, "prepare"))
            subject->sharing = SHARING_SLICES;
    }
    return true;
}

static bool observe_group(struct site *const *sites, size_t site_count,
                          struct subject *const *subjects, size_t count, struct arena *arena,
                          struct measurements *out, struct error *err) {
    struct part parts[LARGEST_RING] = {0};
    for (size_t i = 0; i < site_count; i++) {
        parts[i] =
            (struct part){.site = sites[i], .subjects = subjects + i * count, .out = out + i};
        if (!plan_part(arena, &parts[i], count, err))
            return false;
    }
    bool is_done = false;
    if (agree(parts, site_count, count) && !run_together(parts, site_count, &is_done, err))
        return false;
    for (const struct part *part = parts; part < parts + site_count; part++) {
        for (size_t i = 0; !is_done && i < part->errand_count; i++)
            if (!run_alone(&part->errands[i], err))
                return false;
        if (!report(part, count, err))
            return false;
    }
    return true;
}

static bool runs_singly(const struct site *site, const struct subject *subject) {
    const struct entry *entry = catalogue_find(site->state, subject->name);
    return entry && entry->target->tool->runs_singly;
}

/* A suite goes in groups if any of its programs starts slowly, but not every tool's part can. */
static bool observe_in_turns(struct site *const *sites, size_t site_count,
                             struct subject *const *subjects, size_t count, struct arena *arena,
                             struct measurements *out, struct error *err) {
    for (size_t i = 0; i < site_count; i++)
        if (sites[i]->suite->kind != &driven_suite)
            return fail(err, "the sides are not run in the same way");
    struct subject **rest = arena_alloc(arena, site_count * count, sizeof *rest);
    size_t rest_count = 0;
    if (!rest)
        return fail_memory(err);
    for (size_t k = 0; k < count; k++) {
        struct subject *sides[LARGEST_RING];
        bool is_single = false;
        for (size_t i = 0; i < site_count; i++) {
            sides[i] = rest[i * count + rest_count] = subjects[i * count + k];
            is_single |= runs_singly(sites[i], sides[i]);
        }
        if (is_single && !observe_group(sites, site_count, sides, 1, arena, out, err))
            return false;
        rest_count += !is_single;
    }
    for (size_t i = 1; i < site_count; i++)
        memmove(rest + i * rest_count, rest + i * count, rest_count * sizeof *rest);
    return !rest_count || observe_group(sites, site_count, rest, rest_count, arena, out, err);
}

static bool observe(struct site *site, struct subject *const *subjects, size_t count,
                    struct arena *arena, struct measurements *out, struct error *err) {
    return observe_in_turns(&site, 1, subjects, count, arena, out, err);
}

const struct suite_kind driven_suite = {
    .key = "harness",
    .default_processes = 10,
    .list = list,
    .observe = observe,
    .observe_in_turns = observe_in_turns,
};
