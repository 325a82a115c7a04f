#pragma once

/* The "_mean" or the like that ends a row's name and marks an aggregate; or NULL. */
const char *google_benchmark_aggregate(const char *name);
