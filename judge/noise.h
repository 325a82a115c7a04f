/* How far two results differ by chance, judged from the differences between neighbours in a
 * history. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Fewer differences than this say too little. */
enum { NOISE_LEAST_COUNT = 3 };

struct noise {
    size_t count;   /* of differences */
    double spread;  /* their root mean square */
    double largest; /* in size */
};

/* Uses levels[i] - levels[i - 1] wherever usable[i]. A step that lasts is a real change, and is
 * left out; a spike is noise, and stays. */
struct noise noise_estimate(const double *levels, const bool *usable, size_t count);

/* What a further difference exceeds, in one given direction, with about this chance. It needs
 * NOISE_LEAST_COUNT differences. */
double noise_bound(struct noise noise, double chance);

/* The value that Student's t exceeds with this chance, which is below a half. */
double student_quantile(unsigned degrees, double chance);
