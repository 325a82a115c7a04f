#include "reports/phrases.h"

#include "core/base/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

struct quantity_text phrase_number(size_t number) {
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%zu", number);
    struct quantity_text grouped = {{0}};
    char *end = grouped.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *end++ = ',';
        *end++ = digits[i];
    }
    return grouped;
}

struct quantity_text phrase_count(size_t count, const char *noun) {
    struct quantity_text phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.26s %.32s%s", phrase_number(count).text, noun,
             count == 1 ? "" : "s");
    return phrase;
}

struct quantity_text phrase_interval(const struct estimate *estimate) {
    struct quantity_text phrase = {{0}};
    struct quantity_text low = units_format_change(estimate->low);
    struct quantity_text high = units_format_change(estimate->high);
    bool has_low = isfinite(estimate->low) && estimate->low > -1;
    bool has_high = isfinite(estimate->high);
    if (!estimate->known)
        return phrase;
    if (estimate->low == estimate->high)
        snprintf(phrase.text, sizeof phrase.text, "exact");
    else if (has_low && has_high)
        snprintf(phrase.text, sizeof phrase.text, "%.24s to %.24s", low.text, high.text);
    else if (has_low)
        snprintf(phrase.text, sizeof phrase.text, "at least %.24s", low.text);
    else if (has_high)
        snprintf(phrase.text, sizeof phrase.text, "at most %.24s", high.text);
    else
        snprintf(phrase.text, sizeof phrase.text, "unbounded");
    return phrase;
}

void phrase_change(struct buffer *out, const struct row *row, text_writer *add_name) {
    double change = row->estimate.change;
    add_name(out, row->name);
    if (!row->estimate.known || !isfinite(change)) {
        buffer_add_text(out, row->estimate.known ? " rose from zero in " : " changed in ");
        add_name(out, row->metric);
    } else if (text_equal(row->metric, METRIC_TIME) && change >= 0) {
        buffer_format(out, " is %s slower", units_format_change(change).text + (change > 0));
    } else {
        buffer_format(out, " changed by %s in ", units_format_change(change).text);
        add_name(out, row->metric);
    }
}

void phrase_doubt(struct buffer *out, const struct row *row, text_writer *add_name) {
    static const char *const fates[] = {[DOUBT_REMOVED] = "was removed",
                                        [DOUBT_SKIPPED] = "was skipped",
                                        [DOUBT_UNREACHED] = "was never reached"};
    bool is_time = text_equal(row->metric, METRIC_TIME);
    if (add_name)
        add_name(out, row->name);
    else
        buffer_add_text(out, "a result");
    if (add_name && !is_time) {
        buffer_add_text(out, " (");
        add_name(out, row->metric);
        buffer_add_char(out, ')');
    }
    if (row_is_unmeasured(row)) {
        buffer_format(out, " %s", fates[row->doubt]);
        return;
    }
    double worsening = row_worsening(row);
    buffer_add_text(out, row->verdict == VERDICT_INCONCLUSIVE ? " may be " : " is ");
    if (isfinite(worsening) && worsening > 0)
        buffer_format(out, "%.16s ", units_format_change(worsening).text + 1);
    buffer_add_text(out, is_time ? "slower" : "worse");
    buffer_add_text(out, row->data_differs ? " on different data" : "");
}

/* The rows of one kind. */
struct tally {
    size_t count;
    const struct row *worst;
};

static void tally_add(struct tally *tally, const struct row *row) {
    tally->count++;
    if (!tally->worst || row_worsening(row) > row_worsening(tally->worst))
        tally->worst = row;
}

static struct tally tally_of(const struct comparison *comparison, enum verdict verdict,
                             bool gates) {
    struct tally tally = {0};
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct row *row = &comparison->rows[i];
        if (row->verdict == verdict && row->gates == gates)
            tally_add(&tally, row);
    }
    return tally;
}

static struct tally tally_looks(const struct comparison *comparison) {
    struct tally tally = {0};
    for (size_t i = 0; comparison && i < comparison->row_count; i++)
        if (row_needs_look(&comparison->rows[i]))
            tally_add(&tally, &comparison->rows[i]);
    return tally;
}

