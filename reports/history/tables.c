/* A history for people: text and Markdown. */
#include "core/base/text.h"
#include "reports/history/writer.h"
#include "reports/markdown.h"
#include "reports/phrases.h"

#include <math.h>
#include <string.h>

enum { SPARK_WIDTH = 24, SPARK_SAMPLE = 15, LISTED_POINTS = 40, LONGEST_SUBJECT = 60 };
/* A sparkline spans at least this fraction, so that mere noise looks flat. */
static const double SPARK_LEAST_SPAN = 0.1;

static void add_name_columns(struct table *table) {
    table_column(table, COLUMN_CODE, "benchmark");
    table_column(table, COLUMN_TEXT, "metric");
}

static void add_change_columns(struct table *table, const char *where) {
    add_name_columns(table);
    table_column(table, COLUMN_NUMBER, "change");
    table_column(table, COLUMN_TEXT, "");
    table_column(table, COLUMN_NUMBER, "before");
    table_column(table, COLUMN_NUMBER, "after");
    table_column(table, COLUMN_CODE, where);
    table_column(table, COLUMN_TEXT, "subject");
}

static void begin(struct history_page *page) {
    add_name_columns(&page->trends);
    table_column(&page->trends, COLUMN_NUMBER, "commits");
    table_column(&page->trends, COLUMN_CODE, "trend");
    table_column(&page->trends, COLUMN_NUMBER, "first");
    table_column(&page->trends, COLUMN_NUMBER, "latest");
    table_column(&page->trends, COLUMN_TEXT, "basis");
    table_column(&page->trends, COLUMN_TEXT, "library");
    add_change_columns(&page->changes, "commit");
    add_change_columns(&page->drifts, "commits");
    table_column(&page->points, COLUMN_CODE, "commit");
    table_column(&page->points, COLUMN_NUMBER, "value");
    table_column(&page->points, COLUMN_NUMBER, "raw");
    table_column(&page->points, COLUMN_TEXT, "library");
    table_column(&page->points, COLUMN_TEXT, "subject");
}

/* The median of a few points spread over [first, end). */
static double typical_value(const struct series *series, size_t first, size_t end) {
    double values[SPARK_SAMPLE];
    size_t count = end - first < SPARK_SAMPLE ? end - first : SPARK_SAMPLE;
    for (size_t i = 0; i < count; i++)
        values[i] = series->points[first + i * (end - first) / count].value;
    return stats_median(values, count);
}

static void add_sparkline(struct table *table, const struct series *series) {
    static const char *const BARS[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const size_t top = COUNT_OF(BARS) - 1;
    size_t count = series->point_count;
    size_t width = count < SPARK_WIDTH ? count : SPARK_WIDTH;
    double values[SPARK_WIDTH];
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < width; i++) {
        values[i] = typical_value(series, i * count / width, (i + 1) * count / width);
        low = fmin(low, values[i]);
        high = fmax(high, values[i]);
    }
    double span = fmax(high - low, SPARK_LEAST_SPAN * fabs(low));
    struct buffer line = {0};
    for (size_t i = 0; i < width; i++) {
        double height = span > 0 && isfinite(span) ? (values[i] - low) / span : 0;
        buffer_add_text(&line, BARS[height > 0 ? lround(height * (double)top) : 0]);
    }
    table->failed |= line.failed;
    table_cell(table, STYLE_PLAIN, buffer_text(&line));
    buffer_release(&line);
}

static const char *basis_of(const struct series *series) {
    for (size_t i = 1; i < series->point_count; i++)
        if (series->points[i].group != series->points[0].group)
            return "mixed";
    return series->linked ? "ratio" : "raw";
}

static void start_row(struct table *table, const struct series *series) {
    table_row(table);
    table_cell(table, STYLE_PLAIN, series->key.name);
    table_cell(table, STYLE_DIM, series->key.metric);
}

