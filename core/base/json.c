#include "core/base/json.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Besides what JSON demands: "<" could close a script element, and GitHub's runner reads "##["
 * anywhere in a log as a command. */
static bool needs_escape(const char *text, uint32_t character) {
    return character < 0x20 || character == 0x7F || character == '<' || character == 0x2028 ||
           character == 0x2029 || character == 0xFFFD || (character == '#' && text[1] == '[');
}

/* Whether a byte of a string is written as it is. A table, since with comparisons the digits and
 * letters of a SHA defeat the prediction of branches. */
#define PLAIN_1(c) \
    ((c) >= ' ' && (c) < 0x7F && (c) != '"' && (c) != '#' && (c) != '<' && (c) != '\\')
#define PLAIN_4(c) PLAIN_1(c), PLAIN_1((c) + 1), PLAIN_1((c) + 2), PLAIN_1((c) + 3)
#define PLAIN_16(c) PLAIN_4(c), PLAIN_4((c) + 4), PLAIN_4((c) + 8), PLAIN_4((c) + 12)
static const bool IS_PLAIN[256] = {[32] = PLAIN_16(32), PLAIN_16(48), PLAIN_16(64),
                                   PLAIN_16(80),        PLAIN_16(96), PLAIN_16(112)};

static size_t count_plain(const char *text) {
    size_t count = 0;
    while (IS_PLAIN[(unsigned char)text[count]])
        count++;
    return count;
}

static void add_string(struct buffer *out, const char *text) {
    uint32_t character;
    size_t plain = count_plain(text);
    buffer_add_char(out, '"');
    buffer_add(out, text, plain);
    text += plain;
    for (size_t length; *text && (length = text_decode(text, &character)); text += length) {
        if (character == '"' || character == '\\')
            buffer_format(out, "\\%c", *text);
        else if (character == '\n')
            buffer_add_text(out, "\\n");
        else if (needs_escape(text, character))
            buffer_format(out, "\\u%04x", (unsigned)character);
        else
            buffer_add(out, text, length);
    }
    buffer_add_char(out, '"');
}

/* A long history is mostly short keys and short values, which are quicker in one piece. */
enum { LONGEST_PIECE_KEY = 24, LONGEST_PIECE_VALUE = 24 };
struct piece {
    char text[LONGEST_PIECE_KEY + sizeof ",\"\":" + LONGEST_PIECE_VALUE];
};

/* Starts a piece with the comma and the key, and returns where its value goes. A comma is due when
 * the buffer ends with a value: a quote, a bracket, a digit, or the last letter of true, false or
 * null. */
static inline char *begin_piece(struct buffer *out, const char *key, struct piece *piece) {
    int last = out->size ? out->data[out->size - 1] : '[';
    bool needs_comma = (last >= '0' && last <= '9') || last == '"' || last == '}' || last == ']' ||
                       last == 'e' || last == 'l';
    char *at = piece->text;
    if (needs_comma)
        *at++ = ',';
    if (!key)
        return at;
    size_t length = 0;
    for (*at++ = '"'; length < LONGEST_PIECE_KEY && IS_PLAIN[(unsigned char)key[length]]; length++)
        *at++ = key[length];
    *at++ = '"';
    if (key[length]) {
        buffer_add(out, ",", needs_comma);
        add_string(out, key);
        at = piece->text;
    }
    *at++ = ':';
    return at;
}

static void end_piece(struct buffer *out, const struct piece *piece, const char *end) {
    buffer_add(out, piece->text, (size_t)(end - piece->text));
}

static void begin_value(struct buffer *out, const char *key) {
    struct piece piece;
    end_piece(out, &piece, begin_piece(out, key, &piece));
}

void json_raw(struct buffer *out, const char *key, const char *json) {
    begin_value(out, key);
    size_t length = strlen(json);
    while (length && strchr(" \n", json[length - 1]))
        length--;
    buffer_add(out, json, length);
}

void json_begin_object(struct buffer *out, const char *key) {
    begin_value(out, key);
    buffer_add_char(out, '{');
}

void json_end_object(struct buffer *out) {
    buffer_add_char(out, '}');
}

void json_begin_document(struct buffer *out, int schema) {
    json_begin_object(out, NULL);
    json_number(out, "schema", schema);
}

void json_end_document(struct buffer *out) {
    buffer_add_text(out, "}\n");
}

void json_begin_array(struct buffer *out, const char *key) {
    json_raw(out, key, "[");
}

void json_end_array(struct buffer *out) {
    buffer_add_char(out, ']');
}

void json_text(struct buffer *out, const char *key, const char *text) {
    begin_value(out, key);
    if (text)
        add_string(out, text);
    else
        buffer_add_text(out, "null");
}

static const int64_t POWERS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};

