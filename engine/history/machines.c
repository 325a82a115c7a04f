/* Which testbeds are one machine, as far as one benchmark's results tell. */
#include "core/base/text.h"
#include "core/model/clocks.h"
#include "engine/history/source.h"

/* Whether `full` says all that `vague` does. */
static bool covers(const struct testbed *full, const struct testbed *vague) {
    const char *unclocked;
    clock_of(full->cpu, &unclocked);
    return (!vague->cpu || text_equal(vague->cpu, full->cpu) ||
            text_equal(vague->cpu, unclocked)) &&
           (!vague->cores || vague->cores == full->cores) &&
           (!vague->compiler || text_equal(vague->compiler, full->compiler));
}

const size_t *results_find_machines(const struct history *history, const struct results *results,
                                    struct arena *arena) {
    struct arena work = {0};
    size_t *machines = arena_alloc(arena, history->testbed_count, sizeof *machines);
    size_t *present = arena_alloc(&work, history->testbed_count, sizeof *present), count = 0;
    if (!machines || !present) {
        arena_release(&work);
        return NULL;
    }
    for (size_t i = 0; i < history->testbed_count; i++)
        machines[i] = NOWHERE;
    for (size_t i = 0; i < results->count; i++) {
        size_t testbed = results->items[i].run->testbed;
        if (machines[testbed] == NOWHERE)
            present[count++] = machines[testbed] = testbed;
    }
    for (size_t i = 0; i < count; i++) {
        size_t *machine = &machines[present[i]];
        for (size_t k = 0; k < count; k++)
            if (covers(&history->testbeds[present[k]], &history->testbeds[*machine]))
                *machine = present[k];
    }
    arena_release(&work);
    return machines;
}

bool result_is_exact(const struct result *result) {
    return result->summary.count == 1 && unit_is_exact(result->description->unit) &&
           (result->run->compared || text_equal(result->run->stored->run.source, SOURCE_RUN));
}

/* Libraries choose their instructions by the processor. */
bool counts_compare(const struct history *history, const struct result *one,
                    const struct result *other) {
    return one->run->testbed == other->run->testbed ||
           (!text_equal(one->description->metric, METRIC_INSTRUCTIONS) &&
            text_equal(history->testbeds[one->run->testbed].compiler,
                       history->testbeds[other->run->testbed].compiler));
}
