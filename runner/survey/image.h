/* Two builds of one program or shared library, compared apart from where things lie in them. */
#pragma once

#include "core/base/buffer.h"

enum difference {
    DIFFERENCE_NONE,      /* in what is loaded; debugging information may differ */
    DIFFERENCE_FUNCTIONS, /* a run that enters none of those listed is the same in both */
    DIFFERENCE_ANY,       /* data of the base's differs, or there is no telling */
};

/* A checkout, and a file's path in it. Both checkouts' paths have the same length. */
struct image_source {
    const char *checkout;
    const char *path;
};

/* Appends to `watch` a line "OFFSET SIZE" for each function of the head's that is new or changed.
 * Functions are told apart only in position-independent x86-64 files that have their symbols. */
bool image_compare(struct image_source base, struct image_source head, enum difference *difference,
                   struct buffer *watch, struct error *err);
