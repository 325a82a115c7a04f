#include "matrix_call.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool matrix_call_open(struct matrix_call *call, const struct wick_codec *codec, bool is_stream,
                      size_t buffer_size) {
    call->codec = codec;
    call->is_stream = is_stream;
    call->shared.pool = &call->pool;
    call->shared.buffer = malloc(buffer_size);
    call->shared.buffer_size = buffer_size;
    if (!call->shared.buffer)
        return wick_refuse(&call->shared, "out of memory");
    call->shared.state = codec->open ? codec->open() : NULL;
    return !codec->open || call->shared.state;
}

void matrix_call_close(struct matrix_call *call) {
    if (call->shared.state && call->codec->close)
        call->codec->close(call->shared.state);
    free(call->shared.buffer);
    free(call->written);
    wick_pool_release(&call->pool);
}

bool wick_output(wick_call *call, const void *bytes, size_t size) {
    struct matrix_call *own = (struct matrix_call *)call;
    /* Even with link-time optimisation, the bytes must really have been written. */
    __asm__ __volatile__("" : : "r"(bytes), "r"(size) : "memory");
    return !own->keeps_output || wick_write(call, bytes, size);
}

bool wick_write(wick_call *call, const void *bytes, size_t size) {
    struct matrix_call *own = (struct matrix_call *)call;
    if (size == 0)
        return true;
    if (size > own->written_capacity - own->written_size) {
        size_t capacity = 2 * (own->written_size + size);
        char *grown = size < SIZE_MAX / 4 ? realloc(own->written, capacity) : NULL;
        if (!grown)
            return wick_refuse(call, "out of memory");
        own->written = grown;
        own->written_capacity = capacity;
    }
    memcpy(own->written + own->written_size, bytes, size);
    own->written_size += size;
    return true;
}

size_t wick_read(wick_call *call, void *bytes, size_t size) {
    struct matrix_call *own = (struct matrix_call *)call;
    size_t left = own->unread_size < WICK_PIECE_SIZE ? own->unread_size : WICK_PIECE_SIZE;
    if (size > left)
        size = left;
    if (size == 0)
        return 0;
    memcpy(bytes, own->unread, size);
    own->unread += size;
    own->unread_size -= size;
    return size;
}

bool wick_refuse(wick_call *call, const char *format, ...) {
    struct fixture_message *refusal = &((struct matrix_call *)call)->refusal;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(refusal->text, sizeof refusal->text, format, arguments);
    va_end(arguments);
    refusal->text[strcspn(refusal->text, "\n")] = '\0';
    return false;
}
