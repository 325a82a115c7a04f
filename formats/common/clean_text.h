/* A file as people save it, turned into what the tool printed. */
#pragma once

#include "core/base/buffer.h"

/* Fills `out` with valid UTF-8 that has LF line ends, and no byte-order mark, colour code or CI
 * timestamp. Lines keep their numbers. A binary file is an error. */
bool clean_text(const char *bytes, size_t size, struct buffer *out, struct error *err);
