/* What a search for the first slow commit found. Everything it points to lives in one arena. */
#pragma once

#include "core/model/comparison.h"

enum bisection_answer {
    BISECTION_COMMIT,        /* `bad` did it */
    BISECTION_RANGE,         /* a commit after `good`, up to `bad`; the others cannot be measured */
    BISECTION_GRADUAL,       /* it builds up from `good` to `bad`, with no single step */
    BISECTION_NO_DIFFERENCE, /* `bad` is no worse than `good` */
    BISECTION_INCONCLUSIVE,  /* the measuring could not tell whether it is */
};

struct bisection {
    enum bisection_answer answer;
    struct commit good;
    struct commit bad;
    /* The benchmark that was followed, from `good` to `bad`. Its name is NULL for no difference. */
    struct row row;
    struct strings skipped; /* the SHAs in that range that could not be measured */
    size_t comparisons;
    size_t others; /* other results that got worse between the two ends of the search */
};
