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

struct quantity_text phrase_rate(struct work work, double nanoseconds) {
    if (nanoseconds > 0 && work.bytes > 0)
        return units_format(per_second(work.bytes, nanoseconds), "bytes/s");
    if (nanoseconds > 0 && work.items > 1)
        return units_format(per_second(work.items, nanoseconds), "items/s");
    return (struct quantity_text){{0}};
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
                                        [DOUBT_UNREACHED] = "was never reached",
                                        [DOUBT_UNFAIR] = "could not be judged"};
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
    if (row->lacks_direction) {
        bool is_open = row->verdict == VERDICT_INCONCLUSIVE && row->doubt != DOUBT_DIRECTION;
        buffer_format(out, " %schanged by %.16s%s", is_open ? "may have " : "",
                      units_format_change(row->estimate.change).text,
                      row->data_differs ? " on different data" : "");
        return;
    }
    double worsening = row_worsening(row);
    buffer_add_text(out, row->verdict == VERDICT_INCONCLUSIVE ? " may be " : " is ");
    if (isfinite(worsening) && worsening > 0)
        buffer_format(out, "%.16s ", units_format_change(worsening).text + 1);
    buffer_add_text(out, is_time ? "slower" : "worse");
    buffer_add_text(out, row->data_differs ? " on different data" : "");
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
