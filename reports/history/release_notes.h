/* A comparison of two releases as Markdown for release notes. */
#pragma once

#include "core/base/buffer.h"
#include "core/model/comparison.h"

/* `from` and `to` name the base and the head as the reader knows them. */
bool render_release_notes(struct buffer *out, const struct comparison *comparison, const char *from,
                          const char *to, struct error *err);
