#include "reports/comparison_view.h"

#include "core/base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SHOWN_GROWTHS = 5, MOST_SHOWN_INCONCLUSIVE = 3, MOST_NEWS = 4 };

const char NOT_PAIRED_WARNING[] = "These results were not measured side by side, so a difference "
                                  "may come from the machine and not from the code.";

static const struct {
    const char *title;
    enum style style;
    size_t most_shown;
} kinds[GROUP_COUNT] = {
    [GROUP_BLOCKING] = {"Regressed", STYLE_BAD, 10},
    [GROUP_LOOK] = {"Needs a look", STYLE_WARNING, 10},
    [GROUP_UNJUDGED] = {"Not judged", STYLE_WARNING, 5},
    [GROUP_INCONCLUSIVE] = {"Inconclusive", STYLE_PLAIN, 0},
    [GROUP_ACCEPTED] = {"Accepted", STYLE_WARNING, 5},
    [GROUP_TOLERATED] = {"Worse, but not gated", STYLE_WARNING, 5},
    [GROUP_CHANGED] = {"Changed", STYLE_PLAIN, 5},
    [GROUP_IMPROVED] = {"Improved", STYLE_GOOD, 5},
    [GROUP_UNCHANGED] = {"Unchanged", STYLE_PLAIN, 0},
    [GROUP_ADDED] = {"Added", STYLE_PLAIN, 0},
};

/* The benchmarks whose memory grew most, which are shown whatever their group. */
struct growths {
    const struct standing *items[MOST_SHOWN_GROWTHS]; /* the largest first; NULL past the last */
};

static struct growths find_growths(const struct standings *standings) {
    struct growths largest = {0};
    for (enum group_kind kind = GROUP_BLOCKING; kind < GROUP_COUNT; kind++)
        for (size_t i = 0; i < standings->groups[kind].count; i++) {
            const struct standing *next = &standings->groups[kind].items[i];
            for (size_t k = 0; k < MOST_SHOWN_GROWTHS && next && next->memory_growth > 0; k++) {
                const struct standing *held = largest.items[k];
                if (held && held->memory_growth >= next->memory_growth)
                    continue;
                largest.items[k] = next;
                next = held;
            }
        }
    return largest;
}

static bool has_grown(const struct growths *growths, const struct standing *standing) {
    for (size_t i = 0; i < MOST_SHOWN_GROWTHS; i++)
        if (growths->items[i] == standing)
            return true;
    return false;
}

static void entitle(struct section *section, enum group_kind kind, size_t count, const char *more) {
    section->kind = kind;
    section->style = kinds[kind].style;
    snprintf(section->title.text, sizeof section->title.text, "%.24s (%.26s%.5s)",
             kinds[kind].title, phrase_number(count).text, more);
}

static bool split_group(struct arena *arena, struct comparison_view *view, enum group_kind kind,
                        const struct growths *growths, struct error *err) {
    const struct group *group = &view->standings.groups[kind];
    struct section *shown = &view->shown[kind], *folded = &view->folded[kind];
    bool is_reason =
        kind == GROUP_INCONCLUSIVE && view->comparison->outcome == OUTCOME_INCONCLUSIVE;
    size_t most = is_reason ? MOST_SHOWN_INCONCLUSIVE : kinds[kind].most_shown;
    for (size_t i = 0; i < group->count; i++) {
        struct section *section = i < most || has_grown(growths, &group->items[i]) ? shown : folded;
        const struct standing **slot = ARENA_APPEND(arena, section->items, section->count);
        if (!slot)
            return fail_memory(err);
        *slot = &group->items[i];
    }
    entitle(shown, kind, group->count, "");
    entitle(folded, kind, folded->count, shown->count ? " more" : "");
    return true;
}

static int by_reason(const void *left, const void *right) {
    const struct row *one = ((const struct standing *)left)->lead;
    const struct row *other = ((const struct standing *)right)->lead;
    int order = strcmp(one->note ? one->note : "", other->note ? other->note : "");
    return order ? order : strverscmp(one->name, other->name);
}

