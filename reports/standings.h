/* A comparison's rows, gathered by benchmark. Each benchmark is in one group, by the most urgent of
 * its verdicts. The headline and the tables both count these, and so they agree. */
#pragma once

#include "core/model/comparison.h"

/* Most urgent first. */
enum group_kind {
    GROUP_FAILED,
    GROUP_BLOCKING,
    GROUP_LOOK,     /* whatever its verdict */
    GROUP_UNJUDGED, /* removed, incomparable, or with no estimate */
    GROUP_INCONCLUSIVE,
    GROUP_ACCEPTED,
    GROUP_TOLERATED, /* regressed, but not gated */
    GROUP_CHANGED,   /* in a metric that has no direction, and is not gated */
    GROUP_IMPROVED,
    GROUP_UNCHANGED,
    GROUP_ADDED,
    GROUP_COUNT
};

/* One benchmark. */
struct standing {
    const struct row *const *rows; /* its time first */
    size_t row_count;
    const struct row *lead; /* the row that puts it in its group */
    double memory_growth;   /* the largest of its memory and sizes, if that is large; else 0 */
};

struct group {
    struct standing *items; /* the largest change first */
    size_t count;
};

struct standings {
    struct group groups[GROUP_COUNT];
    size_t compared; /* benchmarks whose group rests on an estimate */
    size_t unjudged; /* those of the base with a result that matters and has no verdict */
};

/* A NULL comparison has no benchmarks. False when memory runs out. */
bool standings_build(struct arena *arena, const struct comparison *comparison,
                     struct standings *standings);

/* NULL if the benchmark has no such metric. */
const struct row *standing_row(const struct standing *standing, const char *metric);
/* The row that gives its time as bytes or items per second; may be NULL. */
const struct row *standing_rate(const struct standing *standing);
/* Whether a row has more to tell than noise, or than the benchmark's time has told. */
bool standing_has_news(const struct standing *standing, const struct row *row);
