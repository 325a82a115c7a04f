#include "core/model/comparison.h"

#include "core/base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    int urgency;
} verdicts[VERDICT_COUNT] = {
    [VERDICT_FAILED] = {"failed", 10},
    [VERDICT_REGRESSED] = {"regressed", 7},
    [VERDICT_INCONCLUSIVE] = {"inconclusive", 6},
    [VERDICT_ACCEPTED] = {"accepted", 5},
    [VERDICT_INCOMPARABLE] = {"incomparable", 4},
    [VERDICT_REMOVED] = {"removed", 3},
    [VERDICT_ADDED] = {"added", 2},
    [VERDICT_IMPROVED] = {"improved", 1},
    [VERDICT_UNCHANGED] = {"unchanged", 0},
};

static const char *const outcomes[] = {
    [OUTCOME_PASS] = "pass",
    [OUTCOME_REGRESSION] = "regression",
    [OUTCOME_INCONCLUSIVE] = "inconclusive",
    [OUTCOME_ERROR] = "error",
    [OUTCOME_LOOK] = "inconclusive",
};

static const char *const doubts[] = {
    [DOUBT_NONE] = "none",           [DOUBT_SLOW] = "slow",       [DOUBT_OTHER_DATA] = "other_data",
    [DOUBT_REMOVED] = "removed",     [DOUBT_SKIPPED] = "skipped", [DOUBT_UNREACHED] = "unreached",
    [DOUBT_DIRECTION] = "direction", [DOUBT_UNFAIR] = "unfair",
};

const char *verdict_name(enum verdict verdict) {
    return verdicts[verdict].name;
}

bool verdict_parse(const char *name, enum verdict *verdict) {
    for (size_t i = 0; i < COUNT_OF(verdicts); i++) {
        if (text_equal(name, verdicts[i].name)) {
            *verdict = (enum verdict)i;
            return true;
        }
    }
    return false;
}

const char *outcome_name(enum outcome outcome) {
    return outcomes[outcome];
}

bool outcome_parse(const char *name, enum outcome *outcome) {
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        if (text_equal(name, outcomes[i])) {
            *outcome = (enum outcome)i;
            return true;
        }
    }
    return false;
}

const char *doubt_name(enum doubt doubt) {
    return doubts[doubt];
}

bool doubt_parse(const char *name, enum doubt *doubt) {
    for (*doubt = DOUBT_NONE; *doubt < COUNT_OF(doubts); ++*doubt)
        if (text_equal(name, doubts[*doubt]))
            return true;
    return false;
}

enum outcome outcome_worse(enum outcome one, enum outcome other) {
    static const int severity[] = {[OUTCOME_PASS] = 0,
                                   [OUTCOME_INCONCLUSIVE] = 1,
                                   [OUTCOME_LOOK] = 2,
                                   [OUTCOME_REGRESSION] = 3,
                                   [OUTCOME_ERROR] = 4};
    return severity[one] > severity[other] ? one : other;
}

double relative_change(double base, double head) {
    if (base == 0)
        return head == 0 ? 0 : copysign(INFINITY, head);
    return (head - base) / fabs(base);
}

struct estimate exact_estimate(double base, double head) {
    double change = relative_change(base, head);
    return (struct estimate){true, change, change, change};
}

const struct row *comparison_find_row(const struct comparison *comparison, const char *name,
                                      const char *metric) {
    for (size_t i = 0; i < comparison->row_count; i++)
        if (text_equal(comparison->rows[i].name, name) &&
            text_equal(comparison->rows[i].metric, metric))
            return &comparison->rows[i];
    return NULL;
}

bool row_blocks(const struct row *row) {
    return row->gates && row->verdict == VERDICT_REGRESSED;
}

bool row_needs_look(const struct row *row) {
    return row->gates && row->doubt != DOUBT_NONE && !row->is_waived;
}

bool row_is_unmeasured(const struct row *row) {
    return row->gates && (row->doubt == DOUBT_REMOVED || row->doubt == DOUBT_SKIPPED ||
                          row->doubt == DOUBT_UNREACHED || row->doubt == DOUBT_UNFAIR);
}

double row_worsening(const struct row *row) {
    if (!row->estimate.known)
        return 0;
    if (row->lacks_direction)
        return fabs(row->estimate.change);
    return row->higher_is_better ? -row->estimate.change : row->estimate.change;
}

bool comparison_add_row(struct arena *arena, struct comparison *comparison, struct row row,
                        struct error *err) {
    struct row *added = ARENA_APPEND(arena, comparison->rows, comparison->row_count);
    if (!added)
        return fail_memory(err);
    *added = row;
    return true;
}

static int urgency_of(const struct row *row) {
    int regressed = verdicts[VERDICT_REGRESSED].urgency;
    if (row_blocks(row))
        return regressed + 2;
    return row_needs_look(row) ? regressed + 1 : verdicts[row->verdict].urgency;
}

static int compare_rows(const void *left, const void *right) {
    const struct row *a = left;
    const struct row *b = right;
    int order = urgency_of(b) - urgency_of(a);
    if (order == 0)
        order = b->gates - a->gates;
    if (order == 0)
        order = (row_worsening(b) > row_worsening(a)) - (row_worsening(b) < row_worsening(a));
    if (order == 0)
        order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->metric, b->metric);
}

void comparison_sort(struct comparison *comparison) {
    if (comparison->row_count)
        qsort(comparison->rows, comparison->row_count, sizeof *comparison->rows, compare_rows);
}

size_t comparison_count(const struct comparison *comparison, enum verdict verdict) {
    size_t count = 0;
    for (size_t i = 0; i < comparison->row_count; i++)
        count += comparison->rows[i].verdict == verdict;
    return count;
}

size_t comparison_count_shared(const struct comparison *comparison) {
    return comparison->row_count - comparison_count(comparison, VERDICT_ADDED) -
           comparison_count(comparison, VERDICT_REMOVED);
}

bool comparison_gates(const struct comparison *comparison) {
    for (size_t i = 0; comparison && i < comparison->row_count; i++)
        if (comparison->rows[i].gates)
            return true;
    return false;
}

bool comparison_is_tracked(const struct comparison *comparison) {
    return comparison->head_run && text_equal(comparison->head_run->source, SOURCE_RUN);
}

/* Imported amounts are worked out from printed values. */
static bool amounts_differ(double one, double other) {
    return one > 0 && other > 0 && fabs(other / one - 1) > 0.015;
}

bool work_differs(struct work one, struct work other) {
    return amounts_differ(one.bytes, other.bytes) || amounts_differ(one.items, other.items);
}
