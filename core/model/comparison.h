/* Two commits, compared. Everything a comparison points to lives in one arena. */
#pragma once

#include "core/model/run.h"

enum verdict {
    VERDICT_UNCHANGED,
    VERDICT_REGRESSED,
    VERDICT_IMPROVED,
    VERDICT_INCONCLUSIVE,
    VERDICT_ACCEPTED,
    VERDICT_ADDED,
    VERDICT_REMOVED,
    VERDICT_INCOMPARABLE,
    VERDICT_FAILED,
    VERDICT_COUNT
};

enum outcome {
    OUTCOME_PASS,
    OUTCOME_REGRESSION,
    OUTCOME_INCONCLUSIVE,
    OUTCOME_ERROR,
    OUTCOME_LOOK, /* inconclusive, and named so, but a person must look */
};

/* Why a gated result that is no regression cannot pass unseen. */
enum doubt {
    DOUBT_NONE,
    DOUBT_SLOW,       /* inconclusive, with a large estimate */
    DOUBT_OTHER_DATA, /* worse, but on different data */
    DOUBT_REMOVED,
    DOUBT_SKIPPED,
    DOUBT_UNREACHED,
    DOUBT_DIRECTION, /* it changed, and which way is better is not known */
    DOUBT_UNFAIR,    /* it seems no worse, but the comparison could not have shown that */
};

/* How the `input` of a head's result starts if a slowdown could have stayed hidden, or be none of
 * the code's doing. The reason follows. */
#define INPUT_UNFAIR "unfair: "

/* head/base - 1, whichever direction is better. An end is infinite while too few rounds bound
 * it, and the change is infinite when the base is 0. */
struct estimate {
    bool known;
    double change;
    double low;
    double high;
};

/* A function whose own instructions, or time, per operation changed. */
struct cause {
    const char *function;
    const char *file; /* relative to the repository when inside it; may be NULL */
    unsigned line;    /* 0: not known */
    double base;
    double head;
    bool is_time; /* nanoseconds, found by sampling; else instructions */
};

static inline const char *cause_unit(const struct cause *cause) {
    return cause->is_time ? UNIT_NS : UNIT_COUNT;
}

/* What one operation handles; 0 where that is not known. */
struct work {
    double bytes;
    double items;
};

/* An amount that is not known differs from none. */
bool work_differs(struct work one, struct work other);

static inline double per_second(double amount, double nanoseconds) {
    return amount / nanoseconds * 1e9;
}

/* One metric of one benchmark. */
struct row {
    const char *name;
    const char *short_name; /* that a filter may use too; not saved, and may be NULL */
    const char *metric;
    const char *unit;
    const char *label; /* may be NULL */
    bool higher_is_better;
    bool lacks_direction; /* then it is never regressed or improved */
    enum verdict verdict;
    struct estimate estimate; /* what the verdict rests on */
    bool has_tail; /* slow calls or processes, more than the typical one, make the change */
    unsigned rounds;
    double threshold; /* the smallest worsening that counts */
    bool gates;       /* false: reported, but never blocks */
    enum doubt doubt;
    bool is_waived;    /* that it was not measured has been accepted */
    bool data_differs; /* the two sides' fingerprints do */
    struct summary base;
    struct summary head;
    struct work base_work;
    struct work head_work;
    const char *note; /* a caveat, the reason of a failure or of an acceptance; may be NULL */
    struct cause *causes;
    size_t cause_count;
    const char *flame_graph; /* SVG; may be NULL */
};

/* What a comparison was made for. Any text may be NULL. */
struct pull_request {
    unsigned number; /* 0: it was for none */
    const char *title;
    const char *branch;
    const char *author;
};

struct comparison {
    struct digest id;
    struct commit base;
    struct commit head;
    struct pull_request pull;
    const char *broken_base; /* the SHA that was asked for, if `base` stands in for it; else NULL */
    bool head_is_dirty;      /* the head was the working tree, with changes on top of head.sha */
    bool paired;             /* false: stored results that were not measured side by side */
    int64_t measured_at;
    double seconds; /* spent measuring, builds aside */
    struct testbed testbed;
    struct strings base_libraries; /* names and versions of those that were loaded */
    struct strings head_libraries;
    enum outcome outcome;
    struct row *rows;
    size_t row_count;
    struct strings notes;  /* caveats on the whole comparison */
    struct strings errors; /* any of these makes the outcome an error */

    /* The same head against gate.anchor; NULL without one. Its rows gate only if it blocks. */
    struct comparison *anchored;
    const char *anchor; /* the anchor's tag or revision */

    /* The samples; NULL where there are none to keep, as for a dirty head or a saved report. */
    struct run *base_run;
    struct run *head_run;
};

const char *verdict_name(enum verdict verdict);
bool verdict_parse(const char *name, enum verdict *verdict);
const char *outcome_name(enum outcome outcome);
bool outcome_parse(const char *name, enum outcome *outcome);
const char *doubt_name(enum doubt doubt);
bool doubt_parse(const char *name, enum doubt *doubt);
/* From best to worst: pass, inconclusive, look, regression, error. */
enum outcome outcome_worse(enum outcome one, enum outcome other);

/* head/base - 1: 0 when they are equal, and otherwise infinite for a base of 0. */
double relative_change(double base, double head);
/* The estimate for values that have no noise. */
struct estimate exact_estimate(double base, double head);

/* Whether this row fails the gate as a regression. */
bool row_blocks(const struct row *row);
/* Whether it fails the gate until a person has accepted it. */
bool row_needs_look(const struct row *row);
/* Whether the base gates it, and it was removed, skipped, never reached or compared unfairly;
 * accepted or not. */
bool row_is_unmeasured(const struct row *row);
/* The change with its sign turned so that positive is worse; 0 when not known. With no direction,
 * any change may be for the worse. */
double row_worsening(const struct row *row);
/* Appends a copy of the row. Earlier pointers to rows become stale. */
bool comparison_add_row(struct arena *arena, struct comparison *comparison, struct row row,
                        struct error *err);
/* Worst first: failures, regressions that block, what needs a look, and so on. */
void comparison_sort(struct comparison *comparison);
/* NULL if there is none. */
const struct row *comparison_find_row(const struct comparison *comparison, const char *name,
                                      const char *metric);
size_t comparison_count(const struct comparison *comparison, enum verdict verdict);
/* The rows that both sides have. */
size_t comparison_count_shared(const struct comparison *comparison);
/* Whether its head's run is a whole one, which the trend shows. */
bool comparison_is_tracked(const struct comparison *comparison);
/* Whether any row may block. False for NULL, as for a comparison without an anchor. */
bool comparison_gates(const struct comparison *comparison);
