/* The Markdown format. A comparison is also the pull request comment, so it leads with the verdict
 * and can be made to fit a limit. */
#include "reports/markdown.h"

#include "core/base/clock.h"
#include "core/base/text.h"
#include "reports/comparison_view.h"
#include "reports/formats/formats.h"

#include <string.h>

enum { LONGEST_NAME = 300, LONGEST_PROSE = 1000, MOST_MESSAGES = 10, MOST_OTHER_METRICS = 8 };

struct page {
    struct buffer *out;
    const struct render_options *options;
    size_t allowance; /* how many more benchmarks may be listed; they are written worst first */
    size_t left_out;
    size_t most_messages; /* of each list of errors or notes */
    size_t longest_log;
};

static void add_shortened(struct buffer *out, text_writer *add, const char *text, size_t limit) {
    struct buffer kept = {0};
    phrase_shorten(&kept, text, limit);
    add(out, buffer_text(&kept));
    buffer_release_part(&kept, out);
}

static void add_name(struct buffer *out, const char *name) {
    add_shortened(out, markdown_add_code, name, LONGEST_NAME);
}

static void add_prose(struct buffer *out, const char *text) {
    add_shortened(out, markdown_add_text, text, LONGEST_PROSE);
}

static void add_log(struct buffer *out, const char *text) {
    buffer_add_char(out, '\n');
    markdown_add_block(out, "text", text);
}

static void add_commit(struct buffer *out, const struct commit *commit) {
    if (commit->tags.count > 0) {
        add_shortened(out, markdown_add_text, commit->tags.items[0], LONGEST_NAME);
        buffer_add_text(out, " at ");
    }
    buffer_add_text(out, commit->sha ? sha_shorten(commit->sha).text : "nothing");
    if (commit->subject && *commit->subject) {
        buffer_add_text(out, " (");
        add_shortened(out, markdown_add_text, commit->subject, LONGEST_NAME);
        buffer_add_char(out, ')');
    }
}

static void add_testbed(struct buffer *out, const struct testbed *testbed) {
    struct buffer text = {0};
    phrase_testbed(&text, testbed);
    buffer_add_text(&text, text.size > 0 && testbed->compiler ? "; " : "");
    phrase_compiler(&text, testbed);
    if (text.size > 0) {
        buffer_add_text(out, "\nMachine: ");
        add_prose(out, buffer_text(&text));
        buffer_add_char(out, '\n');
    }
    buffer_release_part(&text, out);
}

/* Leaves out those that are `known`, which may be NULL. */
static void add_libraries(struct buffer *out, const char *label, const struct strings *libraries,
                          const struct strings *known) {
    enum { LONGEST_LIST = 1000 };
    struct buffer text = {0};
    for (size_t i = 0; i < libraries->count; i++)
        if (!known || !strings_contain(known, libraries->items[i]))
            buffer_format(&text, "%s%s", text.size ? ", " : "", libraries->items[i]);
    if (text.size > 0) {
        buffer_format(out, "\n%s: ", label);
        add_shortened(out, add_prose, buffer_text(&text), LONGEST_LIST);
        buffer_add_char(out, '\n');
    }
    buffer_release_part(&text, out);
}

/* Names the first `count` of its benchmarks. */
static void add_failure(struct buffer *out, const struct shared_failure *failure, size_t count,
                        const char *fate, size_t limit) {
    for (size_t i = 0; i < count; i++) {
        buffer_add_text(out, i ? ",\n" : "\n");
        add_name(out, failure->names.items[i]);
    }
    buffer_format(out, " %s.\n", fate);
    if (failure->reason)
        add_shortened(out, add_log, failure->reason, limit);
}

static bool write_run(struct buffer *out, const struct run *run,
                      const struct render_options *options, struct error *err) {
    struct run_view view;
    bool ok = run_view_build(run, options->scope, &view, err);
    buffer_add_text(out, "## Results at ");
    add_commit(out, &run->commit);
    buffer_add_char(out, '\n');
    if (run->measured_at)
        buffer_format(out, "\nMeasured: %s\n", clock_format(run->measured_at).text);
    add_testbed(out, &run->testbed);
    add_libraries(out, "Libraries", &view.libraries, NULL);
    for (size_t i = 0; i < view.skipped.count; i++) {
        size_t count = view.skipped.items[i].names.count;
        add_failure(out, &view.skipped.items[i], count, count > 1 ? "were skipped" : "was skipped",
                    SIZE_MAX);
    }
    for (size_t i = 0; i < view.failed.count; i++)
        add_failure(out, &view.failed.items[i], view.failed.items[i].names.count, "failed",
                    SIZE_MAX);
    for (size_t i = 0; ok && i < view.section_count; i++) {
        buffer_add_text(out, "\n### ");
        add_prose(out, view.sections[i].title);
        buffer_add_text(out, "\n\n");
        table_write_markdown(out, &view.sections[i].table);
    }
    for (size_t i = 0; i < view.notes.count; i++) {
        buffer_add_char(out, '\n');
        add_prose(out, view.notes.items[i]);
        buffer_add_char(out, '\n');
    }
    run_view_release(&view);
    return ok;
}

