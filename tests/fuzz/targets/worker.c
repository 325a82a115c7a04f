/* A worker's reply, as that to `time` and as that to `inspect`. */
#include "fuzz.h"

#include "runner/suites/worker.h"

bool fuzz_one(struct arena *arena, const struct buffer *input, struct error *err) {
    struct process_result result = {0};
    struct worker_reply replies[2];
    size_t count = COUNT_OF(replies);
    buffer_add(&result.reply, input->data, input->size);
    buffer_add(&result.log, input->data, input->size);
    bool ok = worker_read_replies(arena, &result, replies, &count, err);
    process_result_release(&result);

    if (!ok)
        return false;
    const struct worker_reply *last = &replies[count - 1];
    if (last->failure)
        return fail(err, "%s", last->failure);
    struct run run = {0};
    uint64_t calls = 0;
    if (!worker_read_facts(arena, &last->lines, "s/a", &run.measurements, err) ||
        !worker_read_timing(arena, &last->lines, &calls, run.measurements.items, err))
        return false;
    REQUIRE(calls > 0);
    fuzz_use_run(arena, &run);
    return true;
}
