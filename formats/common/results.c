#include "formats/common/results_state.h"

#include "core/base/text.h"
#include "formats/common/machines.h"
#include "formats/common/program.h"

#include <limits.h>
#include <math.h>
#include <string.h>

/* Written to when memory ran out before there was a run. */
static struct run no_run;

void results_start(struct reader *reader) {
    reader->results = reader_allocated(reader, ARENA_NEW(reader->arena, struct results));
}

static void **slot_of(struct reader *reader, struct name_index *index, struct index_key key) {
    if (!key.name || !*key.name) {
        reader_refuse(reader, "a benchmark or metric has no name");
        return NULL;
    }
    if (strnlen(key.name, IMPORT_NAME_LIMIT + 1) > IMPORT_NAME_LIMIT ||
        (key.scope && strnlen(key.scope, IMPORT_NAME_LIMIT + 1) > IMPORT_NAME_LIMIT))
        reader_refuse(reader, "the name '%.40s...' is over the limit of %d bytes", key.name,
                      IMPORT_NAME_LIMIT);
    return reader->ok ? reader_allocated(reader, name_index_slot(index, key)) : NULL;
}

static size_t *add_run(struct reader *reader, const char *revision) {
    struct import *import = reader->import;
    struct imported_run *run = ARENA_APPEND(reader->arena, import->runs, import->run_count);
    size_t *place = ARENA_NEW(reader->arena, size_t);
    if (!reader_allocated(reader, run) || !reader_allocated(reader, place))
        return NULL;
    run->revision = reader_copy(reader, revision);
    run->line = reader->line;
    *place = import->run_count - 1;
    return place;
}

void results_select_run(struct reader *reader, const char *key, const char *revision) {
    struct results *results = reader->results;
    void *unkeyed = NULL;
    void **slot =
        key ? slot_of(reader, &results->runs, (struct index_key){NULL, revision, key}) : &unkeyed;
    if (!reader->ok)
        return;
    if (!*slot)
        *slot = add_run(reader, revision);
    results->run = *slot;
    reader->import->is_history = true;
}

struct run *results_run(struct reader *reader) {
    struct results *results = reader->results;
    if (!results->run)
        results->run = add_run(reader, NULL);
    return results->run ? &reader->import->runs[*results->run].run : &no_run;
}

void results_set_machine(struct reader *reader, const char *cpu, double cores) {
    struct results *results = reader->results;
    unsigned count = cores >= 1 && cores <= INT_MAX ? (unsigned)cores : 0;
    const struct testbed *known = &results_run(reader)->testbed;
    bool has_one_run = reader->import->is_history || reader->options->reads_suite;
    if (!cpu && !count && has_one_run)
        return;
    cpu = reader_copy(reader, cpu);
    if (!has_one_run) {
        if (!machine_recognise(&results->runs, &cpu))
            reader_allocated(reader, NULL);
        void **slot = slot_of(reader, &results->runs,
                              (struct index_key){results, cpu, reader_format(reader, "%u", count)});
        if (!slot)
            return;
        if (!*slot)
            *slot = known->cpu || known->cores ? add_run(reader, NULL) : results->run;
        results->run = *slot;
    }
    struct testbed *testbed = &results_run(reader)->testbed;
    testbed->cpu = cpu;
    if (count)
        testbed->cores = count;
}

void results_set_revision(struct reader *reader, const char *revision) {
    results_run(reader);
    if (reader->ok)
        reader->import->runs[*reader->results->run].revision = reader_copy(reader, revision);
}

void name_add_program(struct reader *reader, struct benchmark_name *name) {
    if (!name->former)
        name->former = name->name;
    name->name = reader_format(reader, "%s/%s", name->program, name->name);
    name->program = NULL;
}

