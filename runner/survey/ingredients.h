/* What a build took from outside its checkout, as `tracer --preload` has reported it. */
#pragma once

#include "runner/survey/trace.h"

struct ingredients {
    const char *checkout;
    const char *cache;       /* which holds the checkout, and what wick lends to builds */
    struct trace_log report; /* sorted */
    bool has_unseen;         /* it used the network, or ran a program that cannot be watched */
};

/* Fills in the last two, once the build has ended. */
bool ingredients_read(struct arena *arena, const char *report, struct ingredients *ingredients,
                      struct error *err);

/* Fails, and names the file, if the build compiled in an installed or working-tree copy of one of
 * the project's own headers or static libraries. Lists its spare headers: see spare_headers.h. */
bool ingredients_check(const struct ingredients *ingredients, struct error *err);

/* Writes to `list` which files it read or asked about there, and whether anything went unseen. */
bool ingredients_list(const struct ingredients *ingredients, const char *list, struct error *err);
/* Whether a build would find those as they were, and no other build of this process has read a file
 * that is newer than the list. What went unseen is taken to stay so for
 * an hour at most, and only within one wick process. */
bool ingredients_are_current(const char *list);

/* For this module: whether it is a regular file that was there before the build, outside the
 * cache. */
bool ingredient_is_foreign(const struct ingredients *ingredients, const char *path);
