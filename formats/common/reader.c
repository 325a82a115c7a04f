#include "formats/common/reader.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { WARNING_LIMIT = 20 };

void reader_start(struct reader *reader, const char *text) {
    reader->cursor = text;
    reader->line = 0;
}

/* A log that was copied from a web page has no-break spaces. */
static void copy_with_spaces(struct buffer *out, const char *text, const char *end) {
    static const char NO_BREAK[] = "\u00A0";
    for (const char *space;
         (space = memmem(text, (size_t)(end - text), NO_BREAK, strlen(NO_BREAK)));) {
        buffer_add(out, text, (size_t)(space - text));
        buffer_add_char(out, ' ');
        text = space + strlen(NO_BREAK);
    }
    buffer_add(out, text, (size_t)(end - text));
}

char *reader_next_line(struct reader *reader) {
    if (!reader->ok || !*reader->cursor)
        return NULL;
    size_t length = strcspn(reader->cursor, "\n");
    buffer_truncate(&reader->line_copy, 0);
    copy_with_spaces(&reader->line_copy, reader->cursor, reader->cursor + length);
    buffer_add_char(&reader->line_copy, '\0');
    reader->line_is_cut = reader->cursor[length] == '\0';
    reader->cursor += length + !reader->line_is_cut;
    reader->line++;
    return reader_allocated(reader, reader->line_copy.failed ? NULL : reader->line_copy.data);
}

static void describe(const struct reader *reader, struct error *message, const char *format,
                     va_list arguments) {
    (void)vsnprintf(message->message, sizeof message->message, format, arguments);
    if (reader->column)
        error_prefix(message, "%s: line %u, column %u", reader->options->source, reader->line,
                     reader->column);
    else if (reader->line)
        error_prefix(message, "%s: line %u", reader->options->source, reader->line);
    else
        error_prefix(message, "%s", reader->options->source);
}

void reader_refuse(struct reader *reader, const char *format, ...) {
    if (!reader->ok)
        return;
    va_list arguments;
    va_start(arguments, format);
    describe(reader, reader->err, format, arguments);
    va_end(arguments);
    reader->ok = false;
}

void reader_warn(struct reader *reader, const char *format, ...) {
    if (!reader->ok || ++reader->warning_count > WARNING_LIMIT + 1)
        return;
    struct error warning = {"further warnings are left out"};
    if (reader->warning_count <= WARNING_LIMIT) {
        va_list arguments;
        va_start(arguments, format);
        describe(reader, &warning, format, arguments);
        va_end(arguments);
    }
    reader->ok = strings_add(reader->arena, &reader->import->warnings,
                             arena_text(reader->arena, warning.message), reader->err);
}

void reader_warn_cut_off(struct reader *reader) {
    reader_warn(reader, "the run was cut off, so only the results before that are kept");
}

void reader_warn_unplaced(struct reader *reader) {
    if (reader->line_is_cut)
        reader_warn_cut_off(reader);
    else
        reader_warn(reader, "this looks like a result, but other output hides its name or its "
                            "value, so it is left out");
}

void *reader_allocated(struct reader *reader, void *memory) {
    if (!memory)
        reader_refuse(reader, "out of memory");
    return memory;
}

const char *reader_text_or_empty(struct reader *reader, char *text) {
    return reader_allocated(reader, text) ? text : "";
}

const char *reader_copy(struct reader *reader, const char *text) {
    return text ? reader_text_or_empty(reader, arena_text(reader->arena, text)) : NULL;
}

void *reader_entry(struct reader *reader, struct name_index *index, struct index_key key,
                   size_t size) {
    void **slot = name_index_slot(index, key);
    if (slot && !*slot)
        *slot = arena_alloc(&index->arena, 1, size);
    return reader_allocated(reader, slot ? *slot : NULL);
}
