/* The functions that the calibration measures, with wick and with its peers. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct workload {
    const char *name;
    void (*set_up)(void); /* may be NULL */
    /* Does `percent` hundredths of its usual work. */
    uint64_t (*run)(unsigned percent);
};

/* Each list ends with a NULL name. A program links one set of three. */
extern const struct workload small_workloads[], heap_workloads[], long_workloads[];

/* From the knobs.c that the calibration writes for each commit. */
unsigned work_percent(const char *name);
extern const unsigned scattered_per_mille;
extern const unsigned nap_ns;

static inline uint32_t next_random(uint32_t *state) {
    *state = *state * 1664525 + 1013904223;
    return *state >> 8;
}

/* An operation too short to scale gets its extra work as an extra step now and then. */
#define FOR_EACH_STEP(percent) \
    static unsigned owed;      \
    for (owed += (percent); owed >= 100; owed -= 100)

/* Zeroed memory, or the end of the program. */
void *allocate(size_t count, size_t size);

#ifdef __cplusplus
}
#endif
