/* An open codec: the matrix's side of a wick_call. */
#pragma once

#include "fixture.h"
#include "wick_codec.h"

struct matrix_call {
    wick_call shared; /* first, so that the codec's pointer leads back here */
    const struct wick_codec *codec;
    bool is_stream;
    wick_pool pool;

    bool keeps_output; /* wick_output copies to `written` */
    char *written;
    size_t written_size;
    size_t written_capacity;

    const char *unread;
    size_t unread_size;

    struct fixture_message refusal;
};

struct matrix_bytes {
    char *data;
    size_t size;
};

/* The call must be zeroed, and not move afterwards. Close it even when this fails. */
bool matrix_call_open(struct matrix_call *call, const struct wick_codec *codec, bool is_stream,
                      size_t buffer_size);
void matrix_call_close(struct matrix_call *call);

/* These two are what is timed. */

static inline bool matrix_encode(struct matrix_call *call, wick_value value) {
    wick_pool_clear(&call->pool);
    call->written_size = 0;
    return call->is_stream ? call->codec->encode_stream(&call->shared, value)
                           : call->codec->encode(&call->shared, value);
}

/* Takes the shape from `value`, and gives it data that lasts until the next operation. */
static inline bool matrix_decode(struct matrix_call *call, struct matrix_bytes bytes,
                                 wick_value *value) {
    wick_pool_clear(&call->pool);
    value->data = wick_pool_alloc(&call->pool, 1, value->shape->size);
    if (!value->data)
        return wick_refuse(&call->shared, "out of memory");
    if (!call->is_stream)
        return call->codec->decode(&call->shared, *value, bytes.data, bytes.size);
    call->unread = bytes.data;
    call->unread_size = bytes.size;
    return call->codec->decode_stream(&call->shared, *value);
}
