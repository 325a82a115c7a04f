/* Strings: matching, UTF-8, and making other people's text safe to show. */
#pragma once

#include "core/base/buffer.h"

#include <stdint.h>

/* Either may be NULL; two NULLs are equal. */
bool text_equal(const char *left, const char *right);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
/* Cuts white space from both ends, in place, and returns the new start. */
char *text_trim(char *text);
/* Ends the line at *cursor in place (LF or CRLF) and moves past it. NULL at the end. */
char *text_next_line(char **cursor);
/* The whole of `text` as a finite number. */
bool text_to_number(const char *text, double *number);

/* A shell pattern in which `*` also crosses `/`. A name always matches itself, and a NULL
 * pattern matches everything. */
bool text_matches(const char *pattern, const char *text);
/* The choice that `word` is most likely a slip for. `choices` is not empty and ends with NULL. */
const char *text_nearest(const char *word, const char *const *choices);

/* A file's bytes as text: UTF-8, or UTF-16 that says so with a byte-order mark. Fills `text`, which
 * must be empty, with valid UTF-8 that has no mark in front and no NUL. Anything else is an error
 * that names `source` and the place. The caller releases `text` either way. */
bool text_from_bytes(const char *source, const char *bytes, size_t size, struct buffer *text,
                     struct error *err);

/* Both count from 1, and a column is a character. */
struct text_place {
    unsigned line;
    unsigned column;
};
struct text_place text_place(const char *text, size_t offset);

/* Decodes one character and returns its length in bytes: 0 at the end, and 1, with U+FFFD, for
 * a byte that is not valid UTF-8. */
size_t text_decode(const char *text, uint32_t *character);
/* The longest prefix of at most `limit` bytes that splits no character. */
size_t text_fit(const char *text, size_t limit);

/* Appends valid UTF-8 on one line, with control characters replaced, for terminals and logs. */
void text_add_printable(struct buffer *out, const char *text);
/* Appends text that is safe in HTML, XML and SVG, as content or in a quoted attribute. */
void text_add_html(struct buffer *out, const char *text);
/* Appends one shell word, quoted if it needs it. */
void text_add_shell_word(struct buffer *out, const char *text);

/* Writing YAML that people go on to edit.
 * Appends a string as the value of a block mapping, on one line: bare where that is safe, else in
 * double quotes. Bytes that are not UTF-8 become U+FFFD. */
void yaml_add_text(struct buffer *out, const char *text);
