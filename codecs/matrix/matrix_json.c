/* The data as JSON, exactly and with no library: for Node.js, and for parsers with no writer. */
#include "wick_codec.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *put_string(char *out, const char *text) {
    static const char meanings[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    *out++ = '"';
    for (; *text; text++) {
        const char *meaning = strchr(meanings, *text);
        if (meaning)
            out += sprintf(out, "\\%c", letters[meaning - meanings]);
        else if ((uint8_t)*text < ' ')
            out += sprintf(out, "\\u%04x", (unsigned)*text);
        else
            *out++ = *text;
    }
    *out++ = '"';
    return out;
}

/* With as few digits as give it back. */
static char *put_double(char *out, double number) {
    int length = 0;
    for (int digits = 15; digits <= 17 && (!length || strtod(out, NULL) != number); digits++)
        length = sprintf(out, "%.*g", digits, number);
    return out + length;
}

static char *put(char *out, wick_value value) {
    wick_text text;
    enum wick_kind kind = wick_kind_of(value);
    if (kind == WICK_STRING || kind == WICK_DATETIME || kind == WICK_GUID || kind == WICK_BYTES)
        return put_string(out, wick_get_text(value, &text));
    if (kind == WICK_DOUBLE)
        return put_double(out, wick_get_double(value));
    if (kind != WICK_LIST && kind != WICK_RECORD)
        return stpcpy(out, wick_get_text(value, &text));
    *out++ = kind == WICK_LIST ? '[' : '{';
    for (size_t i = 0; i < wick_count(value); i++) {
        if (i > 0)
            *out++ = ',';
        if (kind == WICK_RECORD)
            out = stpcpy(put_string(out, wick_name(value, i)), ":");
        out = put(out, wick_item(value, i));
    }
    *out++ = kind == WICK_LIST ? ']' : '}';
    return out;
}

static bool encode(wick_call *call, wick_value value) {
    return wick_output(call, call->buffer, put(call->buffer, value) - call->buffer);
}

const struct wick_codec wick_plain_json = {.name = "json", .encode = encode};
