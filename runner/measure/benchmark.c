#include "runner/measure/benchmark.h"

#include "core/base/interrupt.h"
#include "core/base/text.h"
#include "core/model/samples.h"
#include "runner/survey/survey.h"

#include <math.h>

bool benchmark_fail(struct arena *arena, struct benchmark *benchmark, const char *reason,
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

static bool add_input(struct arena *arena, struct benchmark *benchmark, const char *own,
                      struct error *err) {
    if (!own)
        return true;
    const char *suites = benchmark->input;
    benchmark->input = arena_format(arena, "%s%s%s", own, suites ? "+" : "", suites ? suites : "");
    return benchmark->input || fail_memory(err);
}

static bool take_fact(struct arena *arena, struct benchmark *benchmark,
                      const struct measurement *fact, struct error *err) {
    benchmark->was_skipped |= fact->was_skipped;
    if (fact->failure)
        return benchmark_fail(arena, benchmark, fact->failure, err);
    if (fact->sample_count) {
        if (!benchmark_add_exact(arena, benchmark, fact->metric, fact->unit, fact->samples[0], err))
            return false;
        measurements_find(&benchmark->exact, benchmark->name, fact->metric)->lacks_direction =
            fact->lacks_direction;
        return true;
    }
    benchmark->items = fact->items;
    benchmark->bytes = fact->bytes;
    return arena_keep_text(arena, fact->label, &benchmark->label, err) &&
           arena_keep_text(arena, fact->library, &benchmark->library, err) &&
           add_input(arena, benchmark, fact->input, err);
}

bool benchmarks_inspect(struct arena *arena, struct benchmark *const *benchmarks, size_t count,
                        struct error *err) {
    struct site *site = benchmarks[0]->site;
    struct arena scratch = {0};
    struct subject **subjects = arena_alloc(&scratch, count, sizeof *subjects);
    if (!subjects)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++)
        subjects[i] = &benchmarks[i]->subject;
    struct measurements facts = {0};
    struct error reason;
    bool answered = survey_inspect(site, subjects, count, &scratch, &facts, &reason);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = answered || benchmark_fail(arena, benchmarks[i], reason.message, err);
        for (size_t k = 0; ok && !benchmarks[i]->failure && k < facts.count; k++)
            if (text_equal(facts.items[k].name, subjects[i]->name))
                ok = take_fact(arena, benchmarks[i], &facts.items[k], err);
    }
    arena_release(&scratch);
    return ok;
}

/* Large data takes many calls to reach the caches. Samples that are still falling, in more
 * processes than not, show that the warm-up is too short. Every process counts: noise makes a few
 * in a row fall sooner or later. */
static void watch_warming(struct benchmark *benchmark, const struct measurement *time) {
    enum { MOST_DOUBLINGS = 4, SIGNS_TO_DOUBLE = 2 };
    size_t third = time->sample_count / 3;
    if (third == 0 || benchmark->doublings == MOST_DOUBLINGS)
        return;
    double early = stats_least(time->samples, third);
    double late = stats_least(time->samples + time->sample_count - third, third);
    benchmark->warming_signs += early > 1.08 * late ? 1 : -1;
    if (benchmark->warming_signs == SIGNS_TO_DOUBLE) {
        benchmark->doublings++;
        benchmark->warming_signs = 1;
    }
}

static bool absorb(struct arena *arena, struct arena *scratch, struct benchmark *benchmark,
                   const struct measurement *fresh, struct error *err) {
    benchmark->was_skipped |= fresh->was_skipped;
    if (fresh->failure)
        return benchmark_fail(arena, benchmark, fresh->failure, err);
    if (fresh->sample_count == 0)
        return true;
    const struct measurement *all = benchmark_find(benchmark, fresh->metric);
    if (all && !text_equal(all->unit, fresh->unit))
        return benchmark_fail(arena, benchmark, "its unit changed from one run to the next", err);
    struct measurement *latest =
        ARENA_APPEND(scratch, benchmark->latest.items, benchmark->latest.count);
    if (!latest)
        return fail_memory(err);
    *latest = *fresh;
    latest->name = benchmark->name;
    if (text_equal(fresh->metric, METRIC_TIME)) {
        double calls = fmax(1, (double)benchmark->subject.batch);
        benchmark->sample_seconds = stats_least(fresh->samples, fresh->sample_count) * 1e-9 * calls;
        watch_warming(benchmark, fresh);
    }
    return true;
}

bool benchmark_absorb(struct arena *arena, struct arena *scratch, struct benchmark *benchmark,
                      const struct measurements *reported, struct error *err) {
    benchmark->latest = (struct measurements){0};
    for (size_t i = 0; i < reported->count; i++)
        if (text_equal(reported->items[i].name, benchmark->subject.name) &&
            !absorb(arena, scratch, benchmark, &reported->items[i], err))
            return false;
    return benchmark->latest.count ||
           benchmark_fail(arena, benchmark, "it reported no result", err);
}

void benchmark_drop_lead_ins(struct benchmark *benchmark, unsigned turn, unsigned lead_in) {
    struct measurement *time = benchmark->latest.items;
    size_t kept = 0;
    for (size_t i = 0; i < time->sample_count; i++)
        if (i % turn >= lead_in)
            time->samples[kept++] = time->samples[i];
    if (kept)
        time->sample_count = kept;
}