/* The folder that is left out stays as a hidden program, so that two files are never one. */
static struct benchmark_name resolve_path(struct reader *reader, struct benchmark_name name) {
    if (!name.path || !*name.path)
        return name;
    char *path =
        reader_allocated(reader, arena_format(reader->arena, "%.*s", IMPORT_NAME_LIMIT, name.path));
    if (!path)
        return name;
    for (char *slash = path; (slash = strchr(slash, '\\'));)
        *slash = '/';
    while (text_starts_with(path, "./"))
        path += strlen("./");
    name.path = NULL;
    name.program = program_in_path(path);
    if (reader->options->reads_suite)
        return name;
    int folder_length = (int)(name.program - path) - 1;
    name.selector = name.selector ? name.selector : name.name;
    name_add_program(reader, &name);
    name.program = folder_length > 0 ? reader_format(reader, "%.*s", folder_length, path) : ".";
    name.hides_program = true;
    return name;
}

static struct benchmark_name tidy(struct reader *reader, struct benchmark_name name) {
    const char *no_break = "\u00A0";
    if (name.is_exact ||
        (*name.name != ' ' && !text_ends_with(name.name, " ") && !strstr(name.name, no_break)))
        return name;
    char *tidied = reader_allocated(reader, arena_text(reader->arena, name.name));
    if (!tidied)
        return name;
    char *end = tidied;
    for (const char *next = name.name; *next;) {
        bool is_no_break = text_starts_with(next, no_break);
        *end++ = is_no_break ? ' ' : *next;
        next += is_no_break ? strlen(no_break) : 1;
    }
    *end = '\0';
    if (text_equal(name.former, name.name))
        name.former = NULL;
    name.selector = name.selector ? name.selector : name.name;
    name.name = text_trim(tidied);
    name.is_exact = true;
    return name;
}

static void **benchmark_slot(struct reader *reader, struct benchmark_name name) {
    results_run(reader);
    return slot_of(reader, &reader->results->benchmarks,
                   (struct index_key){reader->results->run, name.program, name.name});
}

static void mark_namesakes(struct reader *reader, struct benchmark *benchmark) {
    struct results *results = reader->results;
    void **slot = slot_of(reader, &results->namesakes,
                          (struct index_key){results->run, NULL, benchmark->name.name});
    if (slot && *slot)
        benchmark->has_namesake = ((struct benchmark *)*slot)->has_namesake = true;
    else if (slot)
        *slot = benchmark;
}

static struct benchmark *add_benchmark(struct reader *reader, struct benchmark_name name) {
    struct results *results = reader->results;
    struct benchmark *benchmark = ARENA_NEW(reader->arena, struct benchmark);
    if (!reader_allocated(reader, benchmark))
        return NULL;
    benchmark->run = *results->run;
    benchmark->name.name = reader_copy(reader, name.name);
    benchmark->name.program = reader_copy(reader, name.program);
    benchmark->name.hides_program = name.hides_program || reader->options->reads_suite;
    if (!text_equal(name.former, name.name))
        benchmark->name.former = reader_copy(reader, name.former);
    benchmark->name.selector =
        name.selector ? reader_copy(reader, name.selector) : benchmark->name.name;
    *(results->last ? &results->last->next : &results->first) = benchmark;
    results->last = benchmark;
    mark_namesakes(reader, benchmark);
    return benchmark;
}

void results_select(struct reader *reader, struct benchmark_name name) {
    name = resolve_path(reader, tidy(reader, name));
    void **slot = benchmark_slot(reader, name);
    if (slot && !*slot)
        *slot = add_benchmark(reader, name);
    reader->results->selected = slot ? *slot : NULL;
}

void results_select_new(struct reader *reader, struct benchmark_name name) {
    struct results *results = reader->results;
    name = resolve_path(reader, tidy(reader, name));
    results_select(reader, name);
    struct benchmark *first = results->selected;
    if (!first)
        return;
    if (first->listing != results->listing)
        first->occurrences = 0;
    if (first->occurrences && name.instance && name.instance == first->name.instance) {
        results->selected = first->latest;
        return;
    }
    first->listing = results->listing;
    first->name.instance = name.instance;
    if (++first->occurrences > 1) {
        name.name = reader_format(reader, "%s #%u", first->name.name, first->occurrences);
        name.selector = first->name.selector;
        if (name.former)
            name.former = reader_format(reader, "%s #%u", name.former, first->occurrences);
        reader_warn(reader, "'%s' is listed again, and kept apart as '%s'", first->name.name,
                    name.name);
        results_select_new(reader, name);
    }
    first->latest = results->selected;
}

