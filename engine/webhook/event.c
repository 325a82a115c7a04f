#include "engine/webhook/event.h"

#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/model/json.h"
#include "reports/comparison_view.h"

#include <string.h>

enum { LARGEST_EVENT = 19000, LONGEST_TEXT = 300, LONGEST_LINK = 1000 };

const char *const event_names[] = {
    [EVENT_REGRESSION] = "regression",
    [EVENT_ERROR] = "error",
    [EVENT_INCONCLUSIVE] = "inconclusive",
    [EVENT_IMPROVEMENT] = "improvement",
    [EVENT_PASS] = "pass",
    [EVENT_CHANGE_POINT] = "change_point",
    [EVENT_KINDS] = NULL,
};

bool event_concerns(enum event_kind kind, const struct row *row) {
    switch (kind) {
    case EVENT_REGRESSION:
        return row_blocks(row);
    case EVENT_ERROR:
        return row->verdict == VERDICT_FAILED;
    case EVENT_INCONCLUSIVE:
        return row_needs_look(row) || (row->verdict == VERDICT_INCONCLUSIVE && row->gates);
    case EVENT_IMPROVEMENT:
        return row->verdict == VERDICT_IMPROVED;
    default:
        return false;
    }
}

bool event_applies(enum event_kind kind, const struct comparison *comparison) {
    if (text_equal(event_names[kind], outcome_name(comparison->outcome)))
        return true;
    for (size_t i = 0; i < comparison->row_count; i++)
        if (event_concerns(kind, &comparison->rows[i]))
            return true;
    return false;
}

/* An event being written. Each entry of its list has a line in "details", which chat shows. */
struct draft {
    struct buffer *out;
    size_t start;
    struct arena arena;
    struct buffer line;
    struct buffer details; /* an open JSON array */
    size_t left_out;
};

static void add_brief(struct buffer *out, const char *text) {
    phrase_shorten(out, text, LONGEST_TEXT);
}

static const char *brief(struct draft *draft, const char *text) {
    if (!text || strlen(text) <= LONGEST_TEXT)
        return text;
    struct buffer shortened = {0};
    add_brief(&shortened, text);
    const char *kept = buffer_finish(&shortened, &draft->arena);
    draft->out->failed |= !kept;
    return kept;
}

/* Writes the line as a field, and starts a new one. */
static void flush_line(struct draft *draft, struct buffer *out, const char *key) {
    json_text(out, key, buffer_text(&draft->line));
    buffer_truncate(&draft->line, 0);
}

static struct draft begin_event(struct buffer *out, const char *name, struct event_origin origin) {
    struct draft draft = {.out = out, .start = out->size};
    json_begin_object(out, NULL);
    buffer_format(&draft.line, "wick.%s", name);
    flush_line(&draft, out, "type");
    json_text(out, "timestamp", clock_format(clock_unix()).text);
    json_begin_object(out, "data");
    json_number(out, "schema", REPORT_SCHEMA);
    json_text(out, "project", brief(&draft, origin.project));
    json_text(out, "link", origin.link && strlen(origin.link) <= LONGEST_LINK ? origin.link : NULL);
    json_begin_array(&draft.details, NULL);
    return draft;
}

/* Takes the line for the entry that began at `entry_start`, or drops both if they do not fit. */
static void end_entry(struct draft *draft, size_t entry_start) {
    size_t details_size = draft->details.size;
    flush_line(draft, &draft->details, NULL);
    if (draft->left_out == 0 &&
        draft->out->size - draft->start + draft->details.size <= LARGEST_EVENT)
        return;
    buffer_truncate(draft->out, entry_start);
    buffer_truncate(&draft->details, details_size);
    draft->left_out++;
}

static void end_event(struct draft *draft) {
    json_end_array(&draft->details);
    json_raw(draft->out, "details", buffer_text(&draft->details));
    json_number(draft->out, "left_out", (double)draft->left_out);
    json_end_object(draft->out);
    json_end_object(draft->out);
    buffer_release_part(&draft->line, draft->out);
    buffer_release_part(&draft->details, draft->out);
    arena_release(&draft->arena);
}

static void add_levels(struct buffer *line, double before, double after, const char *unit) {
    buffer_format(line, ", from %s to %s", units_format(before, unit).text,
                  units_format(after, unit).text);
}

static void describe_row(struct buffer *line, const struct row *row) {
    if (row->verdict == VERDICT_FAILED) {
        buffer_format(line, "%s failed: %s", row->name, row->note ? row->note : "no reason given");
        return;
    }
    (row_needs_look(row) ? phrase_doubt : phrase_change)(line, row, buffer_add_text);
    if (row->estimate.known)
        buffer_format(line, " (%s)", phrase_interval(&row->estimate).text);
    if (row->base.count > 0 && row->head.count > 0)
        add_levels(line, row->base.value, row->head.value, row->unit);
    if (row->cause_count > 0)
        buffer_format(line, "; cause: %s", row->causes[0].function);
}

static void add_row(struct draft *draft, const struct row *whole, const char *anchor) {
    struct cause causes[CAUSES_SHOWN];
    struct row row = *whole;
    row.name = brief(draft, row.name);
    row.note = brief(draft, row.note);
    row.flame_graph = NULL;
    row.causes = causes;
    row.cause_count = row.cause_count < CAUSES_SHOWN ? row.cause_count : CAUSES_SHOWN;
    for (size_t i = 0; i < row.cause_count; i++) {
        causes[i] = whole->causes[i];
        causes[i].function = brief(draft, causes[i].function);
    }
    if (draft->out->failed)
        return;
    size_t start = draft->out->size;
    row_write_json(draft->out, &row);
    if (anchor)
        buffer_format(&draft->line, "since %s, ", brief(draft, anchor));
    describe_row(&draft->line, &row);
    end_entry(draft, start);
}

