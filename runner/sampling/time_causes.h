/* The functions that account for a measured change in time, found by sampling. */
#pragma once

#include "core/model/comparison.h"
#include "runner/measure/trial.h"

/* Otherwise, sampling is unlikely to name anything. */
static inline bool estimate_excludes_zero(const struct estimate *estimate) {
    return estimate->low > 0 || estimate->high < 0;
}

struct time_causes {
    struct cause *causes; /* largest change first; only those that stand out from the noise */
    size_t count;
    const char *flame_graph; /* SVG; NULL when there were too few samples */
    bool is_interpreted;     /* the causes are functions of Python or JavaScript */
    const char *failure;     /* why it could not be sampled; may be NULL */
};

/* `row` is the paired trial's time, with an estimate. A benchmark that cannot be sampled is no
 * error. */
bool time_causes_find(struct arena *arena, const struct trial *trial, const struct row *row,
                      struct time_causes *found, struct error *err);
