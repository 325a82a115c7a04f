/* Ends the reading: gives each benchmark its final name, settles which have failed, and adds their
 * measurements to their runs. */
#include "formats/common/results_state.h"

#include "core/base/text.h"

static void publish(struct reader *reader, const struct benchmark *benchmark,
                    const struct measurement *measurement) {
    struct imported_run *run = &reader->import->runs[benchmark->run];
    struct measurements *list = &run->run.measurements;
    struct measurement *added = ARENA_APPEND(reader->arena, list->items, list->count);
    if (!reader_allocated(reader, added))
        return;
    *added = *measurement;
    added->name = benchmark->name.name;
    if (!added->former_name && !reader->options->reads_suite)
        added->former_name = benchmark->name.former;
    const char *program = benchmark->name.program ? benchmark->name.program : "";
    reader->ok =
        reader->ok &&
        strings_add(reader->arena, &run->selectors, benchmark->name.selector, reader->err) &&
        strings_add(reader->arena, &run->programs, program, reader->err);
}

/* A benchmark has failed when its time, or every one of its metrics, has no usable value. */
static bool lacks_values(const struct benchmark *benchmark) {
    bool has_any = false;
    for (const struct samples *samples = benchmark->first_metric; samples;
         samples = samples->next) {
        const struct measurement *measurement = &samples->measurement;
        bool has_result = measurement->sample_count || measurement->failure;
        if (!has_result && text_equal(measurement->metric, METRIC_TIME))
            return true;
        has_any = has_any || has_result;
    }
    return !has_any;
}

static void publish_failure(struct reader *reader, const struct benchmark *benchmark) {
    const struct samples *samples = benchmark->first_metric;
    for (const struct samples *other = samples; other; other = other->next)
        if (text_equal(other->measurement.metric, METRIC_TIME))
            samples = other;
    struct measurement failed = {.metric = METRIC_TIME, .unit = UNIT_NS};
    if (samples)
        failed = samples->measurement;
    failed.sample_count = 0;
    failed.failure = benchmark->failure;
    failed.was_skipped = benchmark->was_skipped;
    publish(reader, benchmark, &failed);
}

static void publish_benchmark(struct reader *reader, struct benchmark *benchmark) {
    struct benchmark_name *name = &benchmark->name;
    if (name->program && *name->program && (!name->hides_program || benchmark->has_namesake))
        name_add_program(reader, name);
    reader->results->selected = benchmark;
    if (benchmark->program_failure && !(benchmark->is_blamed && *benchmark->is_blamed))
        results_fail(reader, benchmark->program_failure);
    else if (benchmark->program_failure && !benchmark->first_metric && !benchmark->failure)
        return;
    if (lacks_values(benchmark))
        results_fail(reader, "its value is missing, not finite, or a negative time");
    if (benchmark->failure) {
        publish_failure(reader, benchmark);
        return;
    }
    for (struct samples *samples = benchmark->first_metric; samples; samples = samples->next) {
        struct measurement *measurement = &samples->measurement;
        if (measurement->failure)
            measurement->sample_count = 0;
        else if (samples->unusable_count)
            reader_warn(reader, "left out %zu of '%s' of '%s': not finite, or a negative time",
                        samples->unusable_count, measurement->metric, benchmark->name.name);
        if (measurement->sample_count || measurement->failure)
            publish(reader, benchmark, measurement);
    }
}

void results_finish(struct reader *reader) {
    struct results *results = reader->results;
    if (!results)
        return;
    reader->line = 0;
    results->is_blamed = NULL;
    for (struct benchmark *next = results->first; next && reader->ok; next = next->next)
        publish_benchmark(reader, next);
    name_index_release(&results->runs);
    name_index_release(&results->benchmarks);
    name_index_release(&results->namesakes);
    name_index_release(&results->metrics);
    name_index_release(&results->programs);
}
