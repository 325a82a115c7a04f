#pragma once

#include "formats/common/results.h"

/* Adds "VALUE UNIT VALUE UNIT", as Go prints them, to the selected benchmark. Changes the text. */
void go_add_values(struct reader *reader, char *text);
