/* A toy serializer: the library that the adapter in docs/codecs.md is written for. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum tiny_type { TINY_ERROR, TINY_NULL, TINY_INT, TINY_TEXT, TINY_ARRAY, TINY_MAP };

/* Starts zeroed. The caller frees `data`. */
struct tiny_writer {
    char *data;
    size_t size;
    size_t capacity;
};

/* `number` is the integer, or how many items follow. */
bool tiny_put(struct tiny_writer *writer, enum tiny_type type, int64_t number);
bool tiny_put_text(struct tiny_writer *writer, const char *text);

struct tiny_reader {
    const char *at;
    size_t left;
};

struct tiny_token {
    enum tiny_type type;
    int64_t number; /* of a text, its length */
    const char *text;
};

struct tiny_token tiny_next(struct tiny_reader *reader);
const char *tiny_version(void);
