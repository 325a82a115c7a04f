/* Traced runs after the rounds, for rewrites.c: what a benchmark's process uses of the files that
 * its earlier runs have written, and how its children end. */
#pragma once

#include "engine/pipeline/experiment.h"
#include "runner/survey/trace.h"

/* Trials that one process runs. Either side may lack them. */
struct group {
    struct experiment *experiment;
    struct trial *const *trials;
    size_t count;
};

/* One traced process, for a group on one side. */
struct inquiry {
    const struct group *group;
    enum role role;
    struct arena scratch;
    struct site site;
    struct trace trace;
    double began;
    struct strings tools_files;     /* sorted */
    const struct strings *products; /* sorted: see list_products */
};

/* The side has the group's benchmarks. The caller releases `scratch`. */
struct inquiry inquiry_plan(const struct group *group, enum role role,
                            const struct strings *products);
/* `pretence` may be NULL. Its times are set. */
bool inquiry_trace(struct inquiry *inquiry, struct pretence *pretence, struct error *err);
/* Whether that use of a file is a runtime's or a build tool's own business. */
bool inquiry_is_of_tool(const struct inquiry *inquiry, const char *program, const char *path);
/* Whether that file can be no work of the code under test that spares it later work. */
bool inquiry_rules_out(const struct inquiry *inquiry, const struct use *use);
/* Whether an earlier run wrote that file, and this one depends on it. To look at one and then write
 * it is what programs do with their output. */
bool inquiry_is_left_over(const struct inquiry *inquiry, const struct use *use);

/* hidden_failures.c. After a traced run of a whole program on the head: where the checkout's code
 * fails on one side alone and the run does not, gives that side a failure, or the trials an
 * unfairness. */
bool hidden_failures_check(struct inquiry *first, struct error *err);

/* strays.c: leftovers outside the checkout. */

struct haul {
    struct stray {
        const char *path; /* of a file, or of a folder that holds only such */
        bool is_new;      /* a build or a run has written it */
        bool is_made;     /* one has created it, now or earlier, and the runs leave it alone */
        bool is_cache;    /* so the sides must not share it */
        /* What a run does that seems to lack it. */
        enum remaking { NOT_REMADE, PERHAPS_REMADE, REMADE } remaking;
    } * items;
    size_t count;
    struct strings expendable; /* wick's own files, and those that every run writes afresh */
    struct strings fetched;    /* what `prepare` has made without the checkout's code or data */
    bool has_own_prepare;      /* on some side it has used those */
    bool has_servers;
};
bool name_is_of_cache(const char *path);
/* Whether it is older than the runs, and not called a cache. A program that lacks it may take
 * itself to be new. */
bool stray_may_be_state(const struct experiment *experiment, const char *path);
/* Adds those of a traced run that are caches, or may be. That can take further runs. */
bool strays_find(const struct inquiry *inquiry, struct haul *haul, struct error *err);
/* Once both sides are in the haul: drops those that are data after all, and remembers the rest for
 * later comparisons at that site. */
bool strays_conclude(const struct site *site, struct haul *haul, struct error *err);

/* parting.c: a way for each side to have its own. */

struct parting {
    enum whereabouts whereabouts;
    struct strings paths;  /* empty if there is no way */
    struct strings copies; /* as in struct strays */
};
bool parting_find(const struct group *group, const struct haul *haul, struct parting *parting,
                  struct error *err);
