#include "runner/measure/benchmark.h"

#include "core/base/interrupt.h"
#include "core/base/text.h"

#include <math.h>

static bool mark_failed(struct arena *arena, struct benchmark *benchmark, const char *reason,
                        struct error *err) {
    if (!benchmark->failure)
        benchmark->failure = arena_text(arena, reason);
    return (benchmark->failure || fail_memory(err)) && interrupt_check(err);
}

bool benchmark_add_exact(struct arena *arena, struct benchmark *benchmark, const char *metric,
                         const char *unit, double value, struct error *err) {
    if (measurements_find(&benchmark->exact, benchmark->name, metric))
        return true;
    struct measurement *added =
        measurements_add(arena, &benchmark->exact, benchmark->name, metric, unit);
    return added ? measurement_add_sample(arena, added, value, err) : fail_memory(err);
}

/* Copies a string that may be NULL. */
static bool keep_text(struct arena *arena, const char *text, const char **kept, struct error *err) {
    return !text || (*kept = arena_text(arena, text)) || fail_memory(err);
}

bool benchmark_inspect(struct arena *arena, struct benchmark *benchmark, struct error *err) {
    const struct suite_kind *kind = benchmark->site->suite->kind;
    struct arena scratch = {0};
    struct measurements facts = {0};
    bool ok = !kind->inspect ||
              kind->inspect(benchmark->site, &benchmark->subject, &scratch, &facts, err) ||
              mark_failed(arena, benchmark, err->message, err);
    for (size_t i = 0; ok && !benchmark->failure && i < facts.count; i++) {
        const struct measurement *fact = &facts.items[i];
        if (fact->sample_count) {
            ok = benchmark_add_exact(arena, benchmark, fact->metric, fact->unit, fact->samples[0],
                                     err);
        } else {
            benchmark->items = fact->items;
            ok = keep_text(arena, fact->library, &benchmark->library, err) &&
                 keep_text(arena, fact->input, &benchmark->input, err);
        }
    }
    arena_release(&scratch);
    return ok;
}

static double shortest_of(const double *samples, size_t count) {
    double shortest = INFINITY;
    for (size_t i = 0; i < count; i++)
        shortest = fmin(shortest, samples[i]);
    return shortest;
}

/* Large data takes many calls to reach the caches. Samples that are still falling, in more
 * processes than not, show that the warm-up is too short. Every process counts: noise makes a few
 * in a row fall sooner or later. */
static void watch_warming(struct benchmark *benchmark, const struct measurement *time) {
    enum { MOST_DOUBLINGS = 3, SIGNS_TO_DOUBLE = 2 };
    size_t third = time->sample_count / 3;
    if (third == 0 || benchmark->doublings == MOST_DOUBLINGS)
        return;
    double early = shortest_of(time->samples, third);
    double late = shortest_of(time->samples + time->sample_count - third, third);
    benchmark->warming_signs += early > 1.08 * late ? 1 : -1;
    if (benchmark->warming_signs == SIGNS_TO_DOUBLE) {
        benchmark->doublings++;
        benchmark->warming_signs = 1;
    }
}

double benchmark_patience(const struct benchmark *benchmark) {
    return 1U << benchmark->doublings;
}

static bool absorb(struct arena *arena, struct arena *scratch, struct benchmark *benchmark,
                   const struct measurement *fresh, struct error *err) {
    if (fresh->failure)
        return mark_failed(arena, benchmark, fresh->failure, err);
    if (fresh->sample_count == 0)
        return true;
    struct measurement *all =
        measurements_find(&benchmark->sampled, benchmark->name, fresh->metric);
    if (!all)
        all = measurements_add(arena, &benchmark->sampled, benchmark->name, fresh->metric,
                               fresh->unit);
    struct measurement *latest =
        ARENA_APPEND(scratch, benchmark->latest.items, benchmark->latest.count);
    if (!all || !latest)
        return fail_memory(err);
    if (!text_equal(all->unit, fresh->unit))
        return mark_failed(arena, benchmark, "its unit changed from one run to the next", err);
    *latest = *fresh;
    latest->name = benchmark->name;
    all->higher_is_better = fresh->higher_is_better;

    for (size_t i = 0; i < fresh->sample_count; i++)
        if (!measurement_add_sample(arena, all, fresh->samples[i], err))
            return false;
    if (text_equal(fresh->metric, METRIC_TIME)) {
        double calls = fmax(1, (double)benchmark->subject.batch);
        benchmark->sample_seconds = shortest_of(fresh->samples, fresh->sample_count) * 1e-9 * calls;
        watch_warming(benchmark, fresh);
    }
    return fresh->cold <= 0 || measurement_add_sample(arena, &benchmark->cold, fresh->cold, err);
}

