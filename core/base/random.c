#include "core/base/random.h"

#include <sodium.h>

struct random random_fresh(void) {
    struct random random;
    randombytes_buf(&random.state, sizeof random.state);
    return random;
}

uint64_t random_next(struct random *random) {
    uint64_t mixed = random->state += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB;
    return mixed ^ mixed >> 31;
}

uint64_t random_below(struct random *random, uint64_t bound) {
    return random_next(random) % bound;
}

double random_uniform(struct random *random) {
    return ((double)(random_next(random) >> 12) + 0.5) * 0x1p-52;
}
