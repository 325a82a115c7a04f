#include "core/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <iconv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { REPLACEMENT = 0xFFFD };
static const char REPLACEMENT_UTF8[] = "\xEF\xBF\xBD";

bool text_equal(const char *left, const char *right) {
    return left && right ? strcmp(left, right) == 0 : left == right;
}

bool text_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

char *text_trim(char *text) {
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text;
}

char *text_next_line(char **cursor) {
    char *line = *cursor;
    if (!line || !*line)
        return NULL;
    char *end = strchrnul(line, '\n');
    *cursor = *end ? end + 1 : end;
    if (end > line && end[-1] == '\r')
        end--;
    *end = '\0';
    return line;
}

bool text_to_number(const char *text, double *number) {
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !isfinite(value))
        return false;
    *number = value;
    return true;
}

bool text_matches(const char *pattern, const char *text) {
    return !pattern || strcmp(pattern, text) == 0 || fnmatch(pattern, text, 0) == 0;
}

/* Levenshtein distance over the first 63 bytes, ignoring case. */
static size_t edit_distance(const char *left, const char *right) {
    enum { LONGEST = 63 };
    size_t row[LONGEST + 1] = {0};
    size_t width = strnlen(right, LONGEST);
    for (size_t j = 0; j <= width; j++)
        row[j] = j;
    for (size_t i = 0; i < LONGEST && left[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= width; j++) {
            bool differs = tolower((unsigned char)left[i]) != tolower((unsigned char)right[j - 1]);
            size_t replaced = diagonal + differs;
            size_t shifted = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = replaced < shifted ? replaced : shifted;
        }
    }
    return row[width];
}

const char *text_nearest(const char *word, const char *const *choices) {
    const char *nearest = choices[0];
    for (; *choices; choices++)
        if (edit_distance(word, *choices) < edit_distance(word, nearest))
            nearest = *choices;
    return nearest;
}

bool text_from_bytes(const char *source, const char *bytes, size_t size, struct buffer *text,
                     struct error *err) {
    bool is_utf16 = size >= 2 && (!memcmp(bytes, "\xFF\xFE", 2) || !memcmp(bytes, "\xFE\xFF", 2));
    const char *encoding = is_utf16 ? "UTF-16" : "UTF-8";
    size_t mark = size >= 3 && !memcmp(bytes, "\xEF\xBB\xBF", 3) ? 3 : 0; /* iconv would keep it */
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return fail_errno(err, "%s: cannot read %s", source, encoding);

    char *next = (char *)bytes + mark;
    size_t left = size - mark;
    int problem;
    do {
        char chunk[1 << 15];
        char *end = chunk;
        size_t room = sizeof chunk;
        problem = iconv(converter, &next, &left, &end, &room) == (size_t)-1 ? errno : 0;
        buffer_add(text, chunk, (size_t)(end - chunk));
    } while (problem == E2BIG);
    iconv_close(converter);
    if (!buffer_check(text, err))
        return false;

    size_t length = strlen(buffer_text(text));
    if (!problem && length == text->size)
        return true;
    struct text_place place = text_place(buffer_text(text), length);
    if (length < text->size)
        error_set(err,
                  "a NUL byte, so this is not a text file in %s: save it as UTF-8, or unpack "
                  "it if it is an archive",
                  encoding);
    else
        error_set(err, "the byte 0x%02X is not valid %s here: save the text as UTF-8",
                  (unsigned char)*next, encoding);
    return fail_within(err, "%s: line %u, column %u", source, place.line, place.column);
}

struct text_place text_place(const char *text, size_t offset) {
    struct text_place place = {1, 1};
    for (size_t i = 0; i < offset; i++) {
        if (text[i] == '\n')
            place = (struct text_place){place.line + 1, 1};
        else if ((text[i] & 0xC0) != 0x80) /* not the rest of a character */
            place.column++;
    }
    return place;
}

size_t text_decode(const char *text, uint32_t *character) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *character = bytes[0];
    if (bytes[0] < 0x80)
        return bytes[0] != 0;

    *character = REPLACEMENT;
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8)
        return 1;
    size_t length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    uint32_t value = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 1;
        value = value << 6 | (bytes[i] & 0x3F);
    }
    if (value < smallest[length] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF))
        return 1;
    *character = value;
    return length;
}

size_t text_fit(const char *text, size_t limit) {
    size_t size = 0;
    uint32_t character;
    for (size_t length; (length = text_decode(text + size, &character)) && size + length <= limit;)
        size += length;
    return size;
}

/* Controls, the marks that reorder the text around them, and what XML forbids. */
static bool is_unprintable(uint32_t character) {
    return character < 0x20 || (character >= 0x7F && character < 0xA0) ||
           (character >= 0x2028 && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069) ||
           (character >= REPLACEMENT && character <= 0xFFFF);
}

static void add_character(struct buffer *out, const char *bytes, size_t length,
                          uint32_t character) {
    if (character == '\t' || character == '\n' || character == '\r')
        buffer_add_char(out, ' ');
    else if (is_unprintable(character))
        buffer_add_text(out, REPLACEMENT_UTF8);
    else
        buffer_add(out, bytes, length);
}

void text_add_printable(struct buffer *out, const char *text) {
    uint32_t character;
    for (size_t length; (length = text_decode(text, &character)); text += length)
        add_character(out, text, length, character);
}

void text_add_html(struct buffer *out, const char *text) {
    uint32_t character;
    for (size_t length; (length = text_decode(text, &character)); text += length) {
        if (character == '&')
            buffer_add_text(out, "&amp;");
        else if (character == '<')
            buffer_add_text(out, "&lt;");
        else if (character == '>')
            buffer_add_text(out, "&gt;");
        else if (character == '"' || character == '\'' || character == '\n')
            buffer_format(out, "&#%u;", (unsigned)character);
        else
            add_character(out, text, length, character);
    }
}

void text_add_shell_word(struct buffer *out, const char *text) {
    bool is_plain = *text != '\0';
    for (const char *c = text; *c; c++)
        is_plain = is_plain && (isalnum((unsigned char)*c) || strchr("_-+./:,@%", *c));
    if (is_plain) {
        buffer_add_text(out, text);
        return;
    }
    buffer_add_char(out, '\'');
    for (; *text; text++) {
        if (*text == '\'')
            buffer_add_text(out, "'\\''");
        else
            buffer_add_char(out, *text);
    }
    buffer_add_char(out, '\'');
}
