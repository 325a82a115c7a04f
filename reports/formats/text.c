/* The text format. What matters most comes last, where a terminal leaves it in view. */
#include "core/base/text.h"
#include "core/base/clock.h"
#include "reports/comparison_view.h"
#include "reports/formats/formats.h"

#include <string.h>

#define INDENT "  "

enum { LABEL_WIDTH = 11, LINE_WIDTH = 100, MOST_DETAILED = 10, MOST_STEADY_ANCHORED = 5 };

struct page {
    struct buffer *out;
    bool colour;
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

static void add_libraries(struct page *page, const struct strings *libraries) {
    const char *label = "libraries";
    struct buffer *draft = new_draft(page);
    for (size_t i = 0; i < libraries->count; i++) {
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

static void add_failure(struct page *page, const char *name, const char *reason) {
    buffer_add_text(page->out, INDENT);
    add_line(page, STYLE_PLAIN, name);
    terminal_add_lines(page->out, INDENT INDENT INDENT, reason ? reason : "");
}

static void add_run_failures(struct page *page, const struct measurements *measurements,
                             bool skipped) {
    bool titled = false;
    for (size_t i = 0; i < measurements->count; i++) {
        const struct measurement *measurement = &measurements->items[i];
        if (!measurement->failure || measurement->was_skipped != skipped)
            continue;
        if (!titled)
            add_title(page, skipped ? STYLE_WARNING : STYLE_BAD, skipped ? "Skipped" : "Failed");
        titled = true;
        add_failure(page, measurement->name, measurement->failure);
    }
}

static bool write_run(struct buffer *out, const struct run *run,
                      const struct render_options *options, struct error *err) {
    struct page page = {out, options->colour, {0}};
    struct run_view view;
    bool ok = run_view_build(run, &view, err);
    add_commit(&page, "commit", &run->commit, "");
    buffer_add_text(new_draft(&page), run->measured_at ? clock_format(run->measured_at).text : "");
    add_fact(&page, "measured");
    add_testbed(&page, &run->testbed);
    add_libraries(&page, &view.libraries);
    for (size_t i = 0; ok && i < view.section_count; i++) {
        add_title(&page, STYLE_BOLD, view.sections[i].title);
        table_write_text(out, &view.sections[i].table, INDENT, page.colour);
    }
    add_run_failures(&page, &run->measurements, true);
    add_run_failures(&page, &run->measurements, false);
    if (run->measurements.count == 0)
        add_title(&page, STYLE_PLAIN, "No results.");
    run_view_release(&view);
    buffer_release_part(&page.draft, out);
    return ok;
}

/* A note that neighbouring rows share stands once, under the last of them. */
static void add_note(struct table *table, const struct group *group, size_t index, size_t count) {
    const char *note = group->rows[index]->note;
    if (!note || (index + 1 < count && text_equal(note, group->rows[index + 1]->note)))
        return;
    size_t sharing = 1;
    while (sharing <= index && text_equal(note, group->rows[index - sharing]->note))
        sharing++;
    if (sharing > 1)
        table_remark(table, "these %zu: %s", sharing, note);
    else
        table_remark(table, "%s", note);
}

static void add_remarks(struct page *page, struct table *table, const struct row *row) {
    for (size_t i = 0; i < row->cause_count && i < CAUSES_SHOWN; i++) {
        view_add_cause(new_draft(page), &row->causes[i], buffer_add_text);
        table_remark(table, "cause: %s", buffer_text(&page->draft));
    }
}

static void add_group(struct page *page, struct table *table, const struct comparison_view *view,
                      const struct group *group, size_t most) {
    size_t count = group->count < most ? group->count : most;
    if (count == 0)
        return;
    table_heading(table, group->style == STYLE_PLAIN ? STYLE_BOLD : group->style, "%s (%s)",
                  group->title, phrase_number(group->count + group->unlisted).text);
    for (size_t i = 0; i < count; i++) {
        view_add_overview(table, view, group->rows[i], group->style);
        add_note(table, group, i, count);
        add_remarks(page, table, group->rows[i]);
    }
    if (count < group->count) {
        table_remark(table, "and %s more",
                     phrase_number(group->count - count + group->unlisted).text);
    } else if (group->unlisted > 0) {
        view_add_unlisted(new_draft(page), group);
        table_remark(table, "%s", buffer_text(&page->draft));
    }
}

static void add_overview(struct page *page, const struct comparison_view *view, bool is_anchored) {
    struct table table = {0};
    view_begin_overview(&table);
    for (enum group_kind kind = GROUP_BLOCKING; kind < GROUP_COUNT; kind++) {
        bool is_steady = is_anchored && kind >= GROUP_ADDED;
        add_group(page, &table, view, &view->groups[kind],
                  is_steady ? MOST_STEADY_ANCHORED : SIZE_MAX);
    }
    buffer_add_text(page->out, table.line_count > 0 && !is_anchored ? "\n" : "");
    table_write_text(page->out, &table, INDENT, page->colour);
    table_release(&table);
}

static void add_spreads(struct page *page, const struct comparison_view *view) {
    const struct group *group = &view->groups[GROUP_BLOCKING];
    struct table table = {0};
    view_begin_ohlc(&table);
    for (size_t i = 0; i < group->count && i < MOST_DETAILED; i++)
        if (group->rows[i]->base.count > 1 && group->rows[i]->head.count > 1)
            view_add_ohlc(&table, view, group->rows[i], false);
    if (table.line_count > 0)
        add_title(page, STYLE_BOLD,
                  group->count > MOST_DETAILED ? "Samples of the worst regressions"
                                               : "Samples of the regressions");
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

static void add_problems(struct page *page, const struct comparison *comparison,
                         const struct comparison_view *view) {
    const struct group *failed = &view->groups[GROUP_FAILED];
    add_messages(page, STYLE_BAD, "Errors", &comparison->errors);
    if (failed->count > 0)
        add_title(page, STYLE_BAD, failed->title);
    for (size_t i = 0; i < failed->count; i++)
        add_failure(page, failed->rows[i]->name, failed->rows[i]->note);
}

static bool add_anchored(struct page *page, struct arena *arena,
                         const struct comparison *comparison, struct error *err) {
    const struct comparison *anchored = comparison->anchored;
    struct comparison_view view;
    if (!comparison_view_build(arena, anchored, &view, err))
        return false;
    buffer_format(new_draft(page), "Since the anchor %s",
                  comparison->anchor ? comparison->anchor : "the anchor");
    if (anchored->base.sha)
        buffer_format(&page->draft, " (%s)", sha_shorten(anchored->base.sha).text);
    add_title(page, STYLE_BOLD, buffer_text(&page->draft));
    add_overview(page, &view, true);
    add_problems(page, anchored, &view);
    add_messages(page, STYLE_WARNING, "Notes on the anchor", &anchored->notes);
    return true;
}

static void add_circumstances(struct page *page, const struct comparison *comparison) {
    add_commit(page, "base", &comparison->base, "");
    add_commit(page, "head", &comparison->head,
               comparison->head_is_dirty ? "the working tree, on top of " : "");
    add_testbed(page, &comparison->testbed);
    view_add_effort(new_draft(page), comparison);
    add_fact(page, "measured");
}

/* The lines stand at the margin, to be copied as they are. */
static void add_remedy(struct page *page, const struct comparison *comparison, const char *advice,
                       void (*add_lines)(struct buffer *, const struct comparison *, size_t)) {
    add_lines(new_draft(page), comparison, MOST_REMEDIES);
    if (page->draft.size == 0)
        return;
    add_title(page, STYLE_BOLD, advice);
    terminal_add_lines(page->out, "", buffer_text(&page->draft));
}

static void add_verdict(struct page *page, const struct comparison *comparison) {
    static const enum style styles[] = {
        [OUTCOME_PASS] = STYLE_GOOD,
        [OUTCOME_REGRESSION] = STYLE_BAD,
        [OUTCOME_INCONCLUSIVE] = STYLE_WARNING,
        [OUTCOME_ERROR] = STYLE_BAD,
        [OUTCOME_LOOK] = STYLE_BAD,
    };
    add_remedy(page, comparison, ALIASES_ADVICE, view_add_aliases);
    add_remedy(page, comparison, WAIVERS_ADVICE, view_add_waivers);
    add_messages(page, STYLE_WARNING, "Notes", &comparison->notes);
    if (view_needs_pairing_warning(comparison))
        add_title(page, STYLE_WARNING, NOT_PAIRED_WARNING);
    phrase_verdict(new_draft(page), comparison, buffer_add_text);
    add_title(page, styles[comparison->outcome], buffer_text(&page->draft));
}

static bool write_comparison(struct buffer *out, const struct comparison *comparison,
                             const struct render_options *options, struct error *err) {
    struct page page = {out, options->colour, {0}};
    struct arena arena = {0};
    struct comparison_view view;
    bool ok = comparison_view_build(&arena, comparison, &view, err);
    if (ok) {
        add_circumstances(&page, comparison);
        add_problems(&page, comparison, &view);
        add_overview(&page, &view, false);
        add_spreads(&page, &view);
        ok = !comparison->anchored || add_anchored(&page, &arena, comparison, err);
        add_verdict(&page, comparison);
    }
    arena_release(&arena);
    buffer_release_part(&page.draft, out);
    return ok;
}

const struct renderer text_renderer = {"text", write_run, write_comparison};
