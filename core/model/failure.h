/* A benchmark that fails at the newest commit that tried it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct failure {
    const char *name;
    const char *message; /* the newest */
    bool is_suite;       /* the name is a suite's, all of whose benchmarks fail with it */
    size_t since;        /* in history.commits: the first at which it failed after last working */
    size_t commit_count; /* at which it has failed since */
};

/* In the order of their names. */
struct failures {
    struct failure *items;
    size_t count;
};

/* The name under which a benchmark's suite fails: "s/parse@gcc" gives "s@gcc". */
struct suite_name {
    char text[256];
};
struct suite_name suite_name_of(const char *benchmark);

/* The benchmark's own or its suite's; else NULL. */
const struct failure *failure_find(const struct failures *failures, const char *benchmark);
