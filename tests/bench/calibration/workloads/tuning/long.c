/* Milliseconds. */
#include "../workload.h"

static uint64_t collatz(unsigned percent) {
    uint64_t steps = 0;
    for (uint64_t start = 100000; start < 100000 + 100 * percent; start++)
        for (uint64_t n = start; n != 1; steps++)
            n = n % 2 ? 3 * n + 1 : n / 2;
    return steps;
}

static uint64_t orbits(unsigned percent) {
    uint64_t steps = 0;
    for (unsigned row = 0; row < percent; row++) {
        for (int column = 0; column < 500; column++) {
            double x = 0, y = 0;
            for (int i = 0; i < 200 && x * x + y * y < 4; i++, steps++) {
                double next = x * x - y * y + column / 200.0 - 2;
                y = 2 * x * y + row % 5 / 10.0;
                x = next;
            }
        }
    }
    return steps;
}

const struct workload long_workloads[] = {
    {"collatz", NULL, collatz},
    {"orbits", NULL, orbits},
    {0},
};
