#include "core/stats/summary.h"

#include <math.h>
#include <stdlib.h>

static int compare_values(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

void stats_sort(double *values, size_t count) {
    /* Up to here, insertion is several times quicker than qsort. */
    enum { FEW = 32 };
    if (count > FEW) {
        qsort(values, count, sizeof *values, compare_values);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        double value = values[i];
        size_t place = i;
        for (; place > 0 && values[place - 1] > value; place--)
            values[place] = values[place - 1];
        values[place] = value;
    }
}

/* Hoare's selection. Some orders give it bad pivots throughout, so it gives up and sorts. */
double stats_select(double *values, size_t count, size_t rank) {
    enum { MOST_PASSES = 48 };
    ptrdiff_t wanted = (ptrdiff_t)rank, passes = 0;
    for (ptrdiff_t first = 0, last = (ptrdiff_t)count - 1; first < last;) {
        if (++passes > MOST_PASSES) {
            stats_sort(values + first, (size_t)(last - first + 1));
            break;
        }
        double pivot = values[wanted];
        ptrdiff_t up = first, down = last;
        while (up <= down) {
            while (values[up] < pivot)
                up++;
            while (pivot < values[down])
                down--;
            if (up <= down) {
                double swapped = values[up];
                values[up++] = values[down];
                values[down--] = swapped;
            }
        }
        if (down < wanted)
            first = up;
        if (wanted < up)
            last = down;
    }
    return values[rank];
}

double stats_median(double *values, size_t count) {
    if (count == 0)
        return 0;
    double upper = stats_select(values, count, count / 2), lower = values[0];
    if (count % 2)
        return upper;
    for (size_t i = 1; i < count / 2; i++)
        lower = values[i] > lower ? values[i] : lower;
    return lower / 2 + upper / 2;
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
    stats_sort(values, count);
    double upper = values[count / 2];
    double median = count % 2 ? upper : values[count / 2 - 1] / 2 + upper / 2;
    /* Ranks in integers: in floating point, 0.2 * 15 is a little over 3. */
    return (struct summary){.value = median,
                            .low = values[0],
                            .open = values[(count + 4) / 5 - 1],
                            .close = values[(4 * count + 4) / 5 - 1],
                            .high = values[count - 1],
                            .mean = stats_mean(values, count),
                            .count = count};
}

double stats_least(const double *values, size_t count) {
    double least = INFINITY;
    for (size_t i = 0; i < count; i++)
        least = fmin(least, values[i]);
    return least;
}
