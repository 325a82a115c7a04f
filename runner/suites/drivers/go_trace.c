#include "runner/suites/drivers/go_trace.h"

#include "core/base/text.h"

#include <stdlib.h>
#include <string.h>

static const double SMALLEST_HEAP = 4 << 20;
static const double PARALLEL_SHARE = 0.25;
/* A set-up may take far longer than the timed loop, so a stretch of this many lists and
 * milliseconds will do too. */
static const double TELLING_LISTS = 2, TELLING_MS = 15;

/* "gc 3 @0.01s 2%: 0.01+0.5+0.002 ms clock, 0.01+0.1/0.2/0+0 ms cpu, 4->4->0 MB, 5 MB goal, 1 P" */
static void read_collection(char *line, struct go_trace *trace) {
    /* The clock's times hold a neighbour's, and the program's own work meanwhile. */
    char *times = strstr(line, " clock, "), *goal = strstr(line, " MB, ");
    double bytes = goal ? strtod(goal + strlen(" MB, "), NULL) * (1 << 20) : 0;
    if (!times || bytes < trace->heap_goal)
        return;
    trace->heap_goal = bytes;
    trace->collection_seconds = 0;
    times += strlen(" clock, ");
    do
        trace->collection_seconds += 1e-3 * strtod(times, &times);
    while ((*times == '+' || *times == '/') && *++times);
}

/* "  G7: status=4(GC worker (idle)) m=-1". Ends the line after "  G7", and returns what follows the
 * equals sign; NULL for any other line. */
static const char *split_goroutine(char *line) {
    char *status = text_starts_with(line, "  G") ? strstr(line, ": status=") : NULL;
    if (!status)
        return NULL;
    *status = '\0';
    return status + strlen(": status=");
}

/* The runtime's own goroutines are known by what they wait for. */
static bool find_runtime(struct arena *arena, const char *log, struct strings *names,
                         struct error *err) {
    char *copy = arena_text(arena, log);
    if (!copy)
        return fail_memory(err);
    for (char *line; (line = text_next_line(&copy));) {
        const char *status = split_goroutine(line);
        if (status && !strstr(status, "(GC assist") &&
            (strstr(status, "(GC ") || strstr(status, "(force gc") ||
             strstr(status, "(finalizer")) &&
            !strings_add_once(arena, names, line, err))
            return false;
    }
    return true;
}

/* "SCHED 12ms: ..." starts a list of goroutines, which stands for the time since the last one. */
bool go_trace_read(struct arena *arena, char *log, struct go_trace *trace, struct error *err) {
    struct strings runtime = {0};
    *trace = (struct go_trace){.heap_goal = SMALLEST_HEAP};
    if (!find_runtime(arena, log, &runtime, err))
        return false;
    double last = -1, step = 0, whole = 0, parallel = 0, stretch = 0;
    unsigned ready = 0, lists = 0;
    for (char *line; (line = text_next_line(&log));) {
        const char *status = split_goroutine(line);
        if (text_starts_with(line, "SCHED ")) {
            double now = strtod(line + strlen("SCHED "), NULL);
            step = last < 0 ? 0 : now - last;
            whole += step;
            last = now;
            if (ready < 2)
                stretch = lists = 0;
            ready = 0;
        } else if (text_starts_with(line, "gc ")) {
            read_collection(line, trace);
        } else if (status && (text_starts_with(status, "1(") || text_starts_with(status, "2(")) &&
                   !strings_contain(&runtime, line) && ++ready == 2) {
            trace->has_overlap = true;
            parallel += step;
            stretch += step;
            trace->is_parallel |= ++lists >= TELLING_LISTS && stretch >= TELLING_MS;
        }
    }
    /* Only the end of a log is kept. With no second list in that, goroutines are legion. */
    trace->is_parallel |= whole > 0 ? parallel > PARALLEL_SHARE * whole : ready >= 2;
    return true;
}
