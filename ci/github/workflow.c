#include "ci/github/workflow.h"

#include "core/base/files.h"
#include "core/base/log.h"
#include "core/base/process.h"
#include "core/base/text.h"
#include "reports/phrases.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    SUMMARY_LIMIT = 1 << 20,
    SMALLEST_SUMMARY = 4000,
    LONGEST_MESSAGE = 4000,
    MOST_LINES = 9, /* the runner shows ten errors a step, and the verdict is one */
    MOST_CAUSES_OF_A_ROW = 3,
};

bool workflow_take_files(struct arena *arena, struct workflow_files *files, struct error *err) {
    static const char *const variables[] = {"GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "GITHUB_ENV",
                                            "GITHUB_PATH", "GITHUB_STATE"};
    if (!arena_keep_text(arena, environment_get("GITHUB_OUTPUT"), &files->outputs, err) ||
        !arena_keep_text(arena, environment_get("GITHUB_STEP_SUMMARY"), &files->summary, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        unsetenv(variables[i]);
    return true;
}

static bool append_and_release(const char *path, struct buffer *text, struct error *err) {
    bool ok = buffer_check(text, err) && file_append(path, text->data, text->size, err);
    buffer_release(text);
    return ok;
}

bool workflow_set_output(const struct workflow_files *files, const char *name, const char *value,
                         struct error *err) {
    if (!files->outputs)
        return true;
    struct buffer text = {0};
    struct digest delimiter = hash_random();
    if (strpbrk(value, "\r\n"))
        buffer_format(&text, "%s<<%s\n%s\n%s\n", name, delimiter.hex, value, delimiter.hex);
    else
        buffer_format(&text, "%s=%s\n", name, value);
    return append_and_release(files->outputs, &text, err);
}

bool workflow_add_summary(const struct workflow_files *files, const struct report *reports,
                          size_t count, const char *link, struct error *err) {
    if (!files->summary)
        return true;
    struct stat file;
    size_t used = stat(files->summary, &file) == 0 ? (size_t)file.st_size : 0;
    size_t share = used < SUMMARY_LIMIT ? (SUMMARY_LIMIT - used) / count : 0;
    if (share < SMALLEST_SUMMARY)
        return fail(err, "the step summary is full: run wick in a step of its own");
    for (size_t i = 0; i < count; i++) {
        struct buffer text = {0};
        bool ok = report_write_markdown(&text, &reports[i], link, share - 1, err);
        buffer_add_char(&text, '\n');
        ok = ok && append_and_release(files->summary, &text, err);
        buffer_release(&text);
        if (!ok)
            return false;
    }
    return true;
}

/* `special` is what must be escaped besides the percent sign and line breaks. */
static void add_escaped(struct buffer *out, const char *text, const char *special) {
    size_t length = text_fit(text, LONGEST_MESSAGE);
    for (size_t i = 0; i < length; i++) {
        unsigned char character = (unsigned char)text[i];
        if (strchr("%\r\n", character) || strchr(special, character))
            buffer_format(out, "%%%02X", character);
        else if (character < ' ' || text_starts_with(text + i, "##["))
            buffer_add_text(out, character == '#' ? "# " : " ");
        else
            buffer_add_char(out, text[i]);
    }
}

/* `place` may be NULL. */
static void annotate(const char *level, const struct cause *place, const char *message) {
    struct buffer line = {0};
    buffer_format(&line, "::%s ", level);
    if (place) {
        buffer_add_text(&line, "file=");
        add_escaped(&line, place->file, ":,");
        buffer_format(&line, ",line=%u,", place->line);
    }
    buffer_add_text(&line, "title=wick::");
    add_escaped(&line, message, "");
    progress_end();
    if (!line.failed)
        fprintf(stderr, "%s\n", line.data);
    buffer_release(&line);
}

void workflow_warn(const char *message) {
    annotate("warning", NULL, message);
}

static void annotate_verdict(const struct comparison *comparison) {
    struct buffer message = {0};
    phrase_verdict(&message, comparison, text_add_printable);
    if (comparison->errors.count)
        buffer_format(&message, "\n%s", comparison->errors.items[0]);
    else if (comparison->outcome == OUTCOME_INCONCLUSIVE && comparison->notes.count)
        buffer_format(&message, "\n%s", comparison->notes.items[0]);
    annotate(comparison->outcome == OUTCOME_INCONCLUSIVE ? "warning" : "error", NULL,
             buffer_text(&message));
    buffer_release(&message);
}

static void annotate_cause(const struct row *row, const struct cause *cause) {
    struct buffer message = {0};
    phrase_change(&message, row, text_add_printable);
    buffer_add_text(&message, ": ");
    text_add_printable(&message, cause->function);
    buffer_format(&message, " went from %s to %s%s per operation",
                  units_format(cause->base, cause_unit(cause)).text,
                  units_format(cause->head, cause_unit(cause)).text,
                  cause->is_time ? "" : " instructions");
    annotate("error", cause, buffer_text(&message));
    buffer_release(&message);
}

static bool is_new_place(const struct cause *cause, const struct cause *const *shown,
                         size_t count) {
    if (cause->head <= cause->base || !cause->line || !cause->file || cause->file[0] == '/')
        return false;
    for (size_t i = 0; i < count; i++)
        if (shown[i]->line == cause->line && text_equal(shown[i]->file, cause->file))
            return false;
    return true;
}

void workflow_annotate(const struct comparison *comparison) {
    if (comparison->outcome != OUTCOME_PASS)
        annotate_verdict(comparison);
    /* Every regression's first cause comes before any second one. */
    const struct cause *shown[MOST_LINES];
    size_t count = 0;
    for (size_t rank = 0; rank < MOST_CAUSES_OF_A_ROW; rank++)
        for (size_t i = 0; i < comparison->row_count && count < MOST_LINES; i++) {
            const struct row *row = &comparison->rows[i];
            if (!row_blocks(row) || rank >= row->cause_count ||
                !is_new_place(&row->causes[rank], shown, count))
                continue;
            shown[count++] = &row->causes[rank];
            annotate_cause(row, &row->causes[rank]);
        }
}