/* How many of `count` benchmarks may be listed. */
static size_t take(struct page *page, size_t count) {
    size_t taken = count < page->allowance ? count : page->allowance;
    page->allowance -= taken;
    page->left_out += count - taken;
    return taken;
}

static void add_cause_cell(struct table *table, const struct standing *standing) {
    const struct row *row = view_explained_row(standing);
    const struct cause *cause = row ? row->causes : NULL;
    if (cause && cause->file && cause->line)
        table_cell_format(table, STYLE_PLAIN, "%s (%s:%u)", cause->function, cause->file,
                          cause->line);
    else
        table_cell(table, STYLE_PLAIN, cause ? cause->function : NULL);
}

static void add_table(struct page *page, const struct section *section, size_t count,
                      bool with_intervals) {
    struct table table = {.longest_cell = LONGEST_NAME};
    struct buffer news = {0};
    view_begin_changes(&table, "label");
    table_column(&table, COLUMN_NUMBER, "interval");
    table_column(&table, COLUMN_CODE, "cause");
    table_column(&table, COLUMN_TEXT, "note");
    for (size_t i = 0; i < count; i++) {
        const struct standing *standing = section->items[i];
        view_add_benchmark(&table, standing, section->style);
        table_cell(&table, STYLE_DIM,
                   with_intervals ? phrase_interval(&standing->lead->estimate).text : NULL);
        add_cause_cell(&table, standing);
        buffer_truncate(&news, 0);
        view_add_news(&news, standing);
        table_cell(&table, STYLE_PLAIN, buffer_text(&news));
    }
    table_write_markdown(page->out, &table);
    table_release(&table);
    buffer_release_part(&news, page->out);
}

/* Sets how many of each section were listed. */
static void add_shown(struct page *page, const struct comparison_view *view,
                      size_t listed[GROUP_COUNT]) {
    for (enum group_kind kind = 0; kind < GROUP_COUNT; kind++) {
        const struct section *section = &view->shown[kind];
        listed[kind] = take(page, section->count);
        if (section->count == 0)
            continue;
        buffer_format(page->out, "\n#### %s\n\n", section->title.text);
        add_table(page, section, listed[kind], false);
        size_t more = view->standings.groups[kind].count - listed[kind];
        if (more > 0)
            buffer_format(page->out, "\n… and %s more.\n", phrase_number(more).text);
    }
}

static void open_fold(struct buffer *out, const char *title) {
    buffer_format(out, "\n<details><summary>%s</summary>\n\n", title);
}

static void close_fold(struct buffer *out) {
    buffer_add_text(out, "\n</details>\n");
}

static void add_folded(struct page *page, const struct comparison_view *view, enum group_kind end) {
    for (enum group_kind kind = 0; kind < end; kind++) {
        const struct section *section = &view->folded[kind];
        size_t count = take(page, section->count);
        if (count == 0)
            continue;
        open_fold(page->out, section->title.text);
        add_table(page, section, count, true);
        if (count < section->count)
            buffer_format(page->out, "\n… and %s more.\n",
                          phrase_number(section->count - count).text);
        close_fold(page->out);
    }
}

/* What does not fit in a benchmark's row: further causes, and other metrics' notes. */
static void add_remarks(struct buffer *out, const struct standing *standing,
                        const struct row *row) {
    bool has_note = row->note && !text_equal(row->note, standing->lead->note);
    if (!has_note && row->cause_count == 0)
        return;
    buffer_add_text(out, "\n- ");
    add_name(out, row->name);
    buffer_add_text(out, ", ");
    add_prose(out, row->metric);
    if (has_note) {
        buffer_add_text(out, ": ");
        add_prose(out, row->note);
    }
    for (size_t i = 0; i < row->cause_count && i < CAUSES_SHOWN; i++) {
        buffer_add_text(out, "\n  - Cause: ");
        view_add_cause(out, &row->causes[i], add_name);
    }
}

static void add_metrics(struct table *table, struct buffer *remarks,
                        const struct standing *standing) {
    for (size_t i = 0, others = 0; i < standing->row_count; i++) {
        const struct row *row = standing->rows[i];
        if (row != standing->lead && others++ >= MOST_OTHER_METRICS)
            continue;
        view_add_metric(table, row);
        table_cell(table, STYLE_DIM, phrase_interval(&row->estimate).text);
        table_cell(table, STYLE_PLAIN, candle_draw_pair(&row->base, &row->head).text);
        add_remarks(remarks, standing, row);
    }
}