void results_start_listing(struct reader *reader) {
    reader->results->listing++;
}

void results_start_program(struct reader *reader) {
    struct results *results = reader->results;
    void **slot = slot_of(reader, &results->programs,
                          (struct index_key){.name = reader_format(reader, "%u", reader->line)});
    if (slot && !*slot)
        *slot = reader_allocated(reader, ARENA_NEW(reader->arena, bool));
    results->is_blamed = slot ? *slot : NULL;
}

void results_fail_program(struct reader *reader, const char *name, const char *reason) {
    if (reader->options->exited_badly)
        return;
    results_select(reader, (struct benchmark_name){.name = name});
    struct benchmark *benchmark = reader->results->selected;
    if (!benchmark || benchmark->program_failure)
        return;
    benchmark->program_failure = reader_copy(reader, reason);
    benchmark->is_blamed = reader->results->is_blamed;
}

void results_fail(struct reader *reader, const char *reason) {
    struct benchmark *benchmark = reader->results->selected;
    if (reader->results->is_blamed)
        *reader->results->is_blamed = true;
    if (!benchmark || benchmark->failure)
        return;
    benchmark->failure = reader_copy(reader, reason && *reason ? reason : "no reason is given");
    reader_warn(reader, "'%s' failed: %s", benchmark->name.name, benchmark->failure);
}

void results_skip(struct reader *reader, const char *reason) {
    struct benchmark *benchmark = reader->results->selected;
    if (!benchmark || benchmark->failure)
        return;
    benchmark->failure = reader_copy(reader, reason && *reason ? reason : "no reason is given");
    benchmark->was_skipped = true;
}

/* What the file says comes first, then the user, then the unit. A longer time is never better. */
static enum direction direction_of(struct reader *reader, struct metric metric,
                                   const struct conversion *conversion) {
    enum direction better = metric.better;
    if (!better && conversion->dimension != DIMENSION_TIME)
        better = reader->options->better;
    if (!better)
        better = conversion_direction(conversion, metric.name);
    /* A suite's report gives its own advice, where it matters. */
    if (!better && !reader->results->lacks_direction && !reader->options->reads_suite)
        reader_warn(reader,
                    "which way is better is not known for '%s' of '%s', in '%s', nor wherever else "
                    "the unit does not tell: pass --better higher or --better lower, or set "
                    "gate.better in wick.yml",
                    metric.name, reader->results->selected->name.name, metric.unit);
    reader->results->lacks_direction |= !better;
    return better;
}

static struct samples *add_metric(struct reader *reader, struct metric metric,
                                  const struct conversion *conversion) {
    struct benchmark *benchmark = reader->results->selected;
    if (++reader->results->measurement_count > IMPORT_RESULT_LIMIT)
        reader_refuse(reader, "over the limit of %d results: split the file", IMPORT_RESULT_LIMIT);
    struct samples *samples = reader_allocated(reader, ARENA_NEW(reader->arena, struct samples));
    if (!reader->ok)
        return NULL;
    samples->measurement.metric = reader_copy(reader, metric.name);
    samples->measurement.unit = reader_copy(reader, conversion->unit);
    enum direction better = direction_of(reader, metric, conversion);
    samples->measurement.higher_is_better = better == DIRECTION_HIGHER;
    samples->measurement.lacks_direction = better == DIRECTION_UNKNOWN;
    *(benchmark->last_metric ? &benchmark->last_metric->next : &benchmark->first_metric) = samples;
    benchmark->last_metric = samples;
    return samples;
}

