/* The manual page: wick.1.in, with the commands and flags filled in from their table. */
#pragma once

#include "core/base/buffer.h"

void man_page_write(struct buffer *out);
