/* Milliseconds. */
#include "../workload.h"

#include <stdlib.h>
#include <time.h>

static int compare(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static uint64_t sort(unsigned percent) {
    uint32_t values[200];
    uint32_t seed = 4;
    uint64_t sum = 0;
    for (unsigned part = 0; part < percent; part++) {
        for (size_t i = 0; i < 200; i++)
            values[i] = next_random(&seed);
        qsort(values, 200, sizeof *values, compare);
        sum += values[7];
    }
    return sum;
}

/* Computes, then sleeps. A longer sleep adds no instruction. */
static uint64_t nap(unsigned percent) {
    uint64_t state = 1;
    for (unsigned i = 0; i < 10000 * percent; i++)
        state = (state ^ state >> 29) * 0xBF58476D1CE4E5B9 + i;
    nanosleep(&(struct timespec){.tv_nsec = nap_ns}, NULL);
    return state;
}

/* The edit distance of two long strings. */
static uint64_t distance(unsigned percent) {
    enum { WIDTH = 4000 };
    static unsigned row[WIDTH + 1];
    for (unsigned j = 0; j <= WIDTH; j++)
        row[j] = j;
    for (unsigned i = 1; i <= 40 * percent; i++) {
        unsigned diagonal = row[0]++;
        for (unsigned j = 1; j <= WIDTH; j++) {
            unsigned replaced = diagonal + ((i * 7 & 3) != (j * 5 >> 1 & 3));
            unsigned shifted = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = replaced < shifted ? replaced : shifted;
        }
    }
    return row[WIDTH];
}

const struct workload long_workloads[] = {
    {"sort", NULL, sort},
    {"nap", NULL, nap},
    {"distance", NULL, distance},
    {0},
};
