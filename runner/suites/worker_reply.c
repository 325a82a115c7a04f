#include "runner/suites/worker.h"

#include "core/base/text.h"
#include "formats/common/conversion.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_METRICS = 1000 };

/* Beyond any 64-bit count, and small enough that rounding, sums and squares stay finite. */
static const double LARGEST_AMOUNT = 1e20;

const char *worker_value(const char *line, const char *word) {
    size_t length = strlen(word);
    return strncmp(line, word, length) == 0 && line[length] == ' ' ? line + length + 1 : NULL;
}

static void note_refusal(struct worker_reply *reply, const char *line) {
    bool skips = text_equal(line, "skip") || worker_value(line, "skip");
    if (reply->failure || !(skips || text_equal(line, "fail") || worker_value(line, "fail")))
        return;
    const char *reason = worker_value(line, skips ? "skip" : "fail");
    reply->was_skipped = skips;
    reply->failure = reason && *reason ? reason
                     : skips           ? "the worker skipped it"
                                       : "the worker said 'fail', and gave no reason";
}

static bool check_ending(const struct process_result *result, const char *greeting, bool is_whole,
                         struct error *err) {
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
    else if (!is_whole)
        error_set(err, "the worker exited in the middle of its reply");
    else
        return true;
    process_append_log(result, err);
    return false;
}

bool worker_read_replies(struct arena *arena, struct process_result *result,
                         struct worker_reply *replies, size_t *count, struct error *err) {
    char *cursor = buffer_finish(&result->reply, arena);
    if (!cursor)
        return fail_memory(err);
    const char *greeting = text_next_line(&cursor);
    size_t read = 0;
    bool is_whole;
    do {
        struct worker_reply *reply = &replies[read++];
        *reply = (struct worker_reply){0};
        is_whole = false;
        for (const char *line; !is_whole && (line = text_next_line(&cursor));) {
            note_refusal(reply, line);
            is_whole = text_equal(line, "end");
            if (!is_whole && !result->flooded && !strings_add(arena, &reply->lines, line, err))
                return false;
        }
    } while (is_whole && read < *count && text_equal(greeting, "wick 1"));
    *count = read;
    struct worker_reply *last = &replies[read - 1];
    struct error reason;
    return (last->failure && !result->flooded) ||
           check_ending(result, greeting, is_whole, &reason) ||
           arena_keep_text(arena, reason.message, &last->failure, err);
}

/* Leaves `*amount` alone unless the line starts with `word`. */
static bool read_amount(const char *line, const char *word, double *amount, struct error *err) {
    const char *text = worker_value(line, word);
    if (text && !(text_to_number(text, amount) && *amount >= 0))
        return fail(err, "the worker sent '%.60s', which needs a number that is not negative",
                    line);
    return !text || *amount <= LARGEST_AMOUNT ||
           fail(err, "the worker sent '%.60s', which is over %g", line, LARGEST_AMOUNT);
}

bool worker_read_timing(struct arena *arena, const struct strings *lines, uint64_t *calls,
                        struct measurement *time, struct error *err) {
    double batch = *calls ? (double)*calls : 1;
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
    *calls = (uint64_t)batch;
    for (size_t i = 0; i < time->sample_count; i++)
        time->samples[i] /= batch;
    return time->sample_count || fail(err, "the worker sent no samples");
}

/* Of a worker's other metrics, wick knows no direction. */
static bool is_a_cost(const char *metric, const char *unit) {
    if (text_equal(unit, UNIT_NS) || text_equal(unit, UNIT_BYTES))
        return !conversion_names_gain(metric);
    return text_equal(metric, METRIC_ALLOCATIONS) || text_equal(metric, METRIC_INSTRUCTIONS) ||
           text_starts_with(metric, METRIC_LOSS_PREFIX);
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
    if (!measurement)
        return fail_memory(err);
    measurement->lacks_direction = !is_a_cost(metric, unit);
    return measurement_add_sample(arena, measurement, value, err);
}

bool worker_read_facts(struct arena *arena, const struct strings *lines, const char *name,
                       struct measurements *out, struct error *err) {
    size_t time_index = out->count;
    if (!measurements_add(arena, out, name, METRIC_TIME, UNIT_NS))
        return fail_memory(err);
    for (size_t i = 0; i < lines->count; i++) {
        const char *line = lines->items[i];
        struct measurement *time = &out->items[time_index];
        if (worker_value(line, "library"))
            time->library = worker_value(line, "library");
        if (worker_value(line, "label"))
            time->label = worker_value(line, "label");
        if (worker_value(line, "input"))
            time->input = worker_value(line, "input");
        if (!read_amount(line, "items", &time->items, err) ||
            !read_amount(line, "bytes", &time->bytes, err) ||
            (worker_value(line, "metric") &&
             !read_metric(arena, name, worker_value(line, "metric"), out, err)))
            return false;
        if (out->count - time_index - 1 > MOST_METRICS)
            return fail(err, "the worker sent over %d metrics for one benchmark", MOST_METRICS);
    }
    return true;
}
