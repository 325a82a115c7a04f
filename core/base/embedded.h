/* Files compiled into the program by cmake/embed.cmake. */
#pragma once

#include <stddef.h>

/* A table of these ends with a NULL name. A NUL byte follows the contents. */
struct embedded_file {
    const char *name;
    const char *data;
    const char *end;
};

static inline size_t embedded_size(const struct embedded_file *file) {
    return (size_t)(file->end - file->data);
}
