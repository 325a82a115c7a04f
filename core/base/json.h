/* JSON. Reading is cJSON's, made strict. Writing is ours, because cJSON loses digits and passes
 * invalid UTF-8 through. */
#pragma once

#include "core/base/buffer.h"

#include <cJSON.h>

/* Of all that wick prints. Changes only if a field changes its meaning; fields may be added. */
enum { REPORT_SCHEMA = 1 };

/* Writers append to a buffer and place the commas. `key` is NULL in an array and at the top. */
void json_begin_object(struct buffer *out, const char *key);
void json_end_object(struct buffer *out);
void json_begin_array(struct buffer *out, const char *key);
void json_end_array(struct buffer *out);
/* An object at the top, which starts with its "schema" and ends its line. */
void json_begin_document(struct buffer *out, int schema);
void json_end_document(struct buffer *out);
/* NULL is written as null. The result is also safe inside an HTML script element. */
void json_text(struct buffer *out, const char *key, const char *text);
/* The shortest digits that read back exactly; null when not finite. */
void json_number(struct buffer *out, const char *key, double number);
void json_bool(struct buffer *out, const char *key, bool value);
void json_strings(struct buffer *out, const char *key, const struct strings *list);
/* A value that is already JSON. */
void json_raw(struct buffer *out, const char *key, const char *json);

/* One whole document. An error gives `source` and the line. Free with cJSON_Delete. */
bool json_parse(const char *text, size_t size, const char *source, cJSON **document,
                struct error *err);
/* The same for a file of at most `limit` bytes. `*document` is NULL after a failure. */
bool json_read_file(const char *path, size_t limit, cJSON **document, struct error *err);
/* What a document would cost to parse, found without allocating: each value takes about 100 bytes,
 * and each level of nesting a frame of the stack. */
struct json_extent {
    size_t values;
    size_t depth;
};
struct json_extent json_measure(const char *text, size_t size);

/* Getters lend, match keys by case, and accept a NULL object. */
const cJSON *json_get(const cJSON *object, const char *key);
/* NULL unless it is a string. */
const char *json_get_text(const cJSON *object, const char *key);
double json_get_number(const cJSON *object, const char *key, double otherwise);
bool json_get_bool(const cJSON *object, const char *key);
