/* Two builds of one program or shared library, compared apart from where things lie in them. */
#pragma once

#include "core/base/arena.h"
#include "core/base/hash.h"

enum difference {
    DIFFERENCE_NONE,      /* in what is loaded; debugging information may differ */
    DIFFERENCE_FUNCTIONS, /* a run that meets none of the listed changes is the same in both */
    DIFFERENCE_ANY,       /* there is no telling */
};

/* A checkout, and a file's path in it. Both checkouts' paths have the same length. */
struct image_source {
    const char *checkout;
    const char *path;
};

/* The lists are for DIFFERENCE_FUNCTIONS. */
struct image_changes {
    enum difference difference;
    /* Lines "OFFSET SIZE", at least one: the head's code that is new, has changed, or may lead to
     * changed data. */
    const char *watch;
    struct strings exports; /* sorted: the names by which other files would meet a change */
};

/* Changes are told apart only in position-independent x86-64 files that have their symbols. */
bool image_compare(struct arena *arena, struct image_source base, struct image_source head,
                   struct image_changes *changes, struct error *err);

/* Of a file's code and data: without symbols, debugging information and build ids, and alike for
 * the path of every checkout in the `cache`. Of all the bytes of a file that is no 64-bit ELF. */
struct digest image_digest(const char *path, const char *cache);