static bool keep_metric(struct arena *arena, struct benchmark *benchmark,
                        const struct measurement *fresh, struct error *err) {
    struct measurement *all =
        measurements_find(&benchmark->sampled, benchmark->name, fresh->metric);
    if (!all)
        all = measurements_add(arena, &benchmark->sampled, benchmark->name, fresh->metric,
                               fresh->unit);
    if (!all)
        return fail_memory(err);
    all->higher_is_better = fresh->higher_is_better;
    all->lacks_direction = fresh->lacks_direction;
    if (!benchmark->label && !arena_keep_text(arena, fresh->label, &benchmark->label, err))
        return false;
    for (size_t i = 0; i < fresh->sample_count; i++)
        if (!measurement_add_sample(arena, all, fresh->samples[i], err))
            return false;
    /* After a round that lacked the metric, later ones would meet the wrong partners. */
    if (all->rounds.count == benchmark->rounds) {
        double average = stats_mean(fresh->samples, fresh->sample_count);
        if (text_equal(all->unit, UNIT_NS))
            average = sample_shorten(average, ROUND_DIGITS);
        if (!rounds_add(arena, &all->rounds, average, err))
            return false;
    }
    return fresh->cold <= 0 || measurement_add_sample(arena, &benchmark->cold, fresh->cold, err);
}

bool benchmark_keep_round(struct arena *arena, struct benchmark *benchmark, struct error *err) {
    for (size_t i = 0; i < benchmark->latest.count; i++)
        if (!keep_metric(arena, benchmark, &benchmark->latest.items[i], err))
            return false;
    benchmark->rounds++;
    return true;
}

bool benchmark_keep_heat_round(struct arena *arena, struct benchmark *benchmark, double time,
                               size_t most_samples, struct error *err) {
    const struct measurement *fresh = benchmark->latest.items;
    struct measurement *all = measurements_find(&benchmark->sampled, benchmark->name, METRIC_TIME);
    for (size_t i = 0; i < fresh->sample_count && all->sample_count < most_samples; i++)
        if (!measurement_add_sample(arena, all, fresh->samples[i], err))
            return false;
    if (!rounds_add(arena, &benchmark->heat_rounds, sample_shorten(time, ROUND_DIGITS), err))
        return false;
    return fresh->cold <= 0 || measurement_add_sample(arena, &benchmark->cold, fresh->cold, err);
}

const struct measurement *benchmark_find(const struct benchmark *benchmark, const char *metric) {
    if (!benchmark)
        return NULL;
    const struct measurement *sampled =
        measurements_find(&benchmark->sampled, benchmark->name, metric);
    return sampled ? sampled : measurements_find(&benchmark->exact, benchmark->name, metric);
}

size_t benchmark_sample_count(const struct benchmark *benchmark) {
    return benchmark->sampled.count ? benchmark->sampled.items[0].sample_count : 0;
}

/* Samples are drawn at random, since a stride could fall in step with a periodic slow call. Those
 * of a time lose a digit more if the candle's body is twenty times as wide as that can move them.
 */
static bool thin_samples(struct arena *arena, struct random *random, size_t most,
                         struct measurement *measurement, struct error *err) {
    const struct measurement all = *measurement;
    struct summary summary;
    if (!measurement_summarise(&all, &summary, err))
        return false;
    int digits = summary.close > 1.1 * summary.open ? ROUND_DIGITS - 1 : ROUND_DIGITS;
    measurement->samples = NULL;
    measurement->sample_count = 0;
    for (size_t i = 0; i < all.sample_count; i++) {
        double sample = all.samples[i];
        if (random_below(random, all.sample_count - i) >= most - measurement->sample_count)
            continue;
        if (text_equal(all.unit, UNIT_NS))
            sample = sample_shorten(sample, digits);
        if (!measurement_add_sample(arena, measurement, sample, err))
            return false;
    }
    return true;
}

bool benchmark_report(struct arena *arena, const struct benchmark *benchmark, size_t most_samples,
                      struct measurements *out, struct error *err) {
    if (benchmark->failure) {
        struct measurement *failed =
            measurements_add(arena, out, benchmark->name, METRIC_TIME, UNIT_NS);
        if (!failed)
            return fail_memory(err);
        failed->failure = benchmark->failure;
        failed->was_skipped = benchmark->was_skipped;
        return true;
    }
    struct summary cold;
    if (!measurement_summarise(&benchmark->cold, &cold, err))
        return false;
    size_t sampled = benchmark->sampled.count;
    for (size_t i = 0; i < sampled + benchmark->exact.count; i++) {
        struct measurement *added = ARENA_APPEND(arena, out->items, out->count);
        if (!added)
            return fail_memory(err);
        *added = i < sampled ? benchmark->sampled.items[i] : benchmark->exact.items[i - sampled];
        added->name = benchmark->name;
        added->items = benchmark->items;
        added->library = benchmark->library;
        added->input = benchmark->input;
        if (text_equal(added->metric, METRIC_TIME)) {
            added->cold = cold.value;
            added->bytes = benchmark->bytes;
            added->label = benchmark->label;
            added->heat = benchmark->heat;
            added->heat_rounds = benchmark->heat_rounds;
        }
        if (i < sampled && !thin_samples(arena, benchmark->site->random, most_samples, added, err))
            return false;
    }
    return true;
}

bool benchmark_times_vary(const struct benchmark *benchmark) {
    const struct measurement *time = benchmark_find(benchmark, METRIC_TIME);
    for (size_t i = 1; time && i < time->sample_count; i++)
        if (time->samples[i] != time->samples[0])
            return true;
    return false;
}
