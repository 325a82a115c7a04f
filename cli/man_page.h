/* The manual page: wick.1.in, with the commands and flags filled in from their table. */
#pragma once

#include "core/buffer.h"

void man_page_write(struct buffer *out);