/* More about the benchmarks that are in view. Each takes of the allowance once more. */
static void add_details(struct page *page, const struct comparison_view *view,
                        const size_t listed[GROUP_COUNT]) {
    struct buffer *out = page->out;
    size_t detailed[GROUP_COUNT] = {0};
    struct table metrics = {.longest_cell = LONGEST_NAME}, ohlc = {.longest_cell = LONGEST_NAME};
    struct buffer remarks = {0};
    view_begin_changes(&metrics, "metric");
    table_column(&metrics, COLUMN_NUMBER, "interval");
    table_column(&metrics, COLUMN_CODE, CANDLE_PAIR_LEGEND);
    for (enum group_kind kind = 0; kind < GROUP_COUNT; kind++)
        for (; detailed[kind] < listed[kind] && page->allowance > 0; page->allowance--)
            add_metrics(&metrics, &remarks, view->shown[kind].items[detailed[kind]++]);
    view_fill_ohlc(&ohlc, &view->shown[GROUP_BLOCKING], detailed[GROUP_BLOCKING], false);
    if (metrics.line_count > 0 || metrics.failed) {
        open_fold(out, "Intervals, candles and other metrics of the above");
        table_write_markdown(out, &metrics);
        buffer_format(out, "%s%s", buffer_text(&remarks), remarks.size ? "\n\n" : "\n");
        table_write_markdown(out, &ohlc);
        close_fold(out);
    }
    table_release(&metrics);
    table_release(&ohlc);
    buffer_release_part(&remarks, out);
}

static void add_messages(struct page *page, const struct strings *messages, bool are_errors) {
    for (size_t i = 0; i < messages->count && i < page->most_messages; i++) {
        if (are_errors) {
            add_shortened(page->out, add_log, messages->items[i], page->longest_log);
            continue;
        }
        buffer_add_text(page->out, "\n> ");
        add_prose(page->out, messages->items[i]);
        buffer_add_char(page->out, '\n');
    }
    if (messages->count > page->most_messages)
        buffer_format(
            page->out, "\n%s left out.\n",
            phrase_count(messages->count - page->most_messages, are_errors ? "error" : "note")
                .text);
}

static void add_problems(struct page *page, const struct comparison_view *view) {
    add_messages(page, &view->errors, true);
    for (size_t i = 0; i < view->failures.count; i++) {
        const struct shared_failure *failure = &view->failures.items[i];
        size_t count = take(page, failure->names.count);
        if (count > 0)
            add_failure(page->out, failure, count, "failed", page->longest_log);
    }
}

static void add_link(struct buffer *out, const char *url) {
    if (!url || !(text_starts_with(url, "https://") || text_starts_with(url, "http://")))
        return;
    buffer_add_text(out, " [Full report](");
    for (const unsigned char *byte = (const unsigned char *)url; *byte; byte++) {
        bool is_plain = *byte > ' ' && *byte < 0x7F && !strchr("()<>\\\"`", *byte);
        buffer_format(out, is_plain ? "%c" : "%%%02X", *byte);
    }
    buffer_add_char(out, ')');
}

static void add_opening(struct page *page, const struct comparison *comparison) {
    struct buffer *out = page->out;
    buffer_add_text(out, "### ");
    phrase_verdict(out, comparison, add_name);
    buffer_add_text(out, "\n\nwick");
    if (page->options->title) {
        buffer_add_text(out, " (");
        add_name(out, page->options->title);
        buffer_add_char(out, ')');
    }
    buffer_add_text(out, comparison->head_is_dirty ? " compared the working tree, on top of "
                                                   : " compared ");
    add_commit(out, &comparison->head);
    buffer_add_text(out, " with ");
    add_commit(out, &comparison->base);
    buffer_add_text(out, comparison->paired && comparison->seconds > 0 ? ", " : "");
    view_add_effort(out, comparison);
    buffer_add_char(out, '.');
    add_link(out, page->options->link);
    buffer_add_char(out, '\n');
    if (view_needs_pairing_warning(comparison))
        buffer_format(out, "\n> %s\n", NOT_PAIRED_WARNING);
}

static void add_reproduction(struct page *page, const struct comparison_view *view) {
    const struct comparison *comparison = view->comparison;
    const struct section *blocking = &view->shown[GROUP_BLOCKING];
    const char *setup = page->options->reproduce_setup;
    const char *flags = page->options->reproduce_flags;
    struct buffer command = {0};
    if (!comparison->base.sha || !comparison->head.sha)
        return;
    if (setup && *setup)
        buffer_format(&command, "%s%s", setup, text_ends_with(setup, "\n") ? "" : "\n");
    buffer_format(&command, "wick compare %s", comparison->base.sha);
    if (!comparison->head_is_dirty)
        buffer_format(&command, " %s", comparison->head.sha);
    if (flags && *flags)
        buffer_format(&command, " %s", flags);
    if (blocking->count == 1 && strlen(blocking->items[0]->lead->name) <= LONGEST_NAME &&
        !(flags && strstr(flags, "--filter"))) {
        buffer_add_text(&command, " --filter ");
        text_add_shell_word(&command, blocking->items[0]->lead->name);
    }
    buffer_add_text(page->out, "\nTo reproduce:\n\n");
    markdown_add_block(page->out, "sh", buffer_text(&command));
    buffer_release_part(&command, page->out);
}

