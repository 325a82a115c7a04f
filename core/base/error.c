#include "core/base/error.h"

#include "core/base/secrets.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Goes through a copy, so that the old message can be one of the arguments. */
static void compose(struct error *err, const char *suffix, const char *format, va_list arguments) {
    struct buffer text = {0};
    buffer_vformat(&text, format, arguments);
    if (suffix)
        buffer_format(&text, ": %s", suffix);
    secrets_mask(&text);
    snprintf(err->message, sizeof err->message, "%s",
             text.failed ? "out of memory" : buffer_text(&text));
    buffer_release(&text);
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
    compose(err, err->message, format, arguments);
    va_end(arguments);
}
