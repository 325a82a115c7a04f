#pragma once

#include "formats/common/results.h"

/* What a value in that unit measures. */
struct metric go_metric(const char *unit);
/* Adds "VALUE UNIT VALUE UNIT", as Go prints them, to the selected benchmark. Changes the text. */
void go_add_values(struct reader *reader, char *text);
