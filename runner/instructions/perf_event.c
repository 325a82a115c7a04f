#include "runner/instructions/instructions.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

const struct perf_event perf_instructions = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS};

/* For children, wick's own counter stays off, and their copies of it start when they exec. */
static int open_counter(struct perf_event event, bool for_children) {
    struct perf_event_attr attributes = {
        .type = event.type,
        .size = sizeof attributes,
        .config = event.config,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = for_children,
        .inherit = for_children,
        .enable_on_exec = for_children,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    return (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

/* Some virtual machines grant a counter that stays at 0, and one that had to share its hardware
 * missed part of the run. */
static bool read_counter(int counter, double *count) {
    struct {
        uint64_t value, time_enabled, time_running;
    } reading;
    if (read(counter, &reading, sizeof reading) != sizeof reading)
        return false;
    *count = (double)reading.value;
    return reading.value > 0 && reading.time_running == reading.time_enabled;
}

bool perf_event_works(struct perf_event event) {
    int counter = open_counter(event, false);
    if (counter < 0)
        return false;
    double count;
    bool works = read_counter(counter, &count);
    close(counter);
    return works;
}

bool perf_event_count(struct perf_event event, const struct process_options *options, double *count,
                      struct error *err) {
    int counter = open_counter(event, true);
    if (counter < 0)
        return fail_errno(err, "cannot open a hardware counter");
    struct process_result result;
    bool ok = process_run(options, &result, err) && process_check(&result, "the command", err) &&
              (read_counter(counter, count) || fail(err, "the hardware counter missed the run"));
    process_result_release(&result);
    close(counter);
    return ok;
}
