#include "reports/comparison_view.h"

#include "core/base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_FULL_GROUP = 15 };

const char NOT_PAIRED_WARNING[] = "These results were not measured side by side, so a difference "
                                  "may come from the machine and not from the code.";

static const struct {
    enum verdict verdict;
    enum style style;
    const char *title;
    bool is_news;
} kinds[GROUP_COUNT] = {
    [GROUP_FAILED] = {VERDICT_FAILED, STYLE_BAD, "Failed", true},
    [GROUP_BLOCKING] = {VERDICT_REGRESSED, STYLE_BAD, "Regressed", true},
    [GROUP_LOOK] = {VERDICT_COUNT, STYLE_BAD, "Needs a look", true},
    [GROUP_TOLERATED] = {VERDICT_REGRESSED, STYLE_WARNING, "Regressed, but not gated", true},
    [GROUP_INCONCLUSIVE] = {VERDICT_INCONCLUSIVE, STYLE_WARNING, "Inconclusive", true},
    [GROUP_ACCEPTED] = {VERDICT_ACCEPTED, STYLE_WARNING, "Accepted", true},
    [GROUP_INCOMPARABLE] = {VERDICT_INCOMPARABLE, STYLE_WARNING, "Incomparable", false},
    [GROUP_IMPROVED] = {VERDICT_IMPROVED, STYLE_GOOD, "Improved", true},
    [GROUP_ADDED] = {VERDICT_ADDED, STYLE_PLAIN, "Added", false},
    [GROUP_REMOVED] = {VERDICT_REMOVED, STYLE_PLAIN, "Removed", false},
    [GROUP_UNCHANGED] = {VERDICT_UNCHANGED, STYLE_PLAIN, "Unchanged", false},
};

static enum group_kind kind_of(const struct row *row) {
    if (row_needs_look(row))
        return GROUP_LOOK;
    if (row->verdict == VERDICT_REGRESSED)
        return row_blocks(row) ? GROUP_BLOCKING : GROUP_TOLERATED;
    enum group_kind kind = 0;
    while (kind < GROUP_UNCHANGED && kinds[kind].verdict != row->verdict)
        kind++;
    return kind;
}

static bool is_secondary(const struct row *row) {
    if (row->verdict == VERDICT_UNCHANGED && (row->note || row->cause_count))
        return false;
    return text_equal(row->metric, METRIC_SIZE) || text_equal(row->metric, METRIC_ALLOCATIONS) ||
           text_equal(row->metric, METRIC_PEAK_HEAP) ||
           text_equal(row->metric, METRIC_INSTRUCTIONS);
}

static void drop_secondary(struct group *group) {
    size_t kept = 0;
    for (size_t i = 0; i < group->count; i++)
        if (!is_secondary(group->rows[i]))
            group->rows[kept++] = group->rows[i];
    if (kept == 0)
        return;
    group->unlisted = group->count - kept;
    group->count = kept;
}

/* Among improvements, the largest comes first. */
static double weight_of(const struct row *row) {
    return row->verdict == VERDICT_IMPROVED ? -row_worsening(row) : row_worsening(row);
}

static int compare_rows(const void *left, const void *right) {
    const struct row *one = *(const struct row *const *)left;
    const struct row *other = *(const struct row *const *)right;
    if (weight_of(one) != weight_of(other))
        return weight_of(one) < weight_of(other) ? 1 : -1;
    int order = strverscmp(one->name, other->name);
    if (order == 0)
        order = is_secondary(one) - is_secondary(other);
    return order ? order : strcmp(one->metric, other->metric);
}

bool comparison_view_build(struct arena *arena, const struct comparison *comparison,
                           struct comparison_view *view, struct error *err) {
    *view = (struct comparison_view){0};
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct row *row = &comparison->rows[i];
        struct group *group = &view->groups[kind_of(row)];
        const struct row **slot = ARENA_APPEND(arena, group->rows, group->count);
        if (!slot)
            return fail_memory(err);
        *slot = row;
        view->names_metrics |= !text_equal(row->metric, METRIC_TIME);
    }
    for (enum group_kind kind = 0; kind < GROUP_COUNT; kind++) {
        struct group *group = &view->groups[kind];
        group->title = kinds[kind].title;
        group->style = kinds[kind].style;
        if (!kinds[kind].is_news && group->count > LONGEST_FULL_GROUP)
            drop_secondary(group);
        if (group->count > 1)
            qsort(group->rows, group->count, sizeof *group->rows, compare_rows);
    }
    return true;
}

static void add_identity(struct table *table, const struct comparison_view *view,
                         const struct row *row) {
    table_row(table);
    table_cell(table, STYLE_PLAIN, row->name);
    table_cell(table, STYLE_DIM, view->names_metrics ? row->metric : NULL);
}

