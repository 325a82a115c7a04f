/* The list of benchmarks, and what a benchmark can say about itself. */
#include "wick_session.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct wick_benchmark *benchmarks;
static size_t benchmark_count;
static char first_mistake[256];

static void note_mistake(const char *problem, const char *name) {
    if (!*first_mistake)
        snprintf(first_mistake, sizeof first_mistake, "wick_add: %s: '%s'", problem, name);
}

static bool is_valid_name(const char *name) {
    for (const char *c = name; *c; c++)
        if ((unsigned char)*c < ' ')
            return false;
    return *name != '\0';
}

static bool make_room(void) {
    bool is_full = (benchmark_count & (benchmark_count - 1)) == 0;
    void *grown =
        is_full ? realloc(benchmarks, (benchmark_count * 2 + 1) * sizeof *benchmarks) : benchmarks;
    if (grown)
        benchmarks = grown;
    return grown != NULL;
}

/* Registers it under a copy of the name, with the suffix. */
static void add(struct wick_benchmark benchmark, const char *name, const char *suffix) {
    if (!name || !benchmark.function || !is_valid_name(name)) {
        note_mistake("a benchmark needs a function and a printable name", name ? name : "");
        return;
    }
    size_t size = strlen(name) + strlen(suffix) + 1;
    benchmark.name = make_room() ? malloc(size) : NULL;
    if (!benchmark.name) {
        note_mistake("out of memory", name);
        return;
    }
    snprintf(benchmark.name, size, "%s%s", name, suffix);
    benchmarks[benchmark_count++] = benchmark;
}

void wick_add_with(const char *name, wick_function *function, void *context) {
    add((struct wick_benchmark){.function = function, .context = context}, name, "");
}

void wick_add_sweep(const char *name, wick_function *function, const int64_t *values,
                    size_t count) {
    if (!values || count == 0)
        note_mistake("a sweep needs values", name ? name : "");
    for (size_t i = 0; values && i < count; i++) {
        char suffix[32];
        snprintf(suffix, sizeof suffix, "/%" PRId64, values[i]);
        add((struct wick_benchmark){.function = function, .parameter = values[i]}, name, suffix);
    }
}

void wick_add_range(const char *name, wick_function *function, int64_t first, int64_t last,
                    int64_t factor) {
    if (first < 1 || last < first || factor < 2) {
        note_mistake("a range needs 1 <= first <= last, and a factor of 2 or more",
                     name ? name : "");
        return;
    }
    for (int64_t value = first; value<last; value = value> last / factor ? last : value * factor)
        wick_add_sweep(name, function, &value, 1);
    wick_add_sweep(name, function, &last, 1);
}

void wick_add(const char *name, wick_function *function) {
    wick_add_with(name, function, NULL);
}

const struct wick_benchmark *wick_benchmarks(size_t *count, const char **mistake) {
    *count = benchmark_count;
    *mistake = *first_mistake ? first_mistake : NULL;
    return benchmarks;
}

void wick_forget_benchmarks(void) {
    while (benchmark_count)
        free(benchmarks[--benchmark_count].name);
    free(benchmarks);
    benchmarks = NULL;
}

void *wick_context(const wick_timer *timer) {
    return ((const struct wick_session *)timer)->benchmark->context;
}

int64_t wick_parameter(const wick_timer *timer) {
    return ((const struct wick_session *)timer)->benchmark->parameter;
}

bool wick_verifying(const wick_timer *timer) {
    return ((const struct wick_session *)timer)->verifying;
}

void wick_fail(wick_timer *timer, const char *format, ...) {
    struct wick_session *session = (struct wick_session *)timer;
    timer->calls_left = 0;
    session->finished = true;
    if (*session->failure)
        return;
    va_list arguments;
    va_start(arguments, format);
    if (vsnprintf(session->failure, sizeof session->failure, format, arguments) <= 0)
        snprintf(session->failure, sizeof session->failure, "failed");
    va_end(arguments);
}

void wick_skip(wick_timer *timer, const char *reason) {
    struct wick_session *session = (struct wick_session *)timer;
    session->is_skipped |= !*session->failure;
    wick_fail(timer, "%s", reason && *reason ? reason : "skipped");
}

static bool is_word(const char *text) {
    return text && is_valid_name(text) && !strchr(text, ' ') && strlen(text) < 64;
}

void wick_set_metric(wick_timer *timer, const char *name, const char *unit, double value) {
    struct wick_session *session = (struct wick_session *)timer;
    if (!is_word(name) || !is_word(unit) || !(value > -0x1p64 && value < 0x1p64)) {
        wick_fail(timer, "wick_set_metric: needs a name and a unit of one short word each, and a "
                         "value within 2^64 of 0");
        return;
    }
    size_t index = 0;
    while (index < session->metric_count && strcmp(session->metrics[index].name, name) != 0)
        index++;
    if (index == sizeof session->metrics / sizeof *session->metrics) {
        wick_fail(timer, "wick_set_metric: no room for '%s', after 16 others", name);
        return;
    }
    struct wick_metric *metric = &session->metrics[index];
    session->metric_count += index == session->metric_count;
    snprintf(metric->name, sizeof metric->name, "%s", name);
    snprintf(metric->unit, sizeof metric->unit, "%s", unit);
    metric->value = value;
}

void wick_set_bytes_handled(wick_timer *timer, size_t bytes) {
    ((struct wick_session *)timer)->bytes = bytes;
}

void wick_set_label(wick_timer *timer, const char *label) {
    struct wick_session *session = (struct wick_session *)timer;
    snprintf(session->label, sizeof session->label, "%s", label ? label : "");
}

void wick_set_size(wick_timer *timer, size_t bytes) {
    struct wick_session *session = (struct wick_session *)timer;
    session->has_size = true;
    session->size = bytes;
}

void wick_set_items(wick_timer *timer, size_t items) {
    ((struct wick_session *)timer)->items = items;
}

void wick_set_library(wick_timer *timer, const char *name, const char *version) {
    struct wick_session *session = (struct wick_session *)timer;
    bool has_version = version && *version;
    snprintf(session->library, sizeof session->library, "%s%s%s", name ? name : "",
             has_version ? " " : "", has_version ? version : "");
}

/* FNV-1a. Stored fingerprints depend on it, so it cannot change. */
void wick_input(wick_timer *timer, const void *bytes, size_t size) {
    struct wick_session *session = (struct wick_session *)timer;
    if (!session->verifying)
        return;
    if (!session->has_input)
        session->input = 0xCBF29CE484222325;
    session->has_input = true;
    for (size_t i = 0; i < size; i++)
        session->input = (session->input ^ ((const unsigned char *)bytes)[i]) * 0x100000001B3;
}

size_t wick_next_batch(wick_timer *timer) {
    struct wick_session *session = (struct wick_session *)timer;
    size_t calls = session->finished ? 0 : session->step(session);
    session->finished = calls == 0;
    return calls;
}

void wick_run_session(struct wick_session *session) {
    session->benchmark->function(&session->timer);
    if (!session->finished)
        wick_fail(&session->timer, "the function returned before its loop ended: "
                                   "write while (wick_loop(t)) with no break or return");
}