/* What the base has and no verdict speaks for. Sizes and the like count only where they gate. */
static size_t count_unjudged(const struct comparison *comparison) {
    size_t count = 0;
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct row *row = &comparison->rows[i];
        bool is_unjudged = row->verdict == VERDICT_REMOVED ||
                           row->verdict == VERDICT_INCOMPARABLE ||
                           (row->verdict == VERDICT_INCONCLUSIVE && !row->estimate.known);
        count += is_unjudged && (row->gates || text_equal(row->metric, METRIC_TIME));
    }
    return count;
}

static size_t count_compared(const struct comparison *comparison) {
    return comparison_count_shared(comparison) -
           comparison_count(comparison, VERDICT_INCOMPARABLE) -
           comparison_count(comparison, VERDICT_FAILED);
}

static void add_share(struct buffer *out, size_t count, const struct comparison *comparison) {
    buffer_format(out, "%s of %s", phrase_number(count).text,
                  phrase_count(count_compared(comparison), "result").text);
}

static void add_regressions(struct buffer *out, const struct comparison *comparison,
                            struct tally regressed, text_writer *add_name) {
    if (regressed.count > 1 || !add_name) {
        add_share(out, regressed.count, comparison);
        buffer_add_text(out, " got worse");
    }
    if (add_name) {
        buffer_add_text(out, regressed.count > 1 ? "; the worst: " : "");
        phrase_change(out, regressed.worst, add_name);
    } else if (regressed.worst->estimate.known && isfinite(regressed.worst->estimate.change)) {
        buffer_format(out, " (%s%.16s)", regressed.count > 1 ? "the worst " : "",
                      units_format_change(regressed.worst->estimate.change).text);
    }
}

static void add_regression(struct buffer *out, const struct comparison *comparison,
                           text_writer *add_name) {
    struct tally regressed = tally_of(comparison, VERDICT_REGRESSED, true);
    struct tally looks = tally_looks(comparison);
    buffer_add_text(out, "Regression: ");
    /* A small slowdown that is certain must not hide a gross one that had few rounds. */
    if (regressed.worst && looks.worst &&
        row_worsening(looks.worst) > row_worsening(regressed.worst)) {
        phrase_doubt(out, looks.worst, add_name);
        buffer_format(out, ", and %s got worse",
                      phrase_count(regressed.count, "other result").text);
        return;
    }
    if (regressed.worst) {
        add_regressions(out, comparison, regressed, add_name);
        return;
    }
    if (comparison->anchored)
        regressed = tally_of(comparison->anchored, VERDICT_REGRESSED, true);
    if (!regressed.worst) {
        buffer_add_text(out, "the head is worse than the base");
        return;
    }
    buffer_add_text(out, "since the anchor");
    if (add_name && comparison->anchor) {
        buffer_add_char(out, ' ');
        add_name(out, comparison->anchor);
    }
    buffer_add_text(out, ", ");
    add_regressions(out, comparison->anchored, regressed, add_name);
}

/* Appends ", COUNT WHAT" unless the count is 0. */
static void add_aside(struct buffer *out, size_t count, const char *what) {
    if (count > 0)
        buffer_format(out, ", %s %s", phrase_number(count).text, what);
}

static void add_error(struct buffer *out, const struct comparison *comparison,
                      text_writer *add_name) {
    size_t failed = comparison_count(comparison, VERDICT_FAILED);
    buffer_add_text(out, "Error: ");
    if (failed == 1 && add_name) {
        for (size_t i = 0; i < comparison->row_count; i++)
            if (comparison->rows[i].verdict == VERDICT_FAILED)
                add_name(out, comparison->rows[i].name);
        buffer_add_text(out, " failed");
    } else if (failed > 0) {
        buffer_format(out, "%s failed", phrase_count(failed, "benchmark").text);
    } else {
        buffer_add_text(out, "the comparison could not be completed");
    }
    size_t regressed = tally_of(comparison, VERDICT_REGRESSED, true).count;
    if (regressed > 0)
        buffer_format(out, ", and %s got worse", phrase_count(regressed, "result").text);
}

