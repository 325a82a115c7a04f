/* A saved log, turned back into what the tool printed. */
#include "formats/common/reader.h"

#include <string.h>

/* Past a terminal's escape sequence: a colour or cursor code, a link or title, a character set. */
static const char *skip_escape(const char *text) {
    text++;
    if (*text == '[') {
        text += 1 + strspn(text + 1, DIGITS ";:?<=>");
    } else if (*text == ']') {
        text += strcspn(text, "\a\x1B\r\n");
        return text + (*text == '\a');
    } else if (*text == '(') {
        text++;
    }
    return text + (*text >= '0' && *text <= '~');
}

/* Copies one line without its end, and returns where that is. Files that were joined have their
 * byte-order marks inside, and `copy` on Windows ends them with a Ctrl-Z. */
static const char *copy_line(const char *text, struct buffer *out) {
    while (*text && *text != '\r' && *text != '\n') {
        if (*text == '\x1B') {
            text = skip_escape(text);
        } else if (*text == '\x1A') {
            text++;
        } else if (text_starts_with(text, "\uFEFF")) {
            text += strlen("\uFEFF");
        } else {
            size_t length = 1 + strcspn(text + 1, "\r\n\x1A\x1B\xEF");
            buffer_add(out, text, length);
            text += length;
        }
    }
    return text;
}

/* A lone CR also ends a line, and so does CR CR LF, which Windows makes of CR LF. */
static const char *skip_line_end(const char *text) {
    if (text_starts_with(text, "\r\r\n"))
        return text + 3;
    return text + (text_starts_with(text, "\r\n") ? 2 : 1);
}

void reader_clean_text(const char *text, struct buffer *out) {
    struct buffer line = {0};
    while (*text) {
        buffer_truncate(&line, 0);
        text = copy_line(text, &line);
        buffer_add_text(out, timestamp_skip(buffer_text(&line)));
        if (*text) {
            buffer_add_char(out, '\n');
            text = skip_line_end(text);
        }
    }
    buffer_release_part(&line, out);
}
