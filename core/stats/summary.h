/* OHLC candles and order statistics. */
#pragma once

#include <stddef.h>

struct summary {
    double value; /* the median */
    double low;
    double open;  /* number ceil(0.2 n) of the sorted samples, counting from 1 */
    double close; /* number ceil(0.8 n) */
    double high;
    double mean;
    size_t count; /* 0: there is no result */
};

void stats_sort(double *values, size_t count);
/* These two reorder `values`, and the first leaves them sorted. The median of nothing is 0. */
struct summary stats_summarise(double *values, size_t count);
double stats_median(double *values, size_t count);
/* What would be at index `rank` if `values` were sorted, in linear time on average. It moves that
 * value there, with none larger before it and none smaller after. */
double stats_select(double *values, size_t count, size_t rank);
double stats_mean(const double *values, size_t count);
/* Infinite for no values. */
double stats_least(const double *values, size_t count);
