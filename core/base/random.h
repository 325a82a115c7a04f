/* A small seeded generator (SplitMix64) for coin flips and jitter. Not for secrets. */
#pragma once

#include <stdint.h>

struct random {
    uint64_t state; /* the seed */
};

/* Seeded by the system. */
struct random random_fresh(void);
uint64_t random_next(struct random *random);
/* In [0, bound), for a bound above 0. */
uint64_t random_below(struct random *random, uint64_t bound);
/* In (0, 1). */
double random_uniform(struct random *random);
