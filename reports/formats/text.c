/* The text format. A comparison has the order of its Markdown, and ends with its verdict once more,
 * where a terminal leaves it in view. */
#include "core/base/text.h"
#include "core/base/clock.h"
#include "reports/comparison_view.h"
#include "reports/formats/formats.h"

#include <string.h>

#define INDENT "  "

enum { LABEL_WIDTH = 11, LINE_WIDTH = 100 };

struct page {
    struct buffer *out;
    bool colour;
    bool omits_reasons;
    struct buffer draft; /* one line, before it is styled or put in a table */
};

static struct buffer *new_draft(struct page *page) {
    buffer_truncate(&page->draft, 0);
    return &page->draft;
}

static void add_line(struct page *page, enum style style, const char *text) {
    terminal_add(page->out, page->colour, style, text);
    buffer_add_char(page->out, '\n');
}

static void add_title(struct page *page, enum style style, const char *title) {
    buffer_add_char(page->out, '\n');
    add_line(page, style, title);
}

/* The draft after a label; nothing if the draft is empty. */
static void add_fact(struct page *page, const char *label) {
    if (page->draft.size == 0)
        return;
    terminal_add(page->out, page->colour, STYLE_DIM, label);
    buffer_repeat(page->out, " ", LABEL_WIDTH - strlen(label));
    add_line(page, STYLE_PLAIN, buffer_text(&page->draft));
}

static void add_commit(struct page *page, const char *label, const struct commit *commit,
                       const char *prefix) {
    struct buffer *draft = new_draft(page);
    buffer_format(draft, "%s%s", prefix, commit->sha ? sha_shorten(commit->sha).text : "none");
    for (size_t i = 0; i < commit->tags.count; i++)
        buffer_format(draft, " (%s)", commit->tags.items[i]);
    if (commit->subject && *commit->subject)
        buffer_format(draft, "  %s", commit->subject);
    add_fact(page, label);
}

static void add_testbed(struct page *page, const struct testbed *testbed) {
    phrase_testbed(new_draft(page), testbed);
    add_fact(page, "machine");
    phrase_compiler(new_draft(page), testbed);
    add_fact(page, "compiler");
}

/* Leaves out those that are `known`, which may be NULL. */
static void add_libraries(struct page *page, const char *label, const struct strings *libraries,
                          const struct strings *known) {
    struct buffer *draft = new_draft(page);
    for (size_t i = 0; i < libraries->count; i++) {
        if (known && strings_contain(known, libraries->items[i]))
            continue;
        if (draft->size > 0 &&
            draft->size + strlen(libraries->items[i]) > LINE_WIDTH - LABEL_WIDTH) {
            add_fact(page, label);
            label = "";
            new_draft(page);
        }
        buffer_format(draft, "%s%s", draft->size ? ", " : "", libraries->items[i]);
    }
    add_fact(page, label);
}

static void add_failures(struct page *page, enum style style, const char *title,
                         const struct shared_failures *failures) {
    if (failures->count > 0)
        add_title(page, style, title);
    for (size_t i = 0; i < failures->count; i++) {
        const struct shared_failure *failure = &failures->items[i];
        for (size_t k = 0; k < failure->names.count; k++) {
            buffer_add_text(page->out, INDENT);
            add_line(page, STYLE_PLAIN, failure->names.items[k]);
        }
        if (failure->reason && !page->omits_reasons)
            terminal_add_lines(page->out, INDENT INDENT INDENT, failure->reason);
    }
}

