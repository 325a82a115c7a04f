/* The baseline: the fields in order and in the machine's byte order, with no names and no types.
 * Only a length before each string and list, and a byte before each nullable value. */
#include "wick_codec.h"

#include <string.h>

struct input {
    const char *at;
    size_t left;
    wick_pool *pool;
};

static char *put(char *out, const void *bytes, size_t size) {
    memcpy(out, bytes, size);
    return out + size;
}

/* A copy of a constant size is a move, where any other is a call into libc. */
static inline char *put_scalar(char *out, const void *bytes, size_t size) {
    return size == 1   ? put(out, bytes, 1)
           : size == 4 ? put(out, bytes, 4)
           : size == 8 ? put(out, bytes, 8)
                       : put(out, bytes, size);
}

static char *put_length(char *out, size_t length) {
    uint32_t narrow = (uint32_t)length;
    return put(out, &narrow, sizeof narrow);
}

static size_t scalar_size(const struct wick_shape *shape) {
    return shape->null_offset ? shape->null_offset : shape->size;
}

static char *write_value(char *out, wick_value value) {
    enum wick_kind kind = wick_kind_of(value);
    if (value.shape->null_offset)
        *out++ = (char)(kind == WICK_NULL);
    if (kind == WICK_NULL)
        return out;
    if (kind == WICK_STRING) {
        size_t length = strlen(wick_get_string(value));
        return put(put_length(out, length), wick_get_string(value), length);
    }
    if (kind != WICK_LIST && kind != WICK_RECORD)
        return put_scalar(out, value.data, scalar_size(value.shape));
    size_t count = wick_count(value);
    if (kind == WICK_LIST)
        out = put_length(out, count);
    for (size_t i = 0; i < count; i++)
        out = write_value(out, wick_item(value, i));
    return out;
}

static bool encode(wick_call *call, wick_value value) {
    return wick_output(call, call->buffer, write_value(call->buffer, value) - call->buffer);
}

/* NULL when the input is too short. */
static const char *take(struct input *in, size_t size) {
    if (size > in->left)
        return NULL;
    in->left -= size;
    in->at += size;
    return in->at - size;
}

static inline bool get(struct input *in, void *to, size_t size) {
    const char *bytes = take(in, size);
    return bytes && put_scalar(to, bytes, size);
}

static bool read_value(struct input *in, wick_value value) {
    char is_null = 0;
    if (value.shape->null_offset && !get(in, &is_null, 1))
        return false;
    if (is_null)
        return wick_set_null(value);
    enum wick_kind kind = value.shape->kind;
    uint32_t length = 0;
    if ((kind == WICK_STRING || kind == WICK_LIST) && !get(in, &length, sizeof length))
        return false;
    if (kind == WICK_STRING) {
        const char *text = take(in, length);
        return text && wick_set_text(value, text, length, in->pool);
    }
    if (kind != WICK_LIST && kind != WICK_RECORD)
        return get(in, value.data, scalar_size(value.shape));
    if (kind == WICK_LIST && !wick_set_count(value, length, in->pool))
        return false;
    for (size_t i = 0, count = wick_count(value); i < count; i++)
        if (!read_value(in, wick_item(value, i)))
            return false;
    return true;
}

static bool decode(wick_call *call, wick_value value, const char *bytes, size_t size) {
    struct input in = {bytes, size, call->pool};
    return read_value(&in, value) && in.left == 0;
}

const struct wick_codec raw_codecs[] = {
    {.name = "raw", .encode = encode, .decode = decode},
    {0},
};
