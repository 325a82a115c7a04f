/* The list of all comparisons, which the page searches and pages by itself. */
#pragma once

#include "core/base/buffer.h"
#include "store/store.h"

/* Appends the whole data file. It loads no comparison's report. */
bool comparison_list_write(struct buffer *out, struct store *store, struct error *err);
