/* A comparison laid out for people: what the text and Markdown formats both show. */
#pragma once

#include "reports/failures.h"
#include "reports/phrases.h"
#include "reports/standings.h"
#include "reports/table.h"

/* Benchmarks of one group, under one title. */
struct section {
    enum group_kind kind;
    struct quantity_text title; /* "Regressed (12)", or "Regressed (2 more)" */
    enum style style;
    const struct standing **items; /* worst first */
    size_t count;
};

struct comparison_view {
    const struct comparison *comparison;
    struct standings standings;
    struct strings errors; /* each once */
    struct shared_failures failures;
    /* What a reviewer should see at once, and the rest, by group. Failures are in neither. */
    struct section shown[GROUP_COUNT];
    struct section folded[GROUP_COUNT];
    struct comparison_view *anchored; /* may be NULL */
    bool anchor_leads;                /* it is the reason for the verdict */
};

extern const char NOT_PAIRED_WARNING[];

bool comparison_view_build(struct arena *arena, const struct comparison *comparison,
                           struct comparison_view *view, struct error *err);

/* Begins a table whose rows have a name, a label or a metric, both medians and the change. The
 * caller may add columns. */
void view_begin_changes(struct table *table, const char *second_title);
/* One row for a benchmark, with its label. */
void view_add_benchmark(struct table *table, const struct standing *standing, enum style style);
/* One row for one of its metrics. */
void view_add_metric(struct table *table, const struct row *row);
/* What its other metrics and its verdict's note add: "peak_heap +300%; its data differs". */
void view_add_news(struct buffer *out, const struct standing *standing);
/* The row whose causes explain the benchmark's change; may be NULL. */
const struct row *view_explained_row(const struct standing *standing);
/* Fills a table with a line for each side of the first `count` benchmarks: its OHLC in figures. */
void view_fill_ohlc(struct table *table, const struct section *section, size_t count,
                    bool with_candles);
/* "Within the threshold since then: 12 benchmarks, the worst at +1.2%."; nothing if none is. */
void view_add_steady(struct buffer *out, const struct comparison_view *anchored);

enum { CAUSES_SHOWN = 3 };
/* "parse_value (src/parse.c:12): +12.0k instructions, from 10.0k to 22.0k" */
void view_add_cause(struct buffer *out, const struct cause *cause, text_writer *add_name);
/* "side by side in 12 s"; nothing for stored results. */
void view_add_effort(struct buffer *out, const struct comparison *comparison);
/* Whether to show NOT_PAIRED_WARNING: there are results, unpaired, and no note says so. */
bool view_needs_pairing_warning(const struct comparison *comparison);

/* Lines to paste, which settle what could not be judged. */

enum { MOST_REMEDIES = 20 };

struct remedy {
    const char *advice;
    /* Appends whole lines of YAML for at most `most` results, or nothing. */
    void (*add_lines)(struct buffer *out, const struct comparison *comparison, size_t most);
};

/* Ends with a zeroed one. */
extern const struct remedy remedies[];

/* OHLC candles drawn in one line of text: a wick from low to high, a body from open to close. */

struct candle_text {
    char text[128];
};

/* Each is empty when there is no spread to draw: under two samples, or values that are not
 * positive. A wick that runs off the scale ends in an arrowhead. */

/* On a fixed scale around its own median, so that a longer candle means more jitter. */
struct candle_text candle_draw(const struct summary *summary);
#define CANDLE_PAIR_LEGEND "▀ base ▄ head"
/* Two on one scale: the base in the upper half of the line, the head in the lower. */
struct candle_text candle_draw_pair(const struct summary *base, const struct summary *head);
/* One of two that go on separate lines, wider, and on the scale that they share. */
struct candle_text candle_draw_beside(const struct summary *summary, const struct summary *other);
