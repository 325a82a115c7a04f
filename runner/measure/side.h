/* One commit, built in every variant, and its benchmarks. */
#pragma once

#include "runner/measure/benchmark.h"

/* A suite that could not say what its benchmarks are, or was not asked. */
struct broken_suite {
    const char *name; /* suite@variant */
    const struct suite *suite;
    const char *variant; /* NULL: all of them */
    const char *reason;
};

struct side {
    const struct config *config;
    const char *working_tree; /* the repository's, from which no process may take code */
    struct build *builds;     /* one for each variant */
    size_t build_count;
    struct random random;
    struct benchmark *benchmarks; /* in the order listed */
    size_t benchmark_count;
    struct broken_suite *broken;
    size_t broken_count;
    struct broken_suite *skipped; /* through `needs` */
    size_t skipped_count;
    struct strings notes;
};

/* Builds each variant of the request's config. Close the side whether or not this succeeds. */
bool side_build(struct arena *arena, struct build_request request, struct side *side,
                struct error *err);
void side_close(struct side *side);
/* Fails where the head's builds have passed over a header in which it differs from the `older`
 * side, which may be zeroed. See spare_headers_check. */
bool side_check_headers(const struct side *older, const struct side *head, bool stands_alone,
                        struct error *err);

/* Adds a suite's benchmarks in every variant, or notes why there are none. */
bool side_list_suite(struct arena *arena, struct side *side, const struct suite *suite,
                     const struct testbed *testbed, struct error *err);
/* Lists the config's suites, but for those that `filter` (may be NULL) cannot match. */
bool side_list(struct arena *arena, struct side *side, const struct testbed *testbed,
               const char *filter, struct error *err);
bool side_add_broken(struct arena *arena, struct side *side, const struct suite *suite,
                     const char *variant, const char *reason, struct error *err);
/* The entry for the suite and variant of a benchmark, which may be another side's; or NULL. */
struct broken_suite *side_find_broken(const struct side *side, const struct benchmark *benchmark);
struct broken_suite *side_find_skipped(const struct side *side, const struct benchmark *benchmark);
/* Fills an empty list. */
bool side_names_sorted(struct arena *arena, const struct side *side, struct strings *names,
                       struct error *err);
/* Fills in the testbed's compiler and flags. */
bool side_describe_toolchain(struct arena *arena, const struct side *side, struct testbed *testbed,
                             struct error *err);

/* Hashes the contents of the files, folders and patterns that the suite's `inputs` name, in the
 * site's checkout. `*fingerprint` is NULL for a suite that names none. */
bool inputs_fingerprint(struct arena *arena, const struct site *site, const char **fingerprint,
                        struct error *err);

/* The machine that does the measuring.
 * Describes this machine, chooses the idlest allowed CPU, and tries out pinning and priority, so
 * that the testbed says what was really granted. The compiler and flags are left to the builds. */
bool machine_probe(struct arena *arena, struct testbed *testbed, struct error *err);

/* Clock ticks of all CPUs since boot, for the share that the hypervisor took. Zero if unknown. */
struct cpu_ticks {
    uint64_t total;
    uint64_t stolen;
};
struct cpu_ticks machine_ticks(void);
