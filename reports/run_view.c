#include "reports/formats/formats.h"

#include "core/base/text.h"
#include "reports/comparison_view.h"
#include "reports/rankings.h"

#include <stdlib.h>
#include <string.h>

enum { SHORTEST_FAMILY = 6 };

/* These share one table, with a row for each benchmark. Any other metric has its own. */
static const struct {
    const char *metric;
    const char *title;
} exact_columns[] = {
    {METRIC_SIZE, "size"},
    {METRIC_ALLOCATIONS, "allocations"},
    {METRIC_PEAK_HEAP, "peak heap"},
    {METRIC_INSTRUCTIONS, "instructions"},
};

enum { EXACT_COLUMNS = COUNT_OF(exact_columns) };

/* EXACT_COLUMNS when it has none. */
static size_t exact_column_of(const struct measurement *measurement) {
    for (size_t i = 0; i < EXACT_COLUMNS && measurement->sample_count == 1; i++)
        if (text_equal(measurement->metric, exact_columns[i].metric))
            return i;
    return EXACT_COLUMNS;
}

/* Which table a measurement goes in: time first, the exact metrics last. */
static int compare_tables(const struct measurement *one, const struct measurement *other) {
    bool one_is_exact = exact_column_of(one) < EXACT_COLUMNS;
    bool other_is_exact = exact_column_of(other) < EXACT_COLUMNS;
    if (one_is_exact || other_is_exact)
        return one_is_exact - other_is_exact;
    int order = text_equal(other->metric, METRIC_TIME) - text_equal(one->metric, METRIC_TIME);
    return order ? order : strcmp(one->metric, other->metric);
}

static int compare_measurements(const void *left, const void *right) {
    const struct measurement *one = *(const struct measurement *const *)left;
    const struct measurement *other = *(const struct measurement *const *)right;
    int order = compare_tables(one, other);
    return order ? order : strverscmp(one->name, other->name);
}

/* A family shares the first two parts of its names, or the first where there are only two. */
static bool starts_family(const char *name, const char *previous) {
    size_t length = strcspn(name, "/");
    const char *second = name[length] ? strchr(name + length + 1, '/') : NULL;
    if (second)
        length = (size_t)(second - name);
    return name[length] && strncmp(name, previous, length + 1) != 0;
}

/* Blank lines between the families of names help only where those are long. */
static bool wants_gaps(const struct measurement *const *list, size_t count) {
    size_t names = 1, families = 1;
    for (size_t i = 1; i < count; i++) {
        names += !text_equal(list[i]->name, list[i - 1]->name);
        families += starts_family(list[i]->name, list[i - 1]->name);
    }
    return names >= SHORTEST_FAMILY * families;
}

static void begin_row(struct table *table, const struct measurement *const *list, size_t index,
                      bool with_gaps) {
    if (with_gaps && index > 0 && starts_family(list[index]->name, list[index - 1]->name))
        table_heading(table, STYLE_PLAIN, "%s", "");
    table_row(table);
    table_cell(table, STYLE_PLAIN, list[index]->name);
}

static bool fill_sampled(struct table *table, const struct measurement *const *list, size_t count,
                         struct error *err) {
    static const char *const titles[] = {"median", "low", "open", "close", "high"};
    bool with_gaps = wants_gaps(list, count);
    table_column(table, COLUMN_CODE, "benchmark");
    table_column(table, COLUMN_TEXT, "label");
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        table_column(table, COLUMN_NUMBER, titles[i]);
    table_column(table, COLUMN_CODE, "candle");
    table_column(table, COLUMN_NUMBER, "cold");
    table_column(table, COLUMN_NUMBER, "per item");
    table_column(table, COLUMN_NUMBER, "rate");
    for (size_t i = 0; i < count; i++) {
        const struct measurement *item = list[i];
        struct summary summary;
        if (!measurement_summarise(item, &summary, err))
            return false;
        const double ohlc[] = {summary.low, summary.open, summary.close, summary.high};
        bool is_list = item->items > 1 && !item->higher_is_better && !item->lacks_direction;
        begin_row(table, list, i, with_gaps);
        table_cell(table, STYLE_DIM, item->label);
        table_quantity(table, STYLE_BOLD, true, summary.value, item->unit);
        for (size_t j = 0; j < COUNT_OF(ohlc); j++)
            table_quantity(table, STYLE_DIM, summary.count > 1, ohlc[j], item->unit);
        table_cell(table, STYLE_PLAIN, candle_draw(&summary).text);
        table_quantity(table, STYLE_DIM, item->cold > 0, item->cold, item->unit);
        table_quantity(table, STYLE_PLAIN, is_list, is_list ? summary.value / item->items : 0,
                       item->unit);
        if (text_equal(item->metric, METRIC_TIME))
            table_cell(table, STYLE_PLAIN,
                       phrase_rate((struct work){item->bytes, item->items}, summary.value).text);
    }
    return true;
}