static void add_value(struct table *table, const struct series *series, double value) {
    table_cell(table, STYLE_PLAIN, units_format(value, series->key.unit).text);
}

static void add_subject(struct table *table, const struct commit *commit) {
    const char *subject = commit->subject ? commit->subject : "";
    size_t length = text_fit(subject, LONGEST_SUBJECT);
    table_cell_format(table, STYLE_DIM, "%.*s%s", (int)length, subject, subject[length] ? "…" : "");
}

static void add_machine(struct table *table, const char *before, const struct testbed *machine) {
    struct buffer text = {0};
    buffer_format(&text, "%s on ", before);
    if (machine->cpu || machine->cores)
        phrase_testbed(&text, machine);
    else
        buffer_add_text(&text, "an unnamed machine");
    if (machine->compiler)
        buffer_format(&text, ", %s", machine->compiler);
    table->failed |= text.failed;
    table_cell(table, STYLE_DIM, buffer_text(&text));
    buffer_release(&text);
}

static void add_changes(struct history_page *page, const struct series *series) {
    for (size_t i = 0; i < series->change_count; i++) {
        const struct change *change = &series->changes[i];
        const struct commit *from = &page->history->commits[change->from].commit;
        const struct commit *to = &page->history->commits[change->to].commit;
        struct table *table = change->is_drift ? &page->drifts : &page->changes;
        bool worse = change->verdict == VERDICT_REGRESSED, is_known = !series->key.lacks_direction;
        enum style style = !is_known ? STYLE_PLAIN : worse ? STYLE_BAD : STYLE_GOOD;
        struct short_sha from_room, to_room;
        start_row(table, series);
        table_cell(table, style, units_format_change(change->change).text);
        const char *word = !is_known ? "changed" : worse ? "worse" : "better";
        if (change->machine)
            add_machine(table, word, change->machine);
        else
            table_cell(table, style, word);
        add_value(table, series, change->before);
        add_value(table, series, change->after);
        if (change->suspects == 1) {
            table_cell(table, STYLE_PLAIN, commit_label(to, &to_room));
            add_subject(table, to);
        } else {
            table_cell_format(table, STYLE_PLAIN, "%s..%s", commit_label(from, &from_room),
                              commit_label(to, &to_room));
        }
    }
}

static void add_points(struct history_page *page, const struct series *series) {
    size_t count = series->point_count;
    for (size_t i = count > LISTED_POINTS ? count - LISTED_POINTS : 0; i < count; i++) {
        const struct point *point = &series->points[i];
        const struct commit *commit = series_commit(page->history, series, i);
        struct short_sha room;
        table_row(&page->points);
        table_cell(&page->points, STYLE_PLAIN, commit_label(commit, &room));
        add_value(&page->points, series, point->value);
        table_cell(&page->points, STYLE_DIM,
                   series->linked ? units_format(point->raw.summary.value, series->key.unit).text
                                  : NULL);
        table_cell(&page->points, STYLE_DIM, point->raw.library);
        add_subject(&page->points, commit);
    }
}

static void add_libraries(struct table *table, const struct series *series) {
    const char *first = series->points[0].raw.library;
    const char *latest = series->points[series->point_count - 1].raw.library;
    if (first && latest && !text_equal(first, latest))
        table_cell_format(table, STYLE_DIM, "%s to %s", first, latest);
    else
        table_cell(table, STYLE_DIM, latest);
}

/* `machine` may be NULL. */
static void add_trend(struct history_page *page, const struct series *series,
                      const struct testbed *machine) {
    start_row(&page->trends, series);
    table_cell(&page->trends, STYLE_PLAIN, phrase_number(series->point_count).text);
    add_sparkline(&page->trends, series);
    add_value(&page->trends, series, series->points[0].value);
    add_value(&page->trends, series, series->points[series->point_count - 1].value);
    if (machine)
        add_machine(&page->trends, basis_of(series), machine);
    else
        table_cell(&page->trends, STYLE_DIM, basis_of(series));
    add_libraries(&page->trends, series);
}

