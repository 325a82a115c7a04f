/* The Markdown format. A comparison is also the pull request comment, so it leads with the verdict
 * and can be made to fit a limit. */
#include "reports/markdown.h"

#include "core/base/clock.h"
#include "core/base/text.h"
#include "reports/comparison_view.h"
#include "reports/formats/formats.h"

#include <string.h>

enum { LONGEST_NAME = 300, LONGEST_PROSE = 1000, MOST_MESSAGES = 10 };

struct page {
    struct buffer *out;
    const struct render_options *options;
    size_t allowance; /* how many more rows may be listed; they are written worst first */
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

static void add_failure(struct buffer *out, const char *name, const char *fate, const char *reason,
                        size_t limit) {
    buffer_add_char(out, '\n');
    add_name(out, name);
    buffer_format(out, " %s.\n", fate);
    if (reason)
        add_shortened(out, add_log, reason, limit);
}

static bool write_run(struct buffer *out, const struct run *run,
                      const struct render_options *options, struct error *err) {
    struct run_view view;
    bool ok = run_view_build(run, &view, err);
    (void)options;
    buffer_add_text(out, "## Results at ");
    add_commit(out, &run->commit);
    buffer_add_char(out, '\n');
    if (run->measured_at)
        buffer_format(out, "\nMeasured: %s\n", clock_format(run->measured_at).text);
    add_testbed(out, &run->testbed);
    for (size_t i = 0; i < view.libraries.count; i++) {
        buffer_add_text(out, i == 0 ? "\nLibraries: " : ", ");
        add_prose(out, view.libraries.items[i]);
        buffer_add_text(out, i + 1 == view.libraries.count ? "\n" : "");
    }
    for (size_t i = 0; i < run->measurements.count; i++) {
        const struct measurement *item = &run->measurements.items[i];
        if (item->failure)
            add_failure(out, item->name, item->was_skipped ? "was skipped" : "failed",
                        item->failure, SIZE_MAX);
    }
    for (size_t i = 0; ok && i < view.section_count; i++) {
        buffer_add_text(out, "\n### ");
        add_prose(out, view.sections[i].title);
        buffer_add_text(out, "\n\n");
        table_write_markdown(out, &view.sections[i].table);
    }
    run_view_release(&view);
    return ok;
}

/* How many of the group's rows may be listed. */
static size_t take_rows(struct page *page, const struct group *group) {
    size_t count = group->count < page->allowance ? group->count : page->allowance;
    page->allowance -= count;
    page->left_out += group->count - count;
    return count;
}

static void begin_remark(struct buffer *out, const struct comparison_view *view,
                         const struct row *row) {
    buffer_add_text(out, "\n- ");
    add_name(out, row->name);
    if (view->names_metrics) {
        buffer_add_text(out, ", ");
        add_prose(out, row->metric);
    }
}

static void add_remarks(struct buffer *out, const struct comparison_view *view,
                        const struct row *row) {
    if (!row->note && row->cause_count == 0)
        return;
    begin_remark(out, view, row);
    if (row->note) {
        buffer_add_text(out, ": ");
        add_prose(out, row->note);
    }
    for (size_t i = 0; i < row->cause_count && i < CAUSES_SHOWN; i++) {
        buffer_add_text(out, "\n  - Cause: ");
        view_add_cause(out, &row->causes[i], add_name);
    }
}

static void add_rows(struct page *page, const struct comparison_view *view, enum group_kind kind) {
    const struct group *group = &view->groups[kind];
    size_t count = take_rows(page, group);
    struct table table = {.longest_cell = LONGEST_NAME};
    (kind == GROUP_BLOCKING ? view_begin_ohlc : view_begin_overview)(&table);
    for (size_t i = 0; i < count; i++) {
        if (kind == GROUP_BLOCKING)
            view_add_ohlc(&table, view, group->rows[i], true);
        else
            view_add_overview(&table, view, group->rows[i], group->style);
    }
    table_write_markdown(page->out, &table);
    table_release(&table);
    size_t before_remarks = page->out->size;
    for (size_t i = 0; i < count; i++)
        add_remarks(page->out, view, group->rows[i]);
    buffer_add_text(page->out, page->out->size > before_remarks ? "\n" : "");
    if (count < group->count)
        buffer_format(page->out, "\n… and %s more.\n", phrase_number(group->count - count).text);
    if (group->unlisted > 0) {
        buffer_add_text(page->out, "\n… ");
        view_add_unlisted(page->out, group);
        buffer_add_text(page->out, ".\n");
    }
}

static void add_groups(struct page *page, const struct comparison_view *view, enum group_kind first,
                       enum group_kind last) {
    for (enum group_kind kind = first; kind <= last; kind++) {
        const struct group *group = &view->groups[kind];
        /* A benchmark that a pull request drops must be seen. */
        bool folded = kind == GROUP_ADDED || kind == GROUP_UNCHANGED;
        if (group->count == 0)
            continue;
        buffer_format(page->out, "\n%s%s (%s)%s\n\n", folded ? "<details><summary>" : "#### ",
                      group->title, phrase_number(group->count + group->unlisted).text,
                      folded ? "</summary>" : "");
        add_rows(page, view, kind);
        buffer_add_text(page->out, folded ? "\n</details>\n" : "");
    }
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

static void add_problems(struct page *page, const struct comparison *comparison,
                         const struct comparison_view *view) {
    const struct group *failed = &view->groups[GROUP_FAILED];
    size_t count = take_rows(page, failed);
    add_messages(page, &comparison->errors, true);
    for (size_t i = 0; i < count; i++)
        add_failure(page->out, failed->rows[i]->name, "failed", failed->rows[i]->note,
                    page->longest_log);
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

static void add_reproduction(struct page *page, const struct comparison *comparison,
                             const struct group *blocking) {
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
    if (blocking->count == 1 && strlen(blocking->rows[0]->name) <= LONGEST_NAME &&
        !(flags && strstr(flags, "--filter"))) {
        buffer_add_text(&command, " --filter ");
        text_add_shell_word(&command, blocking->rows[0]->name);
    }
    buffer_add_text(page->out, "\nTo reproduce:\n\n");
    markdown_add_block(page->out, "sh", buffer_text(&command));
    buffer_release_part(&command, page->out);
}

static void add_remedy(struct page *page, const struct comparison *comparison, const char *advice,
                       void (*add_lines)(struct buffer *, const struct comparison *, size_t)) {
    struct buffer lines = {0};
    add_lines(&lines, comparison, page->most_messages);
    if (lines.size > 0) {
        buffer_format(page->out, "\n%s\n\n", advice);
        markdown_add_block(page->out, "yaml", buffer_text(&lines));
    }
    buffer_release_part(&lines, page->out);
}

/* The comparison and its anchor's, grouped. */
struct subject {
    const struct comparison *comparison;
    struct comparison_view view;
    struct comparison_view anchored;
};

static void add_anchored(struct page *page, const struct subject *subject) {
    const struct comparison *anchored = subject->comparison->anchored;
    if (!anchored)
        return;
    buffer_add_text(page->out, "\n### Since the anchor ");
    add_name(page->out, subject->comparison->anchor ? subject->comparison->anchor : "the anchor");
    buffer_add_char(page->out, '\n');
    add_problems(page, anchored, &subject->anchored);
    add_groups(page, &subject->anchored, GROUP_BLOCKING, GROUP_IMPROVED);
    add_messages(page, &anchored->notes, false);
    const struct group *steady = &subject->anchored.groups[GROUP_UNCHANGED];
    if (steady->count > 0)
        buffer_format(page->out, "\nWithin the threshold since then: %s, the worst at %s.\n",
                      phrase_count(steady->count + steady->unlisted, "result").text,
                      units_format_change(steady->rows[0]->estimate.change).text);
}

/* Lists at most `allowance` rows, and returns whether that fits the limit. */
static bool write_page(struct buffer *out, size_t start, const struct subject *subject,
                       const struct render_options *options, size_t allowance) {
    const struct comparison *comparison = subject->comparison;
    size_t limit = options->byte_limit ? options->byte_limit : SIZE_MAX;
    struct page page = {out, options, allowance, 0, SIZE_MAX, limit / 16};
    if (allowance != SIZE_MAX)
        page.most_messages = allowance < MOST_MESSAGES ? allowance : MOST_MESSAGES;
    /* The anchor goes first only when it is the reason for the verdict. */
    enum group_kind reason = comparison->outcome == OUTCOME_LOOK ? GROUP_LOOK : GROUP_BLOCKING;
    bool anchored_leads =
        subject->view.groups[reason].count == 0 && subject->anchored.groups[reason].count > 0;
    buffer_truncate(out, start);
    add_opening(&page, comparison);
    add_problems(&page, comparison, &subject->view);
    add_groups(&page, &subject->view, GROUP_BLOCKING, GROUP_LOOK);
    if (anchored_leads)
        add_anchored(&page, subject);
    add_remedy(&page, comparison, ALIASES_ADVICE, view_add_aliases);
    add_remedy(&page, comparison, WAIVERS_ADVICE, view_add_waivers);
    add_reproduction(&page, comparison, &subject->view.groups[GROUP_BLOCKING]);
    add_messages(&page, &comparison->notes, false);
    buffer_add_text(out, anchored_leads ? "\n### Against the base\n" : "");
    add_groups(&page, &subject->view, GROUP_TOLERATED, GROUP_IMPROVED);
    add_groups(&page, &subject->view, GROUP_REMOVED, GROUP_REMOVED);
    add_groups(&page, &subject->view, GROUP_ADDED, GROUP_ADDED);
    add_groups(&page, &subject->view, GROUP_UNCHANGED, GROUP_UNCHANGED);
    if (!anchored_leads)
        add_anchored(&page, subject);
    if (page.left_out > 0)
        buffer_format(out, "\n**%s left out** to fit; the JSON report has them all.\n",
                      phrase_count(page.left_out, "result").text);
    add_testbed(out, &comparison->testbed);
    return out->size - start <= limit;
}

static void write_fitted(struct buffer *out, const struct subject *subject,
                         const struct render_options *options) {
    size_t start = out->size;
    if (write_page(out, start, subject, options, SIZE_MAX))
        return;
    size_t fits = 0;
    size_t too_many = options->byte_limit; /* no row takes under a byte */
    while (too_many - fits > 1) {
        size_t middle = fits + (too_many - fits) / 2;
        *(write_page(out, start, subject, options, middle) ? &fits : &too_many) = middle;
    }
    if (write_page(out, start, subject, options, fits))
        return;
    buffer_truncate(out, start);
    phrase_verdict(out, subject->comparison, NULL);
    buffer_format(out, " %s left out.\n",
                  phrase_count(subject->comparison->row_count, "result").text);
    buffer_truncate(out, start + options->byte_limit);
}

static bool write_comparison(struct buffer *out, const struct comparison *comparison,
                             const struct render_options *options, struct error *err) {
    struct arena arena = {0};
    struct subject subject = {.comparison = comparison};
    bool ok = comparison_view_build(&arena, comparison, &subject.view, err) &&
              (!comparison->anchored ||
               comparison_view_build(&arena, comparison->anchored, &subject.anchored, err));
    if (ok)
        write_fitted(out, &subject, options);
    arena_release(&arena);
    return ok;
}

const struct renderer markdown_renderer = {"markdown", write_run, write_comparison};
