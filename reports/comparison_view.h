/* A comparison laid out for people: what the text and Markdown formats both show. */
#pragma once

#include "reports/phrases.h"
#include "reports/table.h"

/* Worst first. */
enum group_kind {
    GROUP_FAILED,
    GROUP_BLOCKING,
    GROUP_LOOK,      /* whatever its verdict */
    GROUP_TOLERATED, /* regressed, but not gated */
    GROUP_INCONCLUSIVE,
    GROUP_ACCEPTED,
    GROUP_INCOMPARABLE,
    GROUP_IMPROVED,
    GROUP_ADDED,
    GROUP_REMOVED,
    GROUP_UNCHANGED,
    GROUP_COUNT
};

struct group {
    const char *title;
    enum style style;
    const struct row **rows; /* worst first */
    size_t count;
    /* A long group with no news lists each benchmark once. This counts the sizes, allocations,
     * heaps and instructions that are therefore not in `rows`. */
    size_t unlisted;
};

struct comparison_view {
    struct group groups[GROUP_COUNT];
    bool names_metrics; /* false when every row is a time */
};

extern const char NOT_PAIRED_WARNING[];

bool comparison_view_build(struct arena *arena, const struct comparison *comparison,
                           struct comparison_view *view, struct error *err);

/* A table with one line for each row: both medians, the change, its interval and a candle. */
void view_begin_overview(struct table *table);
void view_add_overview(struct table *table, const struct comparison_view *view,
                       const struct row *row, enum style style);
/* A table with a line for each side of a row: its OHLC in figures and as a wider candle. */
void view_begin_ohlc(struct table *table);
void view_add_ohlc(struct table *table, const struct comparison_view *view, const struct row *row,
                   bool with_change);

enum { CAUSES_SHOWN = 3 };
/* "parse_value (src/parse.c:12): +12.0k instructions, from 10.0k to 22.0k" */
void view_add_cause(struct buffer *out, const struct cause *cause, text_writer *add_name);
/* "and 600 results of size, allocations, peak heap or instructions" */
void view_add_unlisted(struct buffer *out, const struct group *group);
/* "side by side in 12 s"; nothing for stored results. */
void view_add_effort(struct buffer *out, const struct comparison *comparison);
/* Whether to show NOT_PAIRED_WARNING: there are results, unpaired, and no note says so. */
bool view_needs_pairing_warning(const struct comparison *comparison);

/* Lines to paste, for the first `most` benchmarks that need a look because they were not measured.
 * Both append whole lines, or nothing. */

enum { MOST_REMEDIES = 20 };
extern const char ALIASES_ADVICE[], WAIVERS_ADVICE[];

/* The `aliases` of wick.yml, with the likeliest of the added benchmarks for each removed one. */
void view_add_aliases(struct buffer *out, const struct comparison *comparison, size_t most);
/* Entries for wick-accepted.yml. */
void view_add_waivers(struct buffer *out, const struct comparison *comparison, size_t most);

/* OHLC candles drawn in one line of text: a wick from low to high, a body from open to close. */

struct candle_text {
    char text[128];
};

/* Each is empty when there is no spread to draw: under two samples, or values that are not
 * positive. A wick that runs off the scale ends in an arrowhead. */

/* On a fixed scale around its own median, so that a longer candle means more jitter. */
struct candle_text candle_draw(const struct summary *summary);
/* Two on one scale: the base in the upper half of the line, the head in the lower. */
struct candle_text candle_draw_pair(const struct summary *base, const struct summary *head);
/* One of two that go on separate lines, wider, and on the scale that they share. */
struct candle_text candle_draw_beside(const struct summary *summary, const struct summary *other);
