/* The files in which the two sides of a comparison differ, by how they may bear on its work. */
#pragma once

#include "engine/pipeline/sides.h"

/* What an edited file seems to be. */
enum edit_kind {
    BENCHMARKS,
    SMALLER_DATA,
    BESIDE_BENCHMARKS, /* in a file that has some, or is named for them */
    READ_DATA,
    /* These may set a size, but may also be under test. */
    TESTS,
    TOOLS,
    BUILD_SCRIPTS,
    PRODUCT,
    UNREAD_DATA, /* it may be compiled in */
    /* These go along with edited benchmarks, which may have moved there, or may use them. */
    COMPANIONS,
    HARMLESS,
    KIND_COUNT
};

struct edit_kinds {
    struct strings found[KIND_COUNT];
    struct new_data data; /* these two as in struct unshared */
    const char *inseparable;
    const char *replaced; /* a part of the base's workload that gave way to the head's; or NULL */
};

/* Once the sides are measured. Finds nothing if the change touches no benchmark, and replaces no
 * workload. */
bool edit_kinds_find(struct experiment *experiment, struct sides_plan *plan,
                     struct edit_kinds *kinds, struct error *err);