static void add_machine_trends(struct history_page *page, const struct series *series) {
    struct arena work = {0};
    struct series part = {.key = series->key};
    part.points = arena_alloc(&work, series->point_count, sizeof *part.points);
    page->trends.failed |= !part.points;
    for (size_t group = 0, left = series->machine_point_count; part.points && left > 0; group++) {
        part.point_count = 0;
        for (size_t i = 0; i < series->machine_point_count; i++)
            if (series->machine_points[i].group == group)
                part.points[part.point_count++] = series->machine_points[i];
        if (part.point_count == 0)
            continue;
        const struct point *last = &part.points[part.point_count - 1];
        part.linked = last->ratio > 0;
        add_trend(page, &part, part.linked ? NULL : &page->history->testbeds[last->raw.testbed]);
        left -= part.point_count;
    }
    arena_release(&work);
}

static void add(struct history_page *page, const struct series *series) {
    if (series->machine_point_count > 0)
        add_machine_trends(page, series);
    else
        add_trend(page, series, NULL);
    add_changes(page, series);
    if (page->single && series->machine_point_count == 0)
        add_points(page, series);
}

static void write_section(struct history_page *page, const char *title, struct table *table) {
    if (table->line_count > 0 && page->options.format == FORMAT_MARKDOWN) {
        buffer_format(page->out, "### %s\n\n", title);
        table_write_markdown(page->out, table);
        buffer_add_char(page->out, '\n');
    } else if (table->line_count > 0) {
        terminal_add(page->out, page->options.colour, STYLE_BOLD, title);
        buffer_add_char(page->out, '\n');
        table_write_text(page->out, table, "  ", page->options.colour);
        buffer_add_char(page->out, '\n');
    }
    page->out->failed |= table->failed;
    table_release(table);
}

static void write_failures(struct history_page *page) {
    struct table table = {0};
    table_column(&table, COLUMN_CODE, "benchmark");
    table_column(&table, COLUMN_CODE, "since");
    table_column(&table, COLUMN_TEXT, "reason");
    for (size_t i = 0; i < page->failures->count; i++) {
        const struct failure *failure = &page->failures->items[i];
        struct short_sha room;
        table_row(&table);
        table_cell(&table, STYLE_BAD, failure->name);
        table_cell(&table, STYLE_PLAIN,
                   commit_label(&page->history->commits[failure->since].commit, &room));
        table_cell_format(&table, STYLE_DIM, "%.*s", (int)strcspn(failure->message, "\n"),
                          failure->message);
    }
    write_section(page, "Failed", &table);
}

static void write_conclusion(struct history_page *page, size_t changes) {
    const struct history *history = page->history;
    struct buffer *out = page->out;
    if (page->series_count == 0)
        buffer_add_text(out, "No results");
    else
        buffer_format(out, "%s of at least %s in %s", phrase_count(changes, "change point").text,
                      units_format_percent(history->threshold).text,
                      phrase_count(page->series_count, "trend").text);
    if (history->branch) {
        buffer_add_text(out, " on ");
        (page->options.format == FORMAT_MARKDOWN ? markdown_add_code
                                                 : text_add_printable)(out, history->branch);
    }
    buffer_add_text(out, ".");
    if (history->left_out > 0)
        buffer_format(out, " Left out, as off this line: %s.",
                      phrase_count(history->left_out, "measured commit").text);
    buffer_add_char(out, '\n');
}

static void end(struct history_page *page) {
    size_t changes = page->changes.line_count;
    write_section(page, "Trends", &page->trends);
    write_section(page, "Latest commits", &page->points);
    write_section(page, "Change points", &page->changes);
    write_section(page, "Drift", &page->drifts);
    write_failures(page);
    write_conclusion(page, changes);
}

const struct history_writer history_tables_writer = {begin, add, end};