static void add_remedies(struct page *page, const struct comparison *comparison) {
    for (const struct remedy *remedy = remedies; remedy->advice; remedy++) {
        struct buffer lines = {0};
        remedy->add_lines(&lines, comparison, page->most_messages);
        if (lines.size > 0) {
            buffer_format(page->out, "\n%s\n\n", remedy->advice);
            markdown_add_block(page->out, "yaml", buffer_text(&lines));
        }
        buffer_release_part(&lines, page->out);
    }
}

static void add_anchored(struct page *page, const struct comparison_view *view) {
    const char *anchor = view->comparison->anchor;
    size_t listed[GROUP_COUNT];
    buffer_add_text(page->out, "\n### Since the anchor ");
    add_name(page->out, anchor ? anchor : "the anchor");
    buffer_add_char(page->out, '\n');
    add_problems(page, view->anchored);
    add_shown(page, view->anchored, listed);
    add_messages(page, &view->anchored->comparison->notes, false);
    add_folded(page, view->anchored, GROUP_UNCHANGED);
    buffer_add_char(page->out, '\n');
    view_add_steady(page->out, view->anchored);
    buffer_add_char(page->out, '\n');
}

/* Lists at most `allowance` benchmarks, and returns whether that fits the limit. */
static bool write_page(struct buffer *out, size_t start, const struct comparison_view *view,
                       const struct render_options *options, size_t allowance) {
    const struct comparison *comparison = view->comparison;
    size_t limit = options->byte_limit ? options->byte_limit : SIZE_MAX;
    size_t listed[GROUP_COUNT];
    struct page page = {out, options, allowance, 0, SIZE_MAX, limit / 16};
    if (allowance != SIZE_MAX)
        page.most_messages = allowance < MOST_MESSAGES ? allowance : MOST_MESSAGES;
    bool passes =
        comparison->outcome == OUTCOME_PASS || comparison->outcome == OUTCOME_INCONCLUSIVE;
    buffer_truncate(out, start);
    add_opening(&page, comparison);
    add_problems(&page, view);
    if (view->anchor_leads) {
        add_anchored(&page, view);
        buffer_add_text(out, "\n### Against the base\n");
    }
    add_shown(&page, view, listed);
    add_remedies(&page, comparison);
    if (!passes)
        add_reproduction(&page, view);
    add_messages(&page, &comparison->notes, false);
    add_details(&page, view, listed);
    add_folded(&page, view, GROUP_COUNT);
    if (view->anchored && !view->anchor_leads)
        add_anchored(&page, view);
    if (page.left_out > 0)
        buffer_format(out, "\n%s left out to fit; the JSON report has them all.\n",
                      phrase_count(page.left_out, "benchmark").text);
    if (passes)
        add_reproduction(&page, view);
    add_testbed(out, &comparison->testbed);
    add_libraries(out, "Libraries", &comparison->head_libraries, NULL);
    add_libraries(out, "The base had", &comparison->base_libraries, &comparison->head_libraries);
    return out->size - start <= limit;
}

static void write_fitted(struct buffer *out, const struct comparison_view *view,
                         const struct render_options *options) {
    size_t start = out->size;
    if (write_page(out, start, view, options, SIZE_MAX))
        return;
    size_t fits = 0;
    size_t too_many = options->byte_limit; /* no row takes under a byte */
    while (too_many - fits > 1) {
        size_t middle = fits + (too_many - fits) / 2;
        *(write_page(out, start, view, options, middle) ? &fits : &too_many) = middle;
    }
    if (write_page(out, start, view, options, fits))
        return;
    buffer_truncate(out, start);
    phrase_verdict(out, view->comparison, NULL);
    buffer_format(out, " %s left out.\n", phrase_count(view->comparison->row_count, "result").text);
    buffer_truncate(out, start + options->byte_limit);
}

static bool write_comparison(struct buffer *out, const struct comparison *comparison,
                             const struct render_options *options, struct error *err) {
    struct arena arena = {0};
    struct comparison_view view;
    bool ok = comparison_view_build(&arena, comparison, &view, err);
    if (ok)
        write_fitted(out, &view, options);
    arena_release(&arena);
    return ok;
}

const struct renderer markdown_renderer = {"markdown", write_run, write_comparison};
