/* Text for a terminal or a job's log. */
#pragma once

#include "core/base/buffer.h"

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_BAD, STYLE_GOOD, STYLE_WARNING };

/* Appends printable text on one line, in the style if `colour` is set. */
void terminal_add(struct buffer *out, bool colour, enum style style, const char *text);
/* Appends each line of the text, made printable, after `indent`. */
void terminal_add_lines(struct buffer *out, const char *indent, const char *text);
/* The columns that printable text takes. */
size_t terminal_width(const char *text);
