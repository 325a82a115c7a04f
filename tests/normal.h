/* Noise for made-up measurements. */
#pragma once

#include "core/base/random.h"

#include <math.h>

/* Standard normal. */
static inline double random_normal(struct random *random) {
    double radius = sqrt(-2 * log(random_uniform(random)));
    return radius * cos(2 * M_PI * random_uniform(random));
}