static bool gather_failures(struct arena *arena, struct comparison_view *view, struct error *err) {
    const struct group *failed = &view->standings.groups[GROUP_FAILED];
    if (failed->count > 1)
        qsort(failed->items, failed->count, sizeof *failed->items, by_reason);
    for (size_t i = 0; i < failed->count; i++) {
        const struct row *row = failed->items[i].lead;
        if (!shared_failures_add(arena, &view->failures, row->name, row->note, err))
            return false;
    }
    return true;
}

static bool has_reason(const struct comparison_view *view, const char *reason) {
    for (size_t i = 0; i < view->failures.count; i++)
        if (text_equal(view->failures.items[i].reason, reason))
            return true;
    return false;
}

/* What is wrong with the head is wrong against the anchor too. */
static void drop_repeats(struct comparison_view *anchored, const struct comparison_view *view) {
    size_t kept = 0;
    for (size_t i = 0; i < anchored->errors.count; i++)
        if (!strings_contain(&view->errors, anchored->errors.items[i]))
            anchored->errors.items[kept++] = anchored->errors.items[i];
    anchored->errors.count = kept;
    for (size_t i = 0; i < anchored->failures.count; i++)
        if (has_reason(view, anchored->failures.items[i].reason))
            anchored->failures.items[i].reason = NULL;
}

bool comparison_view_build(struct arena *arena, const struct comparison *comparison,
                           struct comparison_view *view, struct error *err) {
    *view = (struct comparison_view){.comparison = comparison};
    if (!standings_build(arena, comparison, &view->standings))
        return fail_memory(err);
    struct growths growths = find_growths(&view->standings);
    for (enum group_kind kind = GROUP_BLOCKING; kind < GROUP_COUNT; kind++)
        if (!split_group(arena, view, kind, &growths, err))
            return false;
    if (!strings_merge(arena, &view->errors, &comparison->errors, err) ||
        !gather_failures(arena, view, err))
        return false;
    if (!comparison->anchored)
        return true;
    if (!(view->anchored = ARENA_NEW(arena, struct comparison_view)))
        return fail_memory(err);
    if (!comparison_view_build(arena, comparison->anchored, view->anchored, err))
        return false;
    drop_repeats(view->anchored, view);
    enum group_kind reason = comparison->outcome == OUTCOME_LOOK ? GROUP_LOOK : GROUP_BLOCKING;
    view->anchor_leads = !view->shown[reason].count && view->anchored->shown[reason].count;
    return true;
}

void view_begin_changes(struct table *table, const char *second_title) {
    table_column(table, COLUMN_CODE, "benchmark");
    table_column(table, COLUMN_TEXT, second_title);
    table_column(table, COLUMN_NUMBER, "base");
    table_column(table, COLUMN_NUMBER, "head");
    table_column(table, COLUMN_NUMBER, "change");
}

/* "+20.1%", or what there is in place of an estimate. */
static struct quantity_text change_of(const struct row *row) {
    if (row->estimate.known)
        return units_format_change(row->estimate.change);
    struct quantity_text word;
    snprintf(word.text, sizeof word.text, "%s", verdict_name(row->verdict));
    return word;
}

/* One side's time as a rate; empty if it has none. */
static struct quantity_text rate_of(const struct standing *standing, bool is_head) {
    const struct row *rate = standing_rate(standing), *row = rate ? rate : standing->lead;
    const struct summary *side = is_head ? &row->head : &row->base;
    if (rate && side->count)
        return units_format(side->value, row->unit);
    return phrase_rate(is_head ? row->head_work : row->base_work, side->value);
}

static void add_median(struct table *table, const struct standing *standing, bool is_head) {
    const struct row *row = standing->lead;
    const struct summary *side = is_head ? &row->head : &row->base;
    struct quantity_text rate = rate_of(standing, is_head);
    if (side->count && *rate.text && text_equal(row->metric, METRIC_TIME))
        table_cell_format(table, STYLE_PLAIN, "%s (%s)", units_format(side->value, row->unit).text,
                          rate.text);
    else
        table_quantity(table, STYLE_PLAIN, side->count > 0, side->value, row->unit);
}

