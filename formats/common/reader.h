/* One file being read: its lines, its warnings, and the first reason to refuse it.
 *
 * Failure is sticky. Once `ok` is false, lines end and results are ignored, so a format's code
 * checks nothing after each step. */
#pragma once

#include "core/base/json.h"
#include "core/base/text.h"
#include "formats/common/import.h"

#include <stdint.h>

struct reader {
    struct arena *arena;
    const struct import_options *options;
    struct import *import;
    struct results *results;
    struct error *err;
    bool ok;
    size_t warning_count;

    const char *text;   /* after reader_clean_text */
    const char *cursor; /* at the next line */
    unsigned line;      /* the one that messages name; 0: none */
    unsigned column;    /* likewise */
    bool line_is_cut;   /* the file ends on this line, with no line break */
    struct buffer line_copy;
};

/* Appends the text with LF line ends, and without byte-order marks, colour codes or CI timestamps.
 * Lines keep their numbers. */
void reader_clean_text(const char *text, struct buffer *out);

/* The JSON documents in the text, as an array that the caller deletes. A document starts a line, or
 * follows data.js's assignment. NaN and Infinity are read as NOT_FINITE_TEXT. One that is not valid
 * is left out, and `damage` is the first such place; its line is 0 when there is none. */
#define NOT_FINITE_TEXT "NaN"
cJSON *reader_find_documents(struct reader *reader, struct text_place *damage);

/* Starts over at the first line of `text`, which is lent. */
void reader_start(struct reader *reader, const char *text);
/* A copy of the next line with plain spaces, which the caller may change until the next call. NULL
 * at the end. */
char *reader_next_line(struct reader *reader);

/* Both messages get the file's name and the place before them. */
void reader_refuse(struct reader *reader, const char *format, ...) PRINTF_LIKE(2, 3);
void reader_warn(struct reader *reader, const char *format, ...) PRINTF_LIKE(2, 3);
void reader_warn_cut_off(struct reader *reader);
void reader_warn_unplaced(struct reader *reader);

/* Passes an allocation through, and refuses the file if it is NULL. */
void *reader_allocated(struct reader *reader, void *memory);
/* A copy in the arena; NULL for NULL. Like reader_format, "" when memory runs out. */
const char *reader_copy(struct reader *reader, const char *text);
const char *reader_text_or_empty(struct reader *reader, char *text);
#define reader_format(reader, ...) \
    reader_text_or_empty(reader, arena_format((reader)->arena, __VA_ARGS__))

/* Dates and times in other tools' files.
 * Seconds since 1970 from "2026-01-31", with an optional time and zone (UTC without one). 0 for
 * anything else, and for NULL. */
int64_t timestamp_parse(const char *text);
/* The same from JavaScript's milliseconds. */
int64_t timestamp_of_milliseconds(double milliseconds);

/* The line without the timestamp that a CI service or `ts` put before it, if it has one. */
const char *timestamp_skip(const char *line);

/* A hash table from names to pointers, so that reading a file takes linear time.
 * A zeroed index is empty. */
struct name_index {
    struct arena arena;
    struct index_slot *slots;
    size_t capacity;
    size_t count;
    unsigned char seed[16]; /* random, so that no file can be made to collide */
    struct buffer key;
};

/* A name within a group. `owner` is only compared, and a NULL `scope` equals "". */
struct index_key {
    const void *owner;
    const char *scope;
    const char *name;
};

/* Where the key's value is kept: it holds NULL for a new key, and stays valid until the next call.
 * NULL when memory runs out. */
void **name_index_slot(struct name_index *index, struct index_key key);
void name_index_release(struct name_index *index);
/* The key's value, of `size` bytes: zeroed for a new key, and freed with the index. NULL when
 * memory runs out, which refuses the file. */
void *reader_entry(struct reader *reader, struct name_index *index, struct index_key key,
                   size_t size);

/* Taking a line of a tool's output apart. */

#define DIGITS "0123456789"
#define BLANKS " \t"

/* Ends the next blank-separated word in place and moves past it. NULL when there is none. */
char *next_word(char **cursor);
/* Cuts the last word off the text, whose end is `*end`, and moves that before it. "" at the start.
 */
char *pop_word(const char *text, char **end);
/* What follows `prefix` at the start of `text`, or NULL. */
char *text_after(const char *text, const char *prefix);
/* Whether the text has at least one character, and none that is not in `set`. */
bool text_consists_of(const char *text, const char *set);
/* Whether the first `length` bytes are one of the '|'-separated choices, in any letter case. */
bool text_is_among(const char *text, size_t length, const char *choices);
