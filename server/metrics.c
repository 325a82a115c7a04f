#include "server/metrics.h"

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/log.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STATUSES = 600 };
static const double BUCKETS[] = {0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10};

struct route_counts {
    uint64_t by_status[STATUSES];
    uint64_t within[COUNT_OF(BUCKETS)];
    uint64_t total;
    double seconds;
};

struct metrics {
    pthread_mutex_t lock;
    int64_t started_at;
    uint64_t counters[COUNTERS];
    size_t route_count;
    struct route_counts by_route[]; /* and one more, for the table's closing row: no route */
};

struct metrics *metrics_new(void) {
    size_t count = 0;
    while (routes[count].pattern)
        count++;
    struct metrics *metrics =
        calloc(1, sizeof *metrics + (count + 1) * sizeof(struct route_counts));
    if (metrics) {
        metrics->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        metrics->started_at = clock_unix();
        metrics->route_count = count;
    }
    return metrics;
}

void metrics_count(struct metrics *metrics, enum counter counter, size_t amount) {
    pthread_mutex_lock(&metrics->lock);
    metrics->counters[counter] += amount;
    pthread_mutex_unlock(&metrics->lock);
}

void metrics_count_request(struct metrics *metrics, const struct route *route, unsigned status,
                           double seconds) {
    struct route_counts *counts =
        &metrics->by_route[route ? (size_t)(route - routes) : metrics->route_count];
    pthread_mutex_lock(&metrics->lock);
    counts->by_status[status % STATUSES]++;
    for (size_t i = 0; i < COUNT_OF(BUCKETS); i++)
        counts->within[i] += seconds <= BUCKETS[i];
    counts->total++;
    counts->seconds += seconds;
    pthread_mutex_unlock(&metrics->lock);
}

static void add_heading(struct buffer *out, const char *name, const char *type, const char *help) {
    buffer_format(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void add_single(struct buffer *out, const char *name, const char *type, const char *help,
                       uint64_t value) {
    add_heading(out, name, type, help);
    buffer_format(out, "%s %" PRIu64 "\n", name, value);
}

/* Leaves the braces open. */
static void begin_sample(struct buffer *out, const char *name, const struct route *route) {
    buffer_format(out, "%s{method=\"%s\",route=\"%s\"", name, route->method ? route->method : "any",
                  route->pattern ? route->pattern : "none");
}

#define REQUESTS "wick_http_requests_total"
#define DURATION "wick_http_request_duration_seconds"

static void add_requests(struct buffer *out, const struct route *route,
                         const struct route_counts *counts) {
    for (unsigned status = 0; status < STATUSES; status++) {
        if (counts->by_status[status] > 0) {
            begin_sample(out, REQUESTS, route);
            buffer_format(out, ",code=\"%u\"} %" PRIu64 "\n", status, counts->by_status[status]);
        }
    }
}

static void add_durations(struct buffer *out, const struct route *route,
                          const struct route_counts *counts) {
    for (size_t i = 0; i < COUNT_OF(BUCKETS); i++) {
        begin_sample(out, DURATION "_bucket", route);
        buffer_format(out, ",le=\"%g\"} %" PRIu64 "\n", BUCKETS[i], counts->within[i]);
    }
    begin_sample(out, DURATION "_bucket", route);
    buffer_format(out, ",le=\"+Inf\"} %" PRIu64 "\n", counts->total);
    begin_sample(out, DURATION "_sum", route);
    buffer_format(out, "} %.6f\n", counts->seconds);
    begin_sample(out, DURATION "_count", route);
    buffer_format(out, "} %" PRIu64 "\n", counts->total);
}

static void add_counters(struct buffer *out, const uint64_t *counters) {
    add_single(out, "wick_runs_added_total", "counter",
               "Runs that were new when they were uploaded.", counters[COUNTER_RUNS_ADDED]);
    add_single(out, "wick_connections", "gauge", "Open connections.",
               counters[COUNTER_CONNECTIONS_OPENED] - counters[COUNTER_CONNECTIONS_CLOSED]);
    add_single(out, "wick_connections_timed_out_total", "counter",
               "Connections closed for being idle or slow.",
               counters[COUNTER_CONNECTIONS_TIMED_OUT]);
    add_single(out, "wick_connections_displaced_total", "counter",
               "Connections closed because the server was full.",
               counters[COUNTER_CONNECTIONS_DISPLACED]);
    add_single(out, "wick_log_lines_dropped_total", "counter",
               "Messages not logged because stderr was full.", log_dropped());
}

/* Left out where there is no /proc. */
static void add_memory(struct buffer *out) {
    struct buffer statm = {0};
    struct error ignored;
    const char *pages = file_read("/proc/self/statm", 4096, &statm, &ignored)
                            ? strchr(buffer_text(&statm), ' ')
                            : NULL;
    if (pages)
        add_single(out, "process_resident_memory_bytes", "gauge", "Resident memory.",
                   strtoull(pages, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE));
    buffer_release(&statm);
}

void metrics_write(struct metrics *metrics, struct buffer *out) {
    pthread_mutex_lock(&metrics->lock);
    add_heading(out, REQUESTS, "counter", "Requests that were answered.");
    for (size_t i = 0; i <= metrics->route_count; i++)
        add_requests(out, &routes[i], &metrics->by_route[i]);
    add_heading(out, DURATION, "histogram", "From a request's headers until its answer is ready.");
    for (size_t i = 0; i <= metrics->route_count; i++)
        if (metrics->by_route[i].total > 0)
            add_durations(out, &routes[i], &metrics->by_route[i]);
    add_counters(out, metrics->counters);
    pthread_mutex_unlock(&metrics->lock);
    add_single(out, "process_start_time_seconds", "gauge", "When the server started, since 1970.",
               (uint64_t)metrics->started_at);
    add_memory(out);
}