/* Writes units / 10^places, and returns where it ends. */
static char *write_decimal(char *at, uint64_t units, int places) {
    int count = places + 1;
    while (count < (int)COUNT_OF(POWERS) && units >= (uint64_t)POWERS[count])
        count++;
    char *end = at + count + (places > 0), *digit = end;
    for (int i = 0; i < places; i++, units /= 10)
        *--digit = (char)('0' + units % 10);
    if (places > 0)
        *--digit = '.';
    for (; digit > at; units /= 10)
        *--digit = (char)('0' + units % 10);
    return end;
}

static bool is_in_short_range(double number) {
    return !signbit(number) && number < 1e15 && (number == 0 || number >= 1e-4);
}

/* What "%.15g" gives in that range, at a fraction of its cost. Returns false outside it, and for a
 * number that needs more digits. */
static bool add_short_number(struct buffer *out, const char *key, double number) {
    if (!is_in_short_range(number))
        return false;
    int64_t units = (int64_t)number;
    int places = 0;
    if ((double)units != number) {
        places = 14 + (number < 1) + (number < 0.1) + (number < 0.01) + (number < 0.001);
        for (int digits = 1; units >= POWERS[digits]; digits++)
            places--;
        double scale = (double)POWERS[places];
        units = (int64_t)(number * scale + 0.5);
        if ((double)units / scale != number)
            return false;
        for (; places > 3 && units % 1000 == 0; places -= 3)
            units /= 1000;
        for (; places > 0 && units % 10 == 0; places--)
            units /= 10;
    }
    struct piece piece;
    end_piece(out, &piece, write_decimal(begin_piece(out, key, &piece), (uint64_t)units, places));
    return true;
}

void json_number(struct buffer *out, const char *key, double number) {
    if (add_short_number(out, key, number))
        return;
    char digits[32] = "null";
    /* 17 digits are always enough. */
    for (int precision = is_in_short_range(number) ? 16 : 15; isfinite(number); precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, number);
        if (precision == 17 || strtod(digits, NULL) == number)
            break;
    }
    json_raw(out, key, digits);
}

void json_bool(struct buffer *out, const char *key, bool value) {
    json_raw(out, key, value ? "true" : "false");
}

void json_strings(struct buffer *out, const char *key, const struct strings *list) {
    json_begin_array(out, key);
    for (size_t i = 0; i < list->count; i++)
        json_text(out, NULL, list->items[i]);
    json_end_array(out);
}

bool json_parse(const char *text, size_t size, const char *source, cJSON **document,
                struct error *err) {
    const char *stop = text;
    *document = size ? cJSON_ParseWithLengthOpts(text, size, &stop, false) : NULL;
    while (*document && stop < text + size && *stop && strchr(" \t\r\n", *stop))
        stop++;
    if (*document && stop == text + size)
        return true;

    const char *problem = *document ? "unexpected text after the JSON document" : "invalid JSON";
    cJSON_Delete(*document);
    *document = NULL;
    return fail(err, "%s:%u: %s", source, text_place(text, (size_t)(stop - text)).line, problem);
}

bool json_read_file(const char *path, size_t limit, cJSON **document, struct error *err) {
    struct buffer bytes = {0}, text = {0};
    *document = NULL;
    bool ok = file_read(path, limit, &bytes, err) &&
              text_from_bytes(path, buffer_text(&bytes), bytes.size, &text, err) &&
              json_parse(buffer_text(&text), text.size, path, document, err);
    buffer_release(&bytes);
    buffer_release(&text);
    return ok;
}

struct json_extent json_measure(const char *text, size_t size) {
    struct json_extent extent = {.values = 1};
    size_t depth = 0;
    bool in_string = false;
    for (size_t i = 0; i < size; i++) {
        char c = text[i];
        if (in_string) {
            in_string = c != '"';
            i += c == '\\';
        } else if (c == '"') {
            in_string = true;
        } else if (c == ',') {
            extent.values++;
        } else if (c == '[' || c == '{') {
            extent.values++;
            if (++depth > extent.depth)
                extent.depth = depth;
        } else if ((c == ']' || c == '}') && depth > 0) {
            depth--;
        }
    }
    return extent;
}

const cJSON *json_get(const cJSON *object, const char *key) {
    /* Most keys that are asked for are absent, and a first letter tells so without a call. */
    const cJSON *item = cJSON_IsObject(object) && key ? object->child : NULL;
    while (item && (item->string[0] != key[0] || strcmp(item->string, key) != 0))
        item = item->next;
    return item;
}

const char *json_get_text(const cJSON *object, const char *key) {
    return cJSON_GetStringValue(json_get(object, key));
}

double json_get_number(const cJSON *object, const char *key, double otherwise) {
    const cJSON *item = json_get(object, key);
    return item && cJSON_IsNumber(item) ? item->valuedouble : otherwise;
}

bool json_get_bool(const cJSON *object, const char *key) {
    return cJSON_IsTrue(json_get(object, key));
}
