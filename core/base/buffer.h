/* A growing run of bytes, always followed by a NUL. A zeroed buffer is empty.
 *
 * Failure is sticky: once memory runs out, later writes do nothing, so a writer checks once, at
 * the end, with buffer_check. */
#pragma once

#include "core/base/arena.h"

#include <stdarg.h>

struct buffer {
    char *data; /* NULL until the first write; see buffer_text */
    size_t size;
    size_t capacity;
    bool failed;
};

void buffer_add(struct buffer *buffer, const void *bytes, size_t size);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_add_char(struct buffer *buffer, char character);
void buffer_repeat(struct buffer *buffer, const char *text, size_t times);
void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vformat(struct buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
/* Shortens the buffer to at most `size` bytes. */
void buffer_truncate(struct buffer *buffer, size_t size);

/* Lends the contents; never NULL. */
const char *buffer_text(const struct buffer *buffer);
bool buffer_check(const struct buffer *buffer, struct error *err);
/* Moves the contents into the arena and releases the buffer. NULL if memory ran out. */
char *buffer_finish(struct buffer *buffer, struct arena *arena);
void buffer_release(struct buffer *buffer);
/* Releases a buffer that held a part of `whole` on its way there, and passes any failure on. */
void buffer_release_part(struct buffer *part, struct buffer *whole);