static bool write_run(struct buffer *out, const struct run *run,
                      const struct render_options *options, struct error *err) {
    struct page page = {out, options->colour, options->omits_reasons, {0}};
    struct run_view view;
    bool ok = run_view_build(run, options->scope, &view, err);
    add_commit(&page, "commit", &run->commit, "");
    buffer_add_text(new_draft(&page), run->measured_at ? clock_format(run->measured_at).text : "");
    add_fact(&page, "measured");
    add_testbed(&page, &run->testbed);
    add_libraries(&page, "libraries", &view.libraries, NULL);
    for (size_t i = 0; ok && i < view.section_count; i++) {
        add_title(&page, STYLE_BOLD, view.sections[i].title);
        table_write_text(out, &view.sections[i].table, INDENT, page.colour);
    }
    for (size_t i = 0; i < view.notes.count; i++)
        (i ? add_line : add_title)(&page, STYLE_DIM, view.notes.items[i]);
    add_failures(&page, STYLE_WARNING, "Skipped", &view.skipped);
    add_failures(&page, STYLE_BAD, "Failed", &view.failed);
    if (run->measurements.count == 0)
        add_title(&page, STYLE_PLAIN, "No results.");
    run_view_release(&view);
    buffer_release_part(&page.draft, out);
    return ok;
}

/* What neighbouring benchmarks all have to add stands once, under the last of them. */
static void add_section(struct page *page, struct table *table, const struct section *section) {
    struct buffer next = {0};
    table_heading(table, section->style == STYLE_PLAIN ? STYLE_BOLD : section->style, "%s",
                  section->title.text);
    for (size_t i = 0, sharing = 1; i < section->count; i++) {
        const struct row *lead = section->items[i]->lead;
        const struct row *explained = view_explained_row(section->items[i]);
        view_add_benchmark(table, section->items[i], section->style);
        table_cell(table, STYLE_DIM, phrase_interval(&lead->estimate).text);
        table_cell(table, section->style, candle_draw_pair(&lead->base, &lead->head).text);
        for (size_t k = 0; explained && k < explained->cause_count && k < CAUSES_SHOWN; k++) {
            view_add_cause(new_draft(page), &explained->causes[k], buffer_add_text);
            table_remark(table, "cause: %s", buffer_text(&page->draft));
        }
        view_add_news(new_draft(page), section->items[i]);
        buffer_truncate(&next, 0);
        if (i + 1 < section->count)
            view_add_news(&next, section->items[i + 1]);
        const char *news = buffer_text(&page->draft);
        bool is_shared = *news && text_equal(news, buffer_text(&next));
        if (!is_shared && sharing > 1)
            table_remark(table, "these %zu: %s", sharing, news);
        else if (!is_shared && *news)
            table_remark(table, "%s", news);
        sharing = is_shared ? sharing + 1 : 1;
    }
    buffer_release_part(&next, page->out);
}

static void add_sections(struct page *page, const struct section *sections, enum group_kind end) {
    struct table table = {0};
    view_begin_changes(&table, "label");
    table_column(&table, COLUMN_NUMBER, "interval");
    table_column(&table, COLUMN_CODE, CANDLE_PAIR_LEGEND);
    for (enum group_kind kind = 0; kind < end; kind++)
        if (sections[kind].count > 0)
            add_section(page, &table, &sections[kind]);
    buffer_add_text(page->out, table.line_count > 0 ? "\n" : "");
    table_write_text(page->out, &table, INDENT, page->colour);
    table_release(&table);
}

static void add_spreads(struct page *page, const struct section *blocking) {
    struct table table = {0};
    view_fill_ohlc(&table, blocking, blocking->count, true);
    if (table.line_count > 0)
        add_title(page, STYLE_BOLD, "Samples of the regressions above");
    table_write_text(page->out, &table, INDENT, page->colour);
    table_release(&table);
}

static void add_messages(struct page *page, enum style style, const char *title,
                         const struct strings *messages) {
    if (messages->count > 0)
        add_title(page, style, title);
    for (size_t i = 0; i < messages->count; i++)
        terminal_add_lines(page->out, INDENT, messages->items[i]);
}

static void add_problems(struct page *page, const struct comparison_view *view) {
    if (!page->omits_reasons)
        add_messages(page, STYLE_BAD, "Errors", &view->errors);
    buffer_format(new_draft(page), "Failed (%s)",
                  phrase_number(view->standings.groups[GROUP_FAILED].count).text);
    add_failures(page, STYLE_BAD, buffer_text(&page->draft), &view->failures);
}

