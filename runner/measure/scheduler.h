/* Paired rounds, until every benchmark is settled or the budget is spent. */
#pragma once

#include "runner/measure/pair.h"

/* The chance of a false block that a whole comparison may take. */
#define FALSE_BLOCK_RATE 0.01

struct schedule {
    const struct policy *policy;
    const struct config *config; /* says when to count instructions; NULL: never */
    double false_block_rate;
    double deadline; /* on clock_seconds; every benchmark gets one round regardless */
    unsigned least_rounds;
    unsigned most_rounds; /* 0: MOST_ROUNDS */
    double precision;     /* if set, also go on until the interval is within this of its middle */
    bool only_precision;  /* no verdict is wanted */
    struct random random;
    bool ran_out; /* set when the deadline left benchmarks open */
};

/* Inspects and measures the pairs. Settled ones drop out, so the time goes where the doubt is. */
bool schedule_run(struct arena *arena, struct schedule *schedule, struct pairs *pairs,
                  struct error *err);
