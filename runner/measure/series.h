/* One metric's changes, round by round, and what they show so far. */
#pragma once

#include "core/model/policy.h"
#include "judge/sequential.h"

/* How sure a bound must be. Blocking takes far more evidence than clearing. */
struct standards {
    struct boundary *block;
    struct boundary *clear;
};

struct round_series {
    const char *metric;
    bool higher_is_better;
    struct limit limit;
    double *changes; /* sorted */
    size_t rounds;
    struct estimate estimate; /* these two are kept by series_judge */
    enum verdict verdict;
};

/* For a series with fewer than MOST_ROUNDS. */
bool series_add(struct arena *arena, struct round_series *series, double change, struct error *err);
void series_judge(struct round_series *series, struct standards standards);
/* Whether more rounds are unlikely to change the verdict. */
bool series_is_settled(const struct round_series *series);
