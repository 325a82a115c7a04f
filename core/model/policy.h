/* What the gate lets through: the `gate` and `aliases` sections of wick.yml, and acceptances. */
#pragma once

#include "core/base/setting.h"
#include "core/model/acceptance.h"
#include "core/model/run.h"

/* Later rules win. */
struct threshold_rule {
    const char *pattern; /* NULL: every benchmark */
    const char *metric;
    bool gates; /* false: `off` */
    double threshold;
};

struct direction_rule {
    const char *metric; /* a pattern */
    bool higher_is_better;
};

struct alias {
    const char *old_name;
    const char *new_name;
};

struct policy {
    double threshold; /* for time, and for reporting a metric that has none of its own */
    double budget;    /* seconds of measuring */
    struct threshold_rule *rules;
    size_t rule_count;
    struct direction_rule *directions;
    size_t direction_count;
    const char *anchor; /* a revision or a tag pattern; may be NULL */
    bool anchor_blocks;
    double anchor_threshold;
    struct alias *aliases;
    size_t alias_count;
    /* Benchmarks, by their full names, that were renamed after the rules were written. */
    struct alias *renames;
    size_t rename_count;
    /* Imported benchmarks, each with its short name as the old one. Sorted by the new. */
    struct alias *short_names;
    size_t short_name_count;
    struct acceptances acceptances;
};

/* What applies to one metric of one benchmark. */
struct limit {
    bool gates;
    bool has_rule; /* wick.yml says whether this metric gates */
    double threshold;
    /* The worsening that blocks: the threshold, on top of all accepted amounts. */
    double ceiling;
    const struct acceptance *acceptance; /* the last that applies; may be NULL */
    const struct acceptance *waiver;     /* one that lets it go unmeasured; may be NULL */
};

/* Reads the top of a wick.yml; NULL gives the defaults. */
bool policy_read(struct arena *arena, const struct setting *top, struct policy *policy,
                 struct error *err);
/* In a benchmark that has no time, a metric without a rule of its own takes those of time. */
struct limit policy_limit(const struct policy *policy, const char *name, const char *metric,
                          bool is_timed);
/* For a benchmark whose metrics are not known: the first that would gate, or else time. */
const char *policy_gated_metric(const struct policy *policy, const char *name);

/* Gives the measurement the direction that `gate.better` has for its metric, if it has one. */
void policy_direct(const struct policy *policy, struct measurement *measurement);

/* Today's name for a benchmark, through any chain of aliases. Keeps an "@variant" suffix. NULL
 * when memory runs out. */
const char *policy_current_name(struct arena *arena, const struct policy *policy, const char *name);

/* The name under which a benchmark of the base meets the head's: today's if only the head has that
 * one, else its own. The lists are each side's names, sorted. NULL when memory runs out. */
const char *policy_matched_name(struct arena *arena, const struct policy *policy, const char *name,
                                const struct strings *base, const struct strings *head);

/* A filter has a pattern on each line, and selects what any of them matches. NULL selects all. */
enum { LONGEST_PATTERN = 4095 };

/* Copies the pattern at `*filter`, without its line ending, and moves past it. False at the end. */
bool filter_next(const char **filter, char pattern[LONGEST_PATTERN + 1]);

/* As text_matches, but a pattern that names no "@variant" matches them all. */
bool benchmark_matches(const char *filter, const char *name);

/* The same, by either of the names that an imported benchmark has. */
bool measurement_matches(const char *filter, const struct measurement *measurement);
bool policy_selects(const struct policy *policy, const char *filter, const char *name);

/* Lets what is written for an imported benchmark's short name hold for its full one: rules,
 * acceptances, filters and aliases. `stored` describes all benchmarks, and lends their names. */
bool policy_learn_names(struct arena *arena, struct policy *policy,
                        const struct measurements *stored, struct error *err);
/* `name` itself if it has no other. */
const char *policy_short_name(const struct policy *policy, const char *name);

/* Whether `filter` (may be NULL) could match any benchmark of the suite, which may have a
 * "@variant". */
bool suite_may_match(const char *suite, const char *filter);
