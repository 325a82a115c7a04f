/* What a benchmark's process uses of the files that its earlier runs have written. For rewrites.c.
 */
#pragma once

#include "engine/pipeline/experiment.h"
#include "runner/survey/trace.h"

/* One traced process, for all of a group of trials on one side. */
struct inquiry {
    struct experiment *experiment;
    struct arena scratch;
    struct site site;
    struct trace trace;
    double began;
    struct strings tools_files;     /* sorted */
    const struct strings *products; /* sorted: see list_products */
};

/* Fills in the last ones but `products`. The caller releases `scratch`. */
bool inquiry_trace(struct inquiry *inquiry, struct trial *const *trials, size_t count,
                   enum role role, struct error *err);
/* Whether an earlier run wrote that file, and this one depends on it. To look at one and then write
 * it is what programs do with their output. */
bool inquiry_is_left_over(const struct inquiry *inquiry, const struct use *use);

/* strays.c: such files outside the checkout. */

struct haul {
    struct strings paths;
    /* One of them that is taken for a cache. A `prepare` may well have made the others, once and
     * for all; or each run writes them again, as it would a log. */
    const char *cache;
    struct strings built; /* others, which a build has written: data, or the cache of a trial run */
};
/* Adds those of a traced run. */
bool strays_list(const struct inquiry *inquiry, struct haul *haul, struct error *err);
/* Whether the sides work with folders of their own, and keep their strays there. Moves what turns
 * out to be a cache from `built` to `paths`. */
bool strays_try_parting(struct experiment *experiment, struct trial *const *trials, size_t count,
                        struct haul *haul, bool *can_part, struct error *err);
