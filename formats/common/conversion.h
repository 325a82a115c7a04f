/* From the units that other tools write to the ones wick stores. */
#pragma once

#include "formats/common/import.h"

#define METRIC_CPU_TIME "cpu_time"
#define METRIC_THROUGHPUT "throughput"
#define METRIC_ALLOCATED_BYTES "allocated_bytes"
#define METRIC_ITEMS_PER_SECOND "items_per_second"
#define METRIC_PEAK_RSS "peak_rss"
#define METRIC_VALUE "value"

enum dimension {
    DIMENSION_OTHER,
    DIMENSION_TIME,
    DIMENSION_BYTES,
    DIMENSION_COUNT,
    DIMENSION_RATE
};

struct conversion {
    enum dimension dimension;
    const char *unit;   /* "ns", "bytes", "count", one that ends in "/s", or the unit as written */
    const char *metric; /* what the unit measures, for a file that names no metric */
    double multiplier;
    double divisor; /* kept apart from the multiplier, as 1/1000 is not exact */
};

/* The result may point to `unit`. False when memory runs out. */
bool conversion_find(struct arena *arena, const char *unit, struct conversion *conversion);
double conversion_apply(const struct conversion *conversion, double value);

/* Whether the name may turn a time or a size into something to have more of, as "saved" does. */
bool conversion_names_gain(const char *metric);
/* Which way is better, as far as the unit and the metric's name tell. */
enum direction conversion_direction(const struct conversion *conversion, const char *metric);
