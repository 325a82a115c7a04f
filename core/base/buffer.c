#include "core/base/buffer.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool grow(struct buffer *buffer, size_t extra) {
    if (extra > SIZE_MAX / 4 - buffer->size)
        buffer->failed = true;
    if (buffer->failed)
        return false;
    size_t needed = buffer->size + extra + 1;
    size_t capacity = buffer->capacity ? buffer->capacity * 2 : 128;
    if (capacity < needed)
        capacity = needed;
    char *data = realloc(buffer->data, capacity);
    if (!data) {
        buffer->failed = true;
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

/* Makes room for `extra` bytes and the NUL. */
static inline bool reserve(struct buffer *buffer, size_t extra) {
    bool has_room =
        buffer->data && buffer->size < buffer->capacity && extra < buffer->capacity - buffer->size;
    return has_room ? !buffer->failed : grow(buffer, extra);
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t size) {
    if (!reserve(buffer, size))
        return;
    if (size)
        memcpy(buffer->data + buffer->size, bytes, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
}

void buffer_add_text(struct buffer *buffer, const char *text) {
    buffer_add(buffer, text, strlen(text));
}

void buffer_add_char(struct buffer *buffer, char character) {
    if (!reserve(buffer, 1))
        return;
    buffer->data[buffer->size++] = character;
    buffer->data[buffer->size] = '\0';
}

void buffer_repeat(struct buffer *buffer, const char *text, size_t times) {
    while (times--)
        buffer_add_text(buffer, text);
}

void buffer_format(struct buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(buffer, format, arguments);
    va_end(arguments);
}

void buffer_vformat(struct buffer *buffer, const char *format, va_list arguments) {
    char small[256];
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(small, sizeof small, format, arguments);
    if (length < 0) {
        buffer->failed = true;
    } else if ((size_t)length < sizeof small) {
        buffer_add(buffer, small, (size_t)length);
    } else if (reserve(buffer, (size_t)length)) {
        vsnprintf(buffer->data + buffer->size, (size_t)length + 1, format, again);
        buffer->size += (size_t)length;
    }
    va_end(again);
}

void buffer_truncate(struct buffer *buffer, size_t size) {
    if (size < buffer->size) {
        buffer->size = size;
        buffer->data[size] = '\0';
    }
}

const char *buffer_text(const struct buffer *buffer) {
    return buffer->data ? buffer->data : "";
}

bool buffer_check(const struct buffer *buffer, struct error *err) {
    return !buffer->failed || fail_memory(err);
}

char *buffer_finish(struct buffer *buffer, struct arena *arena) {
    char *text = buffer->failed ? NULL : arena_slice(arena, buffer_text(buffer), buffer->size);
    buffer_release(buffer);
    return text;
}

void buffer_release(struct buffer *buffer) {
    free(buffer->data);
    *buffer = (struct buffer){0};
}

void buffer_release_part(struct buffer *part, struct buffer *whole) {
    whole->failed |= part->failed;
    buffer_release(part);
}
