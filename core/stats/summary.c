#include "core/stats/summary.h"

#include <stdlib.h>

static int compare_values(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

void stats_sort(double *values, size_t count) {
    if (count > 1)
        qsort(values, count, sizeof *values, compare_values);
}

double stats_median(double *values, size_t count) {
    if (count == 0)
        return 0;
    stats_sort(values, count);
    return count % 2 ? values[count / 2] : values[count / 2 - 1] / 2 + values[count / 2] / 2;
}

double stats_mean(const double *values, size_t count) {
    long double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return count ? (double)(sum / count) : 0;
}

struct summary stats_summarise(double *values, size_t count) {
    if (count == 0)
        return (struct summary){0};
    double median = stats_median(values, count);
    /* Ranks in integers: in floating point, 0.2 * 15 is a little over 3. */
    return (struct summary){.value = median,
                            .low = values[0],
                            .open = values[(count + 4) / 5 - 1],
                            .close = values[(4 * count + 4) / 5 - 1],
                            .high = values[count - 1],
                            .mean = stats_mean(values, count),
                            .count = count};
}