static void add_inconclusive(struct buffer *out, const struct comparison *comparison,
                             text_writer *add_name) {
    struct tally open = tally_of(comparison, VERDICT_INCONCLUSIVE, true);
    buffer_add_text(out, "Inconclusive: a regression could not be ruled out");
    if (open.count == 1 && add_name) {
        buffer_add_text(out, " in ");
        add_name(out, open.worst->name);
    } else if (open.count > 0) {
        buffer_add_text(out, " in ");
        add_share(out, open.count, comparison);
    }
}

static void add_look(struct buffer *out, const struct comparison *comparison,
                     text_writer *add_name) {
    struct tally looks = tally_looks(comparison);
    buffer_add_text(out, "Needs a look: ");
    if (!looks.worst && (looks = tally_looks(comparison->anchored)).worst)
        buffer_add_text(out, "since the anchor, ");
    if (!looks.worst) {
        buffer_add_text(out, "a regression could not be ruled out");
        return;
    }
    phrase_doubt(out, looks.worst, add_name);
    if (looks.count > 1)
        buffer_format(out, " (and %s more)", phrase_number(looks.count - 1).text);
}

static void add_pass(struct buffer *out, const struct comparison *comparison) {
    size_t tolerated = tally_of(comparison, VERDICT_REGRESSED, false).count;
    size_t accepted = comparison_count(comparison, VERDICT_ACCEPTED);
    buffer_format(out, "Pass: no %sregression in %s", tolerated + accepted ? "blocking " : "",
                  phrase_count(count_compared(comparison), "result").text);
    add_aside(out, accepted, "accepted");
    add_aside(out, tolerated, "worse but not gated");
    add_aside(out, comparison_count(comparison, VERDICT_IMPROVED), "improved");
}

void phrase_verdict(struct buffer *out, const struct comparison *comparison,
                    text_writer *add_name) {
    switch (comparison->outcome) {
    case OUTCOME_PASS:
        add_pass(out, comparison);
        break;
    case OUTCOME_REGRESSION:
        add_regression(out, comparison, add_name);
        break;
    case OUTCOME_INCONCLUSIVE:
        add_inconclusive(out, comparison, add_name);
        break;
    case OUTCOME_ERROR:
        add_error(out, comparison, add_name);
        break;
    case OUTCOME_LOOK:
        add_look(out, comparison, add_name);
        break;
    }
    size_t unjudged = count_unjudged(comparison);
    if (unjudged > 0)
        buffer_format(out, "; %s not judged", phrase_number(unjudged).text);
    buffer_add_char(out, '.');
}

/* Appends a fact to the list that began at `start`, if it is known. */
static void add_fact(struct buffer *out, size_t start, const char *label, const char *fact) {
    if (fact && *fact)
        buffer_format(out, "%s%s%s", out->size > start ? ", " : "", label, fact);
}

void phrase_testbed(struct buffer *out, const struct testbed *testbed) {
    size_t start = out->size;
    add_fact(out, start, "", testbed->cpu);
    if (testbed->cores)
        add_fact(out, start, "", phrase_count(testbed->cores, "core").text);
    if (testbed->memory_bytes)
        add_fact(out, start, "", units_format((double)testbed->memory_bytes, UNIT_BYTES).text);
    add_fact(out, start, "", testbed->kernel);
    add_fact(out, start, "governor ", testbed->governor);
    if (testbed->pinned)
        add_fact(out, start, "pinned to CPU ", phrase_number((size_t)testbed->pinned_cpu).text);
    if (testbed->niceness && out->size > start)
        buffer_format(out, ", niceness %d", testbed->niceness);
}

void phrase_compiler(struct buffer *out, const struct testbed *testbed) {
    size_t start = out->size;
    add_fact(out, start, "", testbed->compiler);
    add_fact(out, start, "", testbed->flags);
}

/* The end is kept because a log has its news there, and a name what tells it from the next. */
void phrase_shorten(struct buffer *out, const char *text, size_t limit) {
    size_t length = strlen(text);
    if (length <= limit) {
        buffer_add_text(out, text);
        return;
    }
    buffer_add(out, text, text_fit(text, limit / 2));
    buffer_format(out, " … %s", text + text_fit(text, length - limit / 2));
}
