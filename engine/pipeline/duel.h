/* Two commits built and measured against each other: what a comparison, its anchor and a trend's
 * reference have in common. */
#pragma once

#include "engine/pipeline/configs.h"
#include "runner/measure/machine.h"
#include "runner/measure/scheduler.h"

struct duel {
    struct side base;
    struct side head;
    struct pairs pairs;
};

/* Builds a base as planned. If its own wick.yml cannot build the head's overlay, the head's
 * wick.yml gets a try, and `notes` says so. */
bool duel_build_base(struct arena *arena, struct duel *duel, const struct build_request *base,
                     const struct build_request *head, struct strings *notes, struct error *err);

/* Lists and matches the benchmarks of both built sides. With `keep_suites`, a suite that only the
 * base's wick.yml has is also tried on the head, so that dropping it hides nothing. */
bool duel_match(struct arena *arena, struct duel *duel, const struct testbed *testbed,
                const struct policy *policy, struct selection selection, bool keep_suites,
                struct error *err);

/* Appends the sides' notes and broken suites to the comparison. */
bool duel_report_sides(struct arena *arena, const struct duel *duel, struct comparison *comparison,
                       struct error *err);
/* Replaces the comparison's rows with the pairs', judged by the policy, worst first. */
bool duel_report_rows(struct arena *arena, const struct duel *duel, const struct policy *policy,
                      struct comparison *comparison, struct error *err);

void duel_close(struct duel *duel);
