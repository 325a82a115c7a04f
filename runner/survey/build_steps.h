/* The runs of compilers and linkers in a build, and the checkout's files that they used. */
#pragma once

#include "runner/survey/ingredients.h"

/* Patterns for name_matches. */
#define BENCHMARK_NAMES "*[Bb]ench* *perf*"

struct step {
    const struct trace_entry *first, *end;
    bool links;
    const char *subject; /* its source, or what it links; from the checkout's root */
    bool is_benchmark;
};

struct build_steps {
    const struct ingredients *ingredients;
    struct step *items;
    size_t count;
};

/* Fills in the last two, without the probes with which a build looks for what is installed. */
bool build_steps_list(struct arena *arena, struct build_steps *steps, struct error *err);
/* From the checkout's root; NULL outside it. */
const char *build_steps_own_path(const struct build_steps *steps, const struct trace_entry *entry);
/* From the root, and sorted. */
bool build_steps_list_used(struct arena *arena, const struct build_steps *steps, bool with_tests,
                           struct strings *used, struct error *err);

/* What compilers, linkers and bundlers used for other things than tests. The list stays with the
 * build, and is read from the root and sorted. */
bool build_steps_write_compiled(struct arena *arena, const struct build_steps *steps,
                                struct error *err);
bool build_steps_read_compiled(struct arena *arena, const char *checkout, struct strings *files,
                               struct error *err);
