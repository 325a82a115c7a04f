/* Messages and progress, on stderr. Text is shown as text: control characters are replaced,
 * secrets are masked, and under GitHub Actions nothing in it can be read as a workflow command. Any
 * thread may log, in a process that shows no progress. */
#pragma once

#include "core/base/buffer.h"

void log_info(const char *format, ...) PRINTF_LIKE(1, 2);
void log_warning(const char *format, ...) PRINTF_LIKE(1, 2);
void log_error(const char *format, ...) PRINTF_LIKE(1, 2);

/* From now on, a message for which stderr has no room is dropped and counted. For a server, before
 * it starts its threads. */
void log_never_wait(void);
size_t log_dropped(void);

/* One line that is redrawn on a terminal; elsewhere, a line every half minute. `done` of `total`
 * adds the time remaining and, on a terminal, a bar; a total of 0 adds neither. */
void progress_update(size_t done, size_t total, const char *format, ...) PRINTF_LIKE(3, 4);
/* Erases the line and restarts the estimate. */
void progress_end(void);

/* Whether the descriptor is a terminal that wants colour (NO_COLOR and TERM are honoured). */
bool log_wants_colour(int descriptor);
/* Appends `text`; under GitHub Actions, with anything like a workflow command broken up. */
void log_add_defused(struct buffer *out, const char *text);
