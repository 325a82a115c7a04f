/* Finding the commit that made a benchmark worse, by paired comparisons. */
#pragma once

#include "core/model/bisection.h"
#include "engine/job.h"

struct bisect_request {
    const char *good;
    const char *bad;
    const char *metric; /* NULL: those that gate, and failing that any */
    double budget;      /* seconds for each comparison; 0: the default */
};

/* Follows the result that got worst, along first parents. Records nothing. */
bool bisect(struct job *job, struct arena *arena, const struct bisect_request *request,
            struct bisection *bisection, struct error *err);
