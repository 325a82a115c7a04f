/* A worker's reply, as that to `time` and as that to `inspect`. */
#include "fuzz.h"

#include "runner/suites/worker.h"

bool fuzz_one(struct arena *arena, const struct buffer *input, struct error *err) {
    struct process_result result = {0};
    struct strings lines = {0};
    buffer_add(&result.reply, input->data, input->size);
    buffer_add(&result.log, input->data, input->size);
    bool ok = worker_read_lines(arena, &result, &lines, err);
    process_result_release(&result);

    struct run run = {0};
    uint64_t calls = 0;
    if (!ok || !worker_read_facts(arena, &lines, "s/a", &run.measurements, err) ||
        !worker_read_timing(arena, &lines, &calls, run.measurements.items, err))
        return false;
    REQUIRE(calls > 0);
    fuzz_use_run(arena, &run);
    return true;
}
