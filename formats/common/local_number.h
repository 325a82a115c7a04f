/* Numbers as spreadsheets write them in any country: "1234.5", "1,234.5", "1.234,5", "1 234,5". */
#pragma once

#include <stdbool.h>

/* Reads a number whose decimal mark is `mark`, '.' or ','. Digits may be grouped, in threes, by
 * the other mark, a space or an apostrophe. `*rest` is what follows, which may be a unit: it is
 * never more of a number. */
bool local_number_parse(const char *text, char mark, double *number, const char **rest);
