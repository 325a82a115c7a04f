/* What the two sides of a comparison are: the same benchmarks on the same data, wherever both
 * commits can run them, and on the older one's terms.
 *
 * Each benchmark of a side comes from the first of several takes in which it works. A take is one
 * build with one definition of the suite. While the commits agree on all but their code, each side
 * has a single take. */
#pragma once

#include "engine/pipeline/change.h"
#include "engine/pipeline/experiment.h"

/* What a change does to the files of `overlay` that the base has too, and to the build. */
struct edits {
    bool are_any;
    const char *product;       /* one with edited code that is no benchmark, so may be under test */
    const char *workload;      /* one that has data, or may no longer do the same work */
    const struct side *undone; /* the head, built with the base's copies; may be NULL */
    bool may_resize_recipe;    /* `build` or `matrix` may give the benchmarks other work */
};

struct sides_plan {
    struct build_request head;
    struct build_request base;
    struct selection selection;
    bool judges_change;      /* as in compare_request: what the head takes away has to show */
    bool policy_from_base;   /* as in compare_request */
    struct borrowed refused; /* set to the head's files with which the base could not be built */
    struct edits edits;
    struct change change;
    bool keeps_own_overlay; /* as in compare_task */
};

/* The base's takes: with the head's overlay and data, with its data alone, and as committed. */

/* Builds the first that can be built, and leaves it in plan->base. */
bool base_build(struct experiment *experiment, struct sides_plan *plan, struct error *err);
/* Lists its benchmarks, and fills in from the later takes those that fail or are missing. */
bool base_list(struct experiment *experiment, const struct sides_plan *plan, struct error *err);
/* Once they are matched: where the base has had to keep its own data, makes the fingerprints
 * differ. */
void base_mark_partners(struct experiment *experiment);

/* The takes of a suite that the head defines anew: the base's definition on both sides, the head's
 * on both, and each side's own. */

/* Lists the head's benchmarks, after base_list, and settles which definition each one runs by. */
bool suites_agree(struct experiment *experiment, const struct sides_plan *plan, struct error *err);
/* Replaces the config with a copy whose suites get folders of their own in place of those with
 * their strays. With `forgets`, they also start each run without any leftover. */
bool leftovers_apply(struct arena *arena, const struct leftovers *leftovers, bool forgets,
                     const struct config **config, struct error *err);
/* NULL when there is none of that name. */
const struct variant *config_find_variant(const struct config *config, const char *name);
/* Whether the configs have a variant in common that they build or run differently. */
bool recipes_differ(const struct config *one, const struct config *other);

/* An edited workload. */

/* Sets plan->edits and plan->change, once the base is built. */
bool workloads_read_edits(struct experiment *experiment, struct sides_plan *plan,
                          struct error *err);
/* After suites_agree: where the base cannot run the head's overlay, the head runs the base's. */
bool workloads_agree(struct experiment *experiment, struct sides_plan *plan, struct error *err);
/* Once they are matched: gives an `unfairness` to each trial whose sides may still differ in size.
 */
bool workloads_mark_unequal(struct experiment *experiment, struct sides_plan *plan,
                            struct error *err);
/* That unfairness, for an edit of this file. NULL when memory runs out. */
const char *workload_describe_edit(struct arena *arena, const char *file);
/* The base's and the head's versions of a file. One that the head has deleted is empty. Their
 * unit tests are left out, unless a suite may be timing those. */
bool workload_read_outlines(struct arena *arena, const struct experiment *experiment,
                            const struct sides_plan *plan, const char *path,
                            struct outline outlines[2], struct error *err);

/* Edited files that wick.yml does not name, but that may be the workload. */
struct suspects {
    struct strings paths; /* sorted; other edits could hide behind them */
    const char *foremost; /* of those that no earlier set has */
    bool is_likely;       /* else they are edited too often to be suspected without a gain */
    bool must_be_checked; /* with a gain: benchmarks are among them, or data that is smaller */
};
/* Edited data that may by itself make the head's work larger. */
struct new_data {
    struct strings paths; /* sorted */
    const char *doubtful; /* one that may be a part of the product instead; or NULL */
};
struct unshared {
    struct new_data data;
    /* Not these, which the base was given: they may leave out what has become slower. */
    struct suspects replaced;
    struct suspects *sets; /* each holds the one before it */
    size_t count;
    const char *likeliest;   /* a file with no edited code that could be under test; or NULL */
    const char *inseparable; /* one in which benchmarks are edited beside such code; or NULL */
};
/* Once the sides are measured. */
bool unshared_find(struct experiment *experiment, struct sides_plan *plan,
                   struct unshared *unshared, struct error *err);

/* Takes. */

/* A zeroed side that is closed with the experiment. NULL when memory runs out. */
struct side *take_new(struct experiment *experiment);

/* Runs each selected benchmark once, and keeps nothing but the failures. */
bool take_rehearse(struct experiment *experiment, struct selection selection, struct side *take,
                   struct error *err);

/* Which of a side's benchmarks give way to a take's. */
enum adoption { FOR_WORKING = 1, FOR_FAILED = 2, FOR_MISSING = 4 };

/* Gives a side the take's benchmarks that have not failed. They meet by name, then by alias. A
 * suite that was broken no longer is, once it has a benchmark. */
bool take_adopt(struct experiment *experiment, enum role role, const struct side *take,
                unsigned adoption, struct error *err);