static void add_anchored(struct page *page, const struct comparison_view *view) {
    const struct comparison *anchored = view->anchored->comparison;
    buffer_format(new_draft(page), "Since the anchor %s",
                  view->comparison->anchor ? view->comparison->anchor : "the anchor");
    if (anchored->base.sha)
        buffer_format(&page->draft, " (%s)", sha_shorten(anchored->base.sha).text);
    add_title(page, STYLE_BOLD, buffer_text(&page->draft));
    add_problems(page, view->anchored);
    add_sections(page, view->anchored->shown, GROUP_COUNT);
    add_messages(page, STYLE_WARNING, "Notes on the anchor", &anchored->notes);
    add_sections(page, view->anchored->folded, GROUP_UNCHANGED);
    view_add_steady(new_draft(page), view->anchored);
    if (page->draft.size > 0)
        add_title(page, STYLE_PLAIN, buffer_text(&page->draft));
}

static void add_circumstances(struct page *page, const struct comparison *comparison) {
    add_commit(page, "base", &comparison->base, "");
    add_commit(page, "head", &comparison->head,
               comparison->head_is_dirty ? "the working tree, on top of " : "");
    view_add_effort(new_draft(page), comparison);
    add_fact(page, "measured");
    if (view_needs_pairing_warning(comparison))
        add_title(page, STYLE_WARNING, NOT_PAIRED_WARNING);
}

/* The lines stand at the margin, to be copied as they are. */
static void add_remedies(struct page *page, const struct comparison *comparison) {
    for (const struct remedy *remedy = remedies; remedy->advice; remedy++) {
        remedy->add_lines(new_draft(page), comparison, MOST_REMEDIES);
        if (page->draft.size == 0)
            continue;
        add_title(page, STYLE_BOLD, remedy->advice);
        terminal_add_lines(page->out, "", buffer_text(&page->draft));
    }
}

static void add_verdict(struct page *page, const struct comparison *comparison) {
    static const enum style styles[] = {
        [OUTCOME_PASS] = STYLE_GOOD,
        [OUTCOME_REGRESSION] = STYLE_BAD,
        [OUTCOME_INCONCLUSIVE] = STYLE_WARNING,
        [OUTCOME_ERROR] = STYLE_BAD,
        [OUTCOME_LOOK] = STYLE_BAD,
    };
    phrase_verdict(new_draft(page), comparison, buffer_add_text);
    add_line(page, styles[comparison->outcome], buffer_text(&page->draft));
}

static void write_page(struct page *page, const struct comparison_view *view) {
    const struct comparison *comparison = view->comparison;
    add_verdict(page, comparison);
    add_circumstances(page, comparison);
    add_problems(page, view);
    if (view->anchor_leads) {
        add_anchored(page, view);
        add_title(page, STYLE_BOLD, "Against the base");
    }
    add_sections(page, view->shown, GROUP_COUNT);
    add_remedies(page, comparison);
    add_messages(page, STYLE_WARNING, "Notes", &comparison->notes);
    add_spreads(page, &view->shown[GROUP_BLOCKING]);
    add_sections(page, view->folded, GROUP_COUNT);
    if (view->anchored && !view->anchor_leads)
        add_anchored(page, view);
    buffer_add_char(page->out, '\n');
    add_testbed(page, &comparison->testbed);
    add_libraries(page, "libraries", &comparison->head_libraries, NULL);
    add_libraries(page, "base had", &comparison->base_libraries, &comparison->head_libraries);
    add_verdict(page, comparison);
}

static bool write_comparison(struct buffer *out, const struct comparison *comparison,
                             const struct render_options *options, struct error *err) {
    struct page page = {out, options->colour, options->omits_reasons, {0}};
    struct arena arena = {0};
    struct comparison_view view;
    bool ok = comparison_view_build(&arena, comparison, &view, err);
    if (ok)
        write_page(&page, &view);
    arena_release(&arena);
    buffer_release_part(&page.draft, out);
    return ok;
}

const struct renderer text_renderer = {"text", write_run, write_comparison};