void view_add_benchmark(struct table *table, const struct standing *standing, enum style style) {
    const struct row *row = standing->lead;
    bool is_time = text_equal(row->metric, METRIC_TIME);
    table_row(table);
    table_cell(table, STYLE_PLAIN, row->name);
    table_cell(table, STYLE_DIM, standing->rows[0]->label);
    add_median(table, standing, false);
    add_median(table, standing, true);
    table_cell_format(table, style == STYLE_PLAIN ? STYLE_DIM : style, "%s%s%s",
                      is_time ? "" : row->metric, is_time ? "" : " ", change_of(row).text);
}

void view_add_metric(struct table *table, const struct row *row) {
    table_row(table);
    table_cell(table, STYLE_PLAIN, row->name);
    table_cell(table, STYLE_DIM, row->metric);
    table_quantity(table, STYLE_PLAIN, row->base.count > 0, row->base.value, row->unit);
    table_quantity(table, STYLE_PLAIN, row->head.count > 0, row->head.value, row->unit);
    table_cell(table, STYLE_PLAIN, change_of(row).text);
}

void view_add_news(struct buffer *out, const struct standing *standing) {
    size_t start = out->size, told = 0;
    for (size_t i = 0; i < standing->row_count; i++) {
        const struct row *row = standing->rows[i];
        bool has_grown_most =
            standing->memory_growth > 0 && row->estimate.change == standing->memory_growth;
        if (row == standing->lead || !standing_has_news(standing, row) ||
            (told++ >= MOST_NEWS && !has_grown_most && !row_blocks(row)))
            continue;
        bool is_open = row->verdict == VERDICT_INCONCLUSIVE && row->estimate.known &&
                       row->doubt != DOUBT_DIRECTION;
        buffer_format(out, "%s%s %s%s", out->size > start ? ", " : "", row->metric,
                      is_open ? "may be " : "", change_of(row).text);
    }
    if (standing->lead->note)
        buffer_format(out, "%s%s", out->size > start ? "; " : "", standing->lead->note);
}

const struct row *view_explained_row(const struct standing *standing) {
    if (standing->lead->cause_count)
        return standing->lead;
    for (size_t i = 0; i < standing->row_count; i++)
        if (standing->rows[i]->cause_count && standing->rows[i]->verdict == standing->lead->verdict)
            return standing->rows[i];
    return NULL;
}

static void add_ohlc(struct table *table, const struct row *row, bool is_head, bool with_candle) {
    const struct summary *side = is_head ? &row->head : &row->base;
    const struct summary *other = is_head ? &row->base : &row->head;
    const double values[] = {side->low, side->open, side->value, side->close, side->high};
    table_row(table);
    table_cell(table, STYLE_PLAIN, is_head ? NULL : row->name);
    table_cell(table, STYLE_DIM, is_head ? "head" : "base");
    for (size_t i = 0; i < COUNT_OF(values); i++)
        table_quantity(table, STYLE_PLAIN, true, values[i], row->unit);
    if (with_candle)
        table_cell(table, is_head ? STYLE_BAD : STYLE_PLAIN, candle_draw_beside(side, other).text);
}

void view_fill_ohlc(struct table *table, const struct section *section, size_t count,
                    bool with_candles) {
    static const char *const titles[] = {"low", "open", "median", "close", "high"};
    table_column(table, COLUMN_CODE, "benchmark");
    table_column(table, COLUMN_TEXT, "side");
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        table_column(table, COLUMN_NUMBER, titles[i]);
    table_column(table, COLUMN_CODE, "candle");
    for (size_t i = 0; i < count; i++) {
        const struct row *row = section->items[i]->lead;
        if (row->base.low == row->base.high && row->head.low == row->head.high)
            continue;
        add_ohlc(table, row, false, with_candles);
        add_ohlc(table, row, true, with_candles);
    }
}

void view_add_steady(struct buffer *out, const struct comparison_view *anchored) {
    const struct group *steady = &anchored->standings.groups[GROUP_UNCHANGED];
    if (steady->count > 0)
        buffer_format(out, "Within the threshold since then: %s, the worst at %s.",
                      phrase_count(steady->count, "benchmark").text,
                      change_of(steady->items[0].lead).text);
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
