#include "core/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Goes through a copy, so that the old message can be one of the arguments. */
static void compose(struct error *err, const char *suffix, const char *format, va_list arguments) {
    struct error composed;
    if (vsnprintf(composed.message, sizeof composed.message, format, arguments) < 0)
        composed.message[0] = '\0';
    if (suffix) {
        size_t length = strlen(composed.message);
        size_t room = sizeof composed.message - length;
        if (room > 3)
            snprintf(composed.message + length, room, ": %.*s", (int)room - 3, suffix);
    }
    *err = composed;
}

void error_set(struct error *err, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    compose(err, NULL, format, arguments);
    va_end(arguments);
}

void error_set_errno(struct error *err, const char *format, ...) {
    const char *reason = strerror(errno);
    va_list arguments;
    va_start(arguments, format);
    compose(err, reason, format, arguments);
    va_end(arguments);
}

void error_prefix(struct error *err, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    struct error inner = *err;
    compose(err, inner.message, format, arguments);
    va_end(arguments);
}
