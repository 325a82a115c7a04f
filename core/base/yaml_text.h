/* Writing YAML that people go on to edit. */
#pragma once

#include "core/base/buffer.h"

/* Appends a string as the value of a block mapping, on one line: bare where that is safe, else in
 * double quotes. Bytes that are not UTF-8 become U+FFFD. */
void yaml_add_text(struct buffer *out, const char *text);