static bool absorb_own(struct arena *arena, struct arena *scratch, struct benchmark *benchmark,
                       const struct measurements *reported, struct error *err) {
    for (size_t i = 0; i < reported->count; i++)
        if (text_equal(reported->items[i].name, benchmark->subject.name) &&
            !absorb(arena, scratch, benchmark, &reported->items[i], err))
            return false;
    return benchmark->latest.count || mark_failed(arena, benchmark, "it reported no result", err);
}

bool benchmarks_observe(struct arena *arena, struct arena *scratch,
                        struct benchmark *const *benchmarks, size_t count, struct sampling sampling,
                        struct error *err) {
    if (count == 0)
        return true;
    struct subject **subjects = arena_alloc(scratch, count, sizeof *subjects);
    if (!subjects)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        subjects[i] = &benchmarks[i]->subject;
        benchmarks[i]->latest = (struct measurements){0};
    }
    struct site *site = benchmarks[0]->site;
    struct measurements reported = {0};
    struct error reason;
    bool observed =
        site->suite->kind->observe(site, subjects, count, sampling, scratch, &reported, &reason);
    for (size_t i = 0; i < count; i++)
        if (observed ? !absorb_own(arena, scratch, benchmarks[i], &reported, err)
                     : !mark_failed(arena, benchmarks[i], reason.message, err))
            return false;
    return true;
}

unsigned benchmark_affordable_samples(const struct benchmark *benchmark, unsigned wanted) {
    /* Until its speed is known, a benchmark is asked for little. */
    double affordable = benchmark->sample_seconds > 0
                            ? benchmark->site->suite->timeout / 4 / benchmark->sample_seconds
                            : 3;
    return (unsigned)fmax(1, fmin(wanted, affordable));
}

/* Branch predictors and clock speeds take some milliseconds to settle in a new process. A cold
 * call that is longer than that has done the job by itself. */
unsigned benchmark_warmup(const struct benchmark *benchmark) {
    const double settling_seconds = 4e-3;
    if (benchmark->sample_seconds <= 0)
        return 1;
    return (unsigned)(benchmark_patience(benchmark) *
                      fmin(40, settling_seconds / benchmark->sample_seconds));
}

static bool report_all(struct arena *arena, const struct benchmark *benchmark,
                       const struct measurements *results, const char *input,
                       struct measurements *out, struct error *err) {
    for (size_t i = 0; i < results->count; i++) {
        struct measurement *added = ARENA_APPEND(arena, out->items, out->count);
        struct summary cold;
        if (!added || !measurement_summarise(&benchmark->cold, &cold, err))
            return fail_memory(err);
        *added = results->items[i];
        added->name = benchmark->name;
        added->items = benchmark->items;
        added->library = benchmark->library;
        added->input = input;
        added->cold = text_equal(added->metric, METRIC_TIME) ? cold.value : 0;
    }
    return true;
}

bool benchmark_report(struct arena *arena, const struct benchmark *benchmark,
                      struct measurements *out, struct error *err) {
    if (benchmark->failure) {
        struct measurement *failed =
            measurements_add(arena, out, benchmark->name, METRIC_TIME, UNIT_NS);
        if (!failed)
            return fail_memory(err);
        failed->failure = benchmark->failure;
        return true;
    }
    const char *input = benchmark->input ? benchmark->input : benchmark->suite_input;
    if (benchmark->input && benchmark->suite_input &&
        !(input = arena_format(arena, "%s+%s", benchmark->input, benchmark->suite_input)))
        return fail_memory(err);
    return report_all(arena, benchmark, &benchmark->sampled, input, out, err) &&
           report_all(arena, benchmark, &benchmark->exact, input, out, err);
}
