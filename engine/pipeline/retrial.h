/* A further comparison of the same two commits, and what its result does to the first. */
#pragma once

#include "engine/pipeline/task.h"
#include "judge/judge.h"

/* The first comparison, and how it came about. */
struct check {
    struct compare_task *task;
    struct build_request base;
    struct comparison *comparison;
    size_t kept_notes;
};

/* A further one. */
struct retrial {
    struct compare_request request;
    struct compare_task task;
    struct build_request base;
    struct comparison comparison;
};

/* Whether it blocks, or asks for a look at an estimate. */
bool row_is_slower(const struct row *row);
bool comparison_is_slower(const struct comparison *comparison);
size_t count_gated_estimates(const struct comparison *comparison);

/* The same again, for the caller to alter. `again` must stay where it is. */
void retrial_plan(const struct check *check, struct retrial *again);
/* What fails only on other terms than the head's own is no error. Clears `*is_whole` for that. */
bool retrial_run(struct retrial *again, bool *is_whole, struct error *err);
/* The retrial stands, with `note`, if the head is slower in it. */
bool retrial_settle(const struct check *check, const struct retrial *again, const char *note,
                    struct error *err);
/* As judge_withhold, for the first comparison. Such results are no point of a trend. */
bool check_withhold(const struct check *check, enum withholding which, const char *reason,
                    struct error *err);
/* For when nothing could show that the head is no slower. */
bool check_ask_for_a_look(const struct check *check, const char *unfairness, const char *note,
                          struct error *err);
/* The retrial takes the first comparison's place, and further ones follow its leads. */
bool retrial_adopt(struct check *check, const struct retrial *again, const char *note,
                   struct error *err);

/* cross_checks.c */

/* Compares again if each side may have read what the other left outside the checkout. Further
 * retrials keep the sides apart too. */
bool check_strays(struct check *check, struct error *err);
/* Compares again on the same data, where new data could have made a slowdown. Then does so in each
 * way in which the change could have hidden one, and lets the first that shows one supersede the
 * comparison. */
bool check_further(struct check check, bool has_new_recipe, struct error *err);
