#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The "_mean" or the like that ends a row's name and marks an aggregate; or NULL. */
const char *google_benchmark_aggregate(const char *name);
/* The length of the name without that. */
size_t google_benchmark_stem_length(const char *name);
/* Whether both rows' names are of one benchmark. */
bool google_benchmark_share_stem(const char *name, const char *other);
