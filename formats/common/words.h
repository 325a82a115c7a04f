/* Taking a line of a tool's output apart. */
#pragma once

#include "core/base/text.h"

#define DIGITS "0123456789"
#define BLANKS " \t"

/* Ends the next blank-separated word in place and moves past it. NULL when there is none. */
char *next_word(char **cursor);
/* What follows `prefix` at the start of `text`, or NULL. */
char *text_after(const char *text, const char *prefix);
/* Whether the text has at least one character, and none that is not in `set`. */
bool text_consists_of(const char *text, const char *set);
/* Whether the first `length` bytes are one of the '|'-separated choices, in any letter case. */
bool text_is_among(const char *text, size_t length, const char *choices);