static void add_rows(struct draft *draft, const char *key, enum event_kind kind,
                     const struct comparison *comparison, const char *anchor) {
    json_begin_array(draft->out, key);
    for (size_t i = 0; i < comparison->row_count; i++)
        if (event_concerns(kind, &comparison->rows[i]))
            add_row(draft, &comparison->rows[i], anchor);
    json_end_array(draft->out);
}

static void add_commits(struct draft *draft, const struct comparison *comparison) {
    const struct commit *head = &comparison->head;
    json_text(draft->out, "base", comparison->base.sha);
    json_text(draft->out, "head", head->sha);
    json_bool(draft->out, "head_is_dirty", comparison->head_is_dirty);
    json_bool(draft->out, "paired", comparison->paired);
    struct short_sha room;
    buffer_format(&draft->line, "%s%s", comparison->head_is_dirty ? "the working tree on " : "",
                  head->sha ? brief(draft, commit_label(head, &room)) : "nothing");
    if (head->subject)
        buffer_format(&draft->line, " (%s)", brief(draft, head->subject));
    if (comparison->base.sha)
        buffer_format(&draft->line, " against %s",
                      brief(draft, commit_label(&comparison->base, &room)));
    if (!comparison->paired && comparison->row_count > 0)
        buffer_add_text(&draft->line, ", not measured side by side");
    flush_line(draft, draft->out, "context");
}

static void add_errors(struct draft *draft, const struct strings *errors) {
    json_begin_array(draft->out, "errors");
    for (size_t i = 0; i < errors->count; i++) {
        size_t start = draft->out->size;
        add_brief(&draft->line, errors->items[i]);
        json_text(draft->out, NULL, buffer_text(&draft->line));
        end_entry(draft, start);
    }
    json_end_array(draft->out);
}

void event_write_comparison(struct buffer *out, enum event_kind kind,
                            const struct comparison *comparison, struct event_origin origin) {
    struct draft draft = begin_event(out, event_names[kind], origin);
    phrase_verdict(&draft.line, comparison, NULL);
    flush_line(&draft, out, "headline");
    phrase_verdict(&draft.line, comparison, add_brief);
    flush_line(&draft, out, "summary");
    json_text(out, "verdict", outcome_name(comparison->outcome));
    json_bool(out, "needs_look", comparison->outcome == OUTCOME_LOOK);
    add_commits(&draft, comparison);
    add_rows(&draft, "benchmarks", kind, comparison, NULL);
    if (comparison->anchored && kind == EVENT_REGRESSION)
        add_rows(&draft, "drift", kind, comparison->anchored,
                 comparison->anchor ? comparison->anchor : "the anchor");
    add_errors(&draft, &comparison->errors);
    end_event(&draft);
}

static void describe_change(struct draft *draft, const struct announced_change *change) {
    const struct row row = {.name = change->key.name,
                            .metric = change->key.metric,
                            .estimate = {.known = true, .change = change->step.change}};
    phrase_change(&draft->line, &row, add_brief);
    buffer_format(&draft->line, " at %s",
                  change->tag ? brief(draft, change->tag) : sha_shorten(change->sha).text);
}

static void add_change(struct draft *draft, const struct announced_change *change) {
    struct buffer *out = draft->out;
    size_t start = out->size;
    json_begin_object(out, NULL);
    json_text(out, "name", brief(draft, change->key.name));
    json_text(out, "metric", change->key.metric);
    json_text(out, "unit", change->key.unit);
    direction_write_json(out, change->key.higher_is_better, change->key.lacks_direction);
    json_text(out, "commit", change->sha);
    if (change->tag)
        json_text(out, "tag", brief(draft, change->tag));
    json_number(out, "change", change->step.change);
    json_text(out, "verdict", verdict_name(change->step.verdict));
    describe_change(draft, change);
    if (change->subject)
        buffer_format(&draft->line, " (%s)", brief(draft, change->subject));
    if (change->step.before != 0 || change->step.after != 0) {
        json_number(out, "before", change->step.before);
        json_number(out, "after", change->step.after);
        add_levels(&draft->line, change->step.before, change->step.after, change->key.unit);
    }
    json_end_object(out);
    end_entry(draft, start);
}

void event_write_changes(struct buffer *out, const struct announced_change *changes, size_t count,
                         struct event_origin origin) {
    struct draft draft = begin_event(out, event_names[EVENT_CHANGE_POINT], origin);
    buffer_format(&draft.line, "%s in the history.", phrase_count(count, "new change point").text);
    json_text(out, "headline", buffer_text(&draft.line));
    if (count == 1) {
        buffer_truncate(&draft.line, 0);
        buffer_add_text(&draft.line, "Change point: ");
        describe_change(&draft, changes);
        buffer_add_char(&draft.line, '.');
    }
    flush_line(&draft, out, "summary");
    json_begin_array(out, "changes");
    for (size_t i = 0; i < count; i++)
        add_change(&draft, &changes[i]);
    json_end_array(out);
    end_event(&draft);
}

void event_write_test(struct buffer *out, struct event_origin origin) {
    const char *text = "Test: wick can reach this webhook.";
    struct draft draft = begin_event(out, "test", origin);
    json_text(out, "headline", text);
    json_text(out, "summary", text);
    end_event(&draft);
}
