/* Errors are values. A function that can fail returns false and fills its last parameter.
 *
 * Messages are lower case, problem first, subject quoted, with no closing period, and say what
 * to do where that is known: "unknown revision 'v9': fetch it, or check its spelling". */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(format_index, first_index) \
    __attribute__((format(printf, format_index, first_index)))

/* Room for a message and the end of a build log. */
struct error {
    char message[4096];
};

void error_set(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* Appends ": " and the text of errno. */
void error_set_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* Puts context and ": " before the message that is already there. */
void error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* `return fail(err, ...)`. Macros, so that static analysis sees the false. */
#define fail(err, ...) (error_set(err, __VA_ARGS__), false)
#define fail_errno(err, ...) (error_set_errno(err, __VA_ARGS__), false)
#define fail_within(err, ...) (error_prefix(err, __VA_ARGS__), false)
#define fail_memory(err) fail(err, "out of memory")