static void add_estimate(struct table *table, enum style style, const struct estimate *estimate) {
    table_cell(table, style, estimate->known ? units_format_change(estimate->change).text : NULL);
    table_cell(table, STYLE_DIM, phrase_interval(estimate).text);
}

void view_begin_overview(struct table *table) {
    table_column(table, COLUMN_CODE, "benchmark");
    table_column(table, COLUMN_TEXT, "metric");
    table_column(table, COLUMN_NUMBER, "base");
    table_column(table, COLUMN_NUMBER, "head");
    table_column(table, COLUMN_NUMBER, "change");
    table_column(table, COLUMN_NUMBER, "interval");
    table_column(table, COLUMN_CODE, "▀ base ▄ head");
}

void view_add_overview(struct table *table, const struct comparison_view *view,
                       const struct row *row, enum style style) {
    add_identity(table, view, row);
    table_quantity(table, STYLE_PLAIN, row->base.count > 0, row->base.value, row->unit);
    table_quantity(table, STYLE_PLAIN, row->head.count > 0, row->head.value, row->unit);
    add_estimate(table, style == STYLE_PLAIN ? STYLE_DIM : style, &row->estimate);
    table_cell(table, style, candle_draw_pair(&row->base, &row->head).text);
}

void view_begin_ohlc(struct table *table) {
    static const char *const titles[] = {"low", "open", "median", "close", "high"};
    table_column(table, COLUMN_CODE, "benchmark");
    table_column(table, COLUMN_TEXT, "metric");
    table_column(table, COLUMN_NUMBER, "change");
    table_column(table, COLUMN_NUMBER, "interval");
    table_column(table, COLUMN_TEXT, "side");
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        table_column(table, COLUMN_NUMBER, titles[i]);
    table_column(table, COLUMN_CODE, "candle");
}

static void add_side(struct table *table, const struct row *row, bool is_head) {
    const struct summary *side = is_head ? &row->head : &row->base;
    const struct summary *other = is_head ? &row->base : &row->head;
    bool spread = side->count > 1;
    table_cell(table, STYLE_DIM, is_head ? "head" : "base");
    table_quantity(table, STYLE_DIM, spread, side->low, row->unit);
    table_quantity(table, STYLE_PLAIN, spread, side->open, row->unit);
    table_quantity(table, STYLE_BOLD, side->count > 0, side->value, row->unit);
    table_quantity(table, STYLE_PLAIN, spread, side->close, row->unit);
    table_quantity(table, STYLE_DIM, spread, side->high, row->unit);
    table_cell(table, is_head ? STYLE_BAD : STYLE_PLAIN, candle_draw_beside(side, other).text);
}

void view_add_ohlc(struct table *table, const struct comparison_view *view, const struct row *row,
                   bool with_change) {
    const struct estimate nothing = {0};
    add_identity(table, view, row);
    add_estimate(table, STYLE_BAD, with_change ? &row->estimate : &nothing);
    add_side(table, row, false);
    table_row(table);
    table_cell(table, STYLE_PLAIN, NULL);
    table_cell(table, STYLE_PLAIN, NULL);
    add_estimate(table, STYLE_PLAIN, &nothing);
    add_side(table, row, true);
}

void view_add_cause(struct buffer *out, const struct cause *cause, text_writer *add_name) {
    add_name(out, cause->function);
    if (cause->file) {
        struct buffer place = {0};
        buffer_add_text(&place, cause->file);
        if (cause->line)
            buffer_format(&place, ":%u", cause->line);
        buffer_add_text(out, " (");
        add_name(out, buffer_text(&place));
        buffer_add_char(out, ')');
        buffer_release_part(&place, out);
    }
    double growth = cause->head - cause->base;
    const char *unit = cause_unit(cause);
    buffer_format(out, ": %c%s%s, from %s to %s", growth < 0 ? '-' : '+',
                  units_format(fabs(growth), unit).text, cause->is_time ? "" : " instructions",
                  units_format(cause->base, unit).text, units_format(cause->head, unit).text);
}

void view_add_unlisted(struct buffer *out, const struct group *group) {
    buffer_format(out, "and %s of size, allocations, peak heap or instructions",
                  phrase_count(group->unlisted, "result").text);
}

void view_add_effort(struct buffer *out, const struct comparison *comparison) {
    if (comparison->paired && comparison->seconds > 0)
        buffer_format(out, "side by side in %s", units_format_duration(comparison->seconds).text);
}

bool view_needs_pairing_warning(const struct comparison *comparison) {
    for (size_t i = 0; i < comparison->notes.count; i++)
        if (strstr(comparison->notes.items[i], "not measured side by side"))
            return false;
    return !comparison->paired && comparison->row_count > 0;
}
