#include "runner/doctor/doctor.h"

#include "core/base/random.h"
#include "libwick/wick.h"

#include <stdlib.h>

static void computing(wick_timer *timer) {
    struct random random = {1};
    while (wick_loop(timer))
        wick_keep(random_next(&random) % 1000003);
}

static void allocating(wick_timer *timer) {
    enum { BLOCKS = 500 };
    void *blocks[BLOCKS];
    while (wick_loop(timer)) {
        for (size_t i = 0; i < BLOCKS; i++)
            blocks[i] = malloc(16 + i % 7 * 40);
        wick_keep(blocks);
        for (size_t i = 0; i < BLOCKS; i++)
            free(blocks[i]);
    }
}

static void reading_memory(wick_timer *timer) {
    enum { CELLS = 1 << 20, STEPS = 20000 };
    static uint32_t cells[CELLS];
    /* One cycle through every cell, in an order that no prefetcher follows. */
    for (uint32_t i = 0; i < CELLS; i++)
        cells[i] = (i * 1664525 + 1013904223) % CELLS;
    uint32_t at = 0;
    while (wick_loop(timer)) {
        for (int step = 0; step < STEPS; step++)
            at = cells[at];
        wick_keep(at);
    }
}

int doctor_serve_workloads(void) {
    wick_add("computing", computing);
    wick_add("allocating", allocating);
    wick_add("reading memory", reading_memory);
    return wick_main(0, NULL);
}