static void fill_exact(struct table *table, const struct measurement *const *list, size_t count) {
    bool with_gaps = wants_gaps(list, count);
    table_column(table, COLUMN_CODE, "benchmark");
    for (size_t i = 0; i < EXACT_COLUMNS; i++)
        table_column(table, COLUMN_NUMBER, exact_columns[i].title);
    table_column(table, COLUMN_NUMBER, "size per item");
    for (size_t first = 0, next = 0; first < count; first = next) {
        const struct measurement *cells[EXACT_COLUMNS + 1] = {0};
        for (; next < count && text_equal(list[next]->name, list[first]->name); next++)
            cells[exact_column_of(list[next])] = list[next];
        begin_row(table, list, first, with_gaps);
        for (size_t i = 0; i < EXACT_COLUMNS; i++)
            table_cell(table, STYLE_PLAIN,
                       cells[i] ? units_format(cells[i]->samples[0], cells[i]->unit).text : NULL);
        const struct measurement *size = cells[0];
        if (size && size->items > 1)
            table_quantity(table, STYLE_PLAIN, true, size->samples[0] / size->items, size->unit);
    }
}

static struct run_section *add_section(struct run_view *view, const char *title) {
    struct run_section *section =
        title ? ARENA_APPEND(&view->arena, view->sections, view->section_count) : NULL;
    if (section)
        section->title = title;
    return section;
}

/* `list` holds the measurements of one table. */
static bool add_results(struct run_view *view, const struct measurement *const *list, size_t count,
                        struct error *err) {
    bool exact = exact_column_of(list[0]) < EXACT_COLUMNS;
    const char *title = exact ? "Counts for each operation" : list[0]->metric;
    if (text_equal(title, METRIC_TIME))
        title = "Time for each operation";
    else if (list[0]->higher_is_better)
        title = arena_format(&view->arena, "%s (higher is better)", title);
    struct run_section *section = add_section(view, title);
    if (!section)
        return fail_memory(err);
    if (!exact)
        return fill_sampled(&section->table, list, count, err);
    fill_exact(&section->table, list, count);
    return true;
}

static bool add_all_results(struct run_view *view, const struct measurements *all,
                            struct error *err) {
    const struct measurement **list = arena_alloc(&view->arena, all->count + 1, sizeof *list);
    size_t count = 0;
    if (!list)
        return fail_memory(err);
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].sample_count > 0)
            list[count++] = &all->items[i];
    qsort(list, count, sizeof *list, compare_measurements);
    for (size_t first = 0, next = 0; first < count; first = next) {
        while (next < count && compare_tables(list[first], list[next]) == 0)
            next++;
        if (!add_results(view, list + first, next - first, err))
            return false;
    }
    return true;
}

static bool add_ranking(struct run_view *view, const struct ranking *ranking, struct error *err) {
    struct buffer title = {0};
    buffer_add_text(&title, "Codecs on ");
    ranking_add_subject(&title, ranking);
    buffer_add_text(&title, ", fastest round trip first");
    struct run_section *section = add_section(view, buffer_finish(&title, &view->arena));
    if (section)
        ranking_fill_table(&section->table, ranking);
    return section || fail_memory(err);
}

static bool add_winners(struct run_view *view, const struct rankings *rankings, struct error *err) {
    struct run_section *section = add_section(view, "The winners on each fixture");
    if (section)
        rankings_fill_winners(&section->table, rankings);
    return section || fail_memory(err);
}

bool run_view_build(const struct run *run, enum scope scope, struct run_view *view,
                    struct error *err) {
    struct rankings rankings;
    *view = (struct run_view){0};
    for (size_t i = 0; i < run->measurements.count; i++) {
        const char *library = run->measurements.items[i].library;
        if (library && !strings_add_once(&view->arena, &view->libraries, library, err))
            return false;
    }
    if (!shared_failures_of_run(&view->arena, run, true, &view->skipped, err) ||
        !shared_failures_of_run(&view->arena, run, false, &view->failed, err) ||
        (scope == SCOPE_ALL && !add_all_results(view, &run->measurements, err)) ||
        !rankings_of(&view->arena, run, &rankings, err) ||
        !rankings_add_notes(&view->arena, &rankings, scope == SCOPE_WINNERS, &view->notes, err))
        return false;
    if (scope != SCOPE_ALL && rankings.count == 0)
        return strings_add(
            &view->arena, &view->notes,
            "There is nothing to rank: no result is named SUITE/CODEC/FIXTURE/encode or /decode.",
            err);
    if (scope == SCOPE_WINNERS)
        return add_winners(view, &rankings, err);
    for (size_t i = 0; i < rankings.count; i++)
        if ((rankings.items[i].entrant_count > 1 || scope == SCOPE_RANKINGS) &&
            !add_ranking(view, &rankings.items[i], err))
            return false;
    return true;
}

void run_view_release(struct run_view *view) {
    for (size_t i = 0; i < view->section_count; i++)
        table_release(&view->sections[i].table);
    arena_release(&view->arena);
}