static bool find_conversion(struct reader *reader, const char *unit,
                            struct conversion *conversion) {
    if (strnlen(unit, IMPORT_NAME_LIMIT + 1) > IMPORT_NAME_LIMIT)
        reader_refuse(reader, "a unit is over the limit of %d bytes", IMPORT_NAME_LIMIT);
    else if (!conversion_find(reader->arena, unit, conversion))
        reader_allocated(reader, NULL);
    return reader->ok;
}

struct samples *results_metric(struct reader *reader, struct metric metric) {
    struct benchmark *benchmark = reader->results->selected;
    struct conversion conversion = {0};
    if (!reader->ok || !find_conversion(reader, metric.unit, &conversion))
        return NULL;
    if (!metric.name)
        metric.name = conversion.metric;
    void **slot = slot_of(reader, &reader->results->metrics,
                          (struct index_key){benchmark, NULL, metric.name});
    if (slot && !*slot)
        *slot = add_metric(reader, metric, &conversion);
    if (!slot || !*slot)
        return NULL;
    struct samples *samples = *slot;
    const char *unit = text_equal(metric.name, METRIC_TIME) ? UNIT_NS : samples->measurement.unit;
    if (!text_equal(conversion.unit, unit))
        reader_refuse(reader, "cannot convert '%s' to '%s', the unit of '%s' of '%s'", metric.unit,
                      unit, metric.name, benchmark->name.name);
    samples->conversion = conversion;
    return reader->ok ? samples : NULL;
}

void samples_add(struct reader *reader, struct samples *samples, double value) {
    if (!reader->ok)
        return;
    value = conversion_apply(&samples->conversion, value);
    if (!isfinite(value) || (value < 0 && samples->conversion.dimension == DIMENSION_TIME))
        samples->unusable_count++;
    else
        reader->ok =
            measurement_add_sample(reader->arena, &samples->measurement, value, reader->err);
}

void results_add(struct reader *reader, struct metric metric, double value) {
    samples_add(reader, results_metric(reader, metric), value);
}

void results_follow(struct reader *reader, struct metric metric, const char *former) {
    struct samples *samples = results_metric(reader, metric);
    if (samples && !samples->is_followed &&
        !text_equal(former, reader->results->selected->name.name))
        samples->measurement.former_name = reader_copy(reader, former);
    if (samples)
        samples->is_followed = true;
}

void results_add_rate_and_time(struct reader *reader, const char *unit, double rate) {
    struct samples *rates = results_metric(reader, (struct metric){NULL, unit, DIRECTION_HIGHER});
    samples_add(reader, rates, rate);
    if (reader->ok && text_equal(rates->measurement.unit, "ops/s"))
        results_add(reader, (struct metric){.unit = UNIT_NS},
                    1e9 / conversion_apply(&rates->conversion, rate));
}

static struct measurement *find_measured(struct reader *reader, const char *metric) {
    void **slot = slot_of(reader, &reader->results->metrics,
                          (struct index_key){reader->results->selected, NULL, metric});
    struct samples *samples = slot ? *slot : NULL;
    return samples && samples->measurement.sample_count ? &samples->measurement : NULL;
}

void results_derive_work(struct reader *reader, const char *rate_metric, const char *time_metric) {
    const struct measurement *rate = find_measured(reader, rate_metric);
    const struct measurement *period = find_measured(reader, time_metric);
    struct measurement *time = find_measured(reader, METRIC_TIME);
    if (!rate || !period || !time || reader->options->reads_suite)
        return;
    double work =
        rate->samples[rate->sample_count - 1] * period->samples[period->sample_count - 1] / 1e9;
    /* A rate that is not of so many whole things an operation says nothing of its work. */
    if (!isfinite(work) || work < 0.5 || fabs(work - round(work)) > 0.01 * work)
        return;
    double step = fmax(1, pow(10, floor(log10(work)) - 3));
    struct measurement *times[] = {time, find_measured(reader, METRIC_CPU_TIME)};
    for (size_t i = 0; i < COUNT_OF(times) && times[i]; i++)
        *(text_equal(rate->unit, "bytes/s") ? &times[i]->bytes : &times[i]->items) =
            round(work / step) * step;
}
