#include "runner/suites/worker.h"

#include "core/interrupt.h"
#include "core/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *worker_value(const char *line, const char *word) {
    size_t length = strlen(word);
    return strncmp(line, word, length) == 0 && line[length] == ' ' ? line + length + 1 : NULL;
}

static bool split_reply(struct arena *arena, struct process_result *result, struct strings *lines,
                        struct error *err) {
    char *cursor = buffer_finish(&result->reply, arena);
    if (!cursor)
        return fail_memory(err);
    const char *greeting = text_next_line(&cursor);
    bool ended = false;
    for (const char *line; !ended && (line = text_next_line(&cursor));) {
        if (worker_value(line, "fail"))
            return fail(err, "%s", worker_value(line, "fail"));
        ended = text_equal(line, "end");
        if (!ended && !strings_add(arena, lines, line, err))
            return false;
    }
    if (!process_check(result, "the worker", err)) {
        if (result->timed_out)
            error_prefix(err, "hung, or slower than measure.timeout allows");
        return false;
    }
    if (!greeting)
        error_set(err, "the worker ended without a reply: its main must return wick_main(argc, "
                       "argv); to time a whole program, use 'command:' in place of 'worker:'");
    else if (!text_equal(greeting, "wick 1"))
        error_set(err, "the worker began with '%.60s', not 'wick 1'", greeting);
    else if (!ended)
        error_set(err, "the worker exited in the middle of its reply");
    else
        return true;
    process_append_log(result, err);
    return false;
}

bool worker_ask(struct arena *arena, const struct process_options *options, const char *request,
                struct strings *lines, struct error *err) {
    struct process_options asking = *options;
    asking.request = arena_format(arena, "%s\n", request);
    /* What a benchmark prints would keep wick busy beside it. */
    asking.output = text_equal(request, "list") ? OUTPUT_LOG : OUTPUT_DISCARD;
    if (!asking.request)
        return fail_memory(err);
    if (!site_set_variable(arena, &asking, "WICK_PROTOCOL=1", err))
        return false;
    struct process_result result;
    *lines = (struct strings){0};
    bool ok = process_run(&asking, &result, err) && split_reply(arena, &result, lines, err);
    process_result_release(&result);
    return ok;
}

static bool list(struct site *site, struct arena *arena, struct strings *names, struct error *err) {
    struct process_options options;
    struct strings lines;
    if (!site_prepare_steady(site, arena, site->suite->command, &options, err) ||
        !worker_ask(arena, &options, "list", &lines, err))
        return false;
    for (size_t i = 0; i < lines.count; i++) {
        const char *name = worker_value(lines.items[i], "benchmark");
        if (name && *name && !strings_add(arena, names, name, err))
            return false;
    }
    return true;
}

/* Leaves `*amount` alone unless the line starts with `word`. */
static bool read_amount(const char *line, const char *word, double *amount, struct error *err) {
    const char *text = worker_value(line, word);
    return !text || (text_to_number(text, amount) && *amount >= 0) ||
           fail(err, "the worker sent '%.60s', which needs a number that is not negative", line);
}

/* Five digits are finer than any clock is steady, and they store compactly. */
static double round_sample(double nanoseconds) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.5g", nanoseconds);
    return strtod(digits, NULL);
}

static bool read_timing(struct arena *arena, const struct strings *lines, struct subject *subject,
                        struct measurement *time, struct error *err) {
    double batch = subject->batch ? (double)subject->batch : 1;
    for (size_t i = 0; i < lines->count; i++) {
        double sample = -1;
        if (!read_amount(lines->items[i], "cold", &time->cold, err) ||
            !read_amount(lines->items[i], "batch", &batch, err) ||
            !read_amount(lines->items[i], "sample", &sample, err) ||
            (sample >= 0 && !measurement_add_sample(arena, time, sample, err)))
            return false;
    }
    if (batch < 1 || batch > 1e15 || batch != floor(batch))
        return fail(err, "the worker sent a batch of %g calls", batch);
    subject->batch = (uint64_t)batch;
    for (size_t i = 0; i < time->sample_count; i++)
        time->samples[i] = round_sample(time->samples[i] / batch);
    return time->sample_count || fail(err, "the worker sent no samples");
}

static bool observe(struct site *site, struct subject *const *subjects, size_t count,
                    struct sampling sampling, struct arena *arena, struct measurements *out,
                    struct error *err) {
    (void)count;
    struct subject *subject = subjects[0];
    const char *request = arena_format(arena, "time %" PRIu64 " %u %u %s", subject->batch,
                                       sampling.warmup, sampling.samples, subject->name);
    struct measurement *time = measurements_add(arena, out, subject->name, METRIC_TIME, UNIT_NS);
    if (!request || !time)
        return fail_memory(err);
    struct process_options options;
    struct strings lines;
    return site_prepare(site, arena, site->suite->command, &options, err) &&
           worker_ask(arena, &options, request, &lines, err) &&
           read_timing(arena, &lines, subject, time, err);
}

/* `text` is "METRIC UNIT VALUE". */
static bool read_metric(struct arena *arena, const char *name, const char *text,
                        struct measurements *out, struct error *err) {
    char metric[64];
    char unit[64];
    int used = 0;
    double value;
    if (sscanf(text, "%63s %63s %n", metric, unit, &used) != 2 || !used ||
        !text_to_number(text + used, &value))
        return fail(err, "the worker sent 'metric %.60s', not 'metric METRIC UNIT VALUE'", text);
    if (measurements_find(out, name, metric))
        return fail(err, "the worker sent the metric '%s' twice", metric);
    struct measurement *measurement = measurements_add(arena, out, name, metric, unit);
    return measurement ? measurement_add_sample(arena, measurement, value, err) : fail_memory(err);
}

static bool ask_counting_heap(struct arena *arena, const struct site *site,
                              struct process_options options, const char *request,
                              struct strings *lines) {
    const char *others = getenv("LD_PRELOAD");
    const char *preload =
        arena_format(arena, "LD_PRELOAD=%s %s", site->build->heap_counter, others ? others : "");
    struct error ignored;
    return site_set_variable(arena, &options, preload, &ignored) &&
           worker_ask(arena, &options, request, lines, &ignored);
}

static bool inspect(struct site *site, const struct subject *subject, struct arena *arena,
                    struct measurements *out, struct error *err) {
    struct process_options options;
    struct strings lines;
    const char *request = arena_format(arena, "inspect %s", subject->name);
    size_t time_index = out->count;
    if (!request || !measurements_add(arena, out, subject->name, METRIC_TIME, UNIT_NS))
        return fail_memory(err);
    if (!site_prepare_steady(site, arena, site->suite->command, &options, err))
        return false;
    /* Some programs, such as those built with a sanitizer, refuse to run under the counter. */
    bool answered =
        site->build->heap_counter && ask_counting_heap(arena, site, options, request, &lines);
    if (!answered && !(interrupt_check(err) && worker_ask(arena, &options, request, &lines, err)))
        return false;

    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        struct measurement *time = &out->items[time_index];
        if (worker_value(line, "library"))
            time->library = worker_value(line, "library");
        if (worker_value(line, "input"))
            time->input = worker_value(line, "input");
        if (!read_amount(line, "items", &time->items, err) ||
            (worker_value(line, "metric") &&
             !read_metric(arena, subject->name, worker_value(line, "metric"), out, err)))
            return false;
    }
    return true;
}

const struct suite_kind worker_suite = {
    .key = "worker", .list = list, .observe = observe, .inspect = inspect};
