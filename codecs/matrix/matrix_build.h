/* What build.sh tells the program, and what the program loads only when a benchmark needs it: a
 * process that measures one library should not start by loading the others. */
#pragma once

#include "fixture.h"
#include "wick_codec.h"

#include <stdio.h>

/* The tables of the codecs that are linked in. This and each table end with a zero. */
extern const struct wick_codec *const matrix_built_in_codecs[];
/* The folder beside the program that holds the modules; NULL when there are none. The module X is
 * X.so, and defines the table X_codecs. The file `index` lists their codecs. */
extern const char *const matrix_module_folder;
extern const bool matrix_compresses;

/* What --all did not find. Ends with a zero. */
extern const struct missing_library {
    const char *name;
    const char *reason;
} matrix_missing[];

/* These fail by returning NULL or false. What is loaded stays loaded. */
FILE *matrix_open_index(struct fixture_message *problem);
const struct wick_codec *matrix_load_module(const char *module, struct fixture_message *problem);

struct compressed_sizes {
    size_t zlib, zstd;
};
/* Adds to `sizes` what the bytes take at each library's default level. */
bool matrix_compress(const char *bytes, size_t size, struct compressed_sizes *sizes,
                     struct fixture_message *problem);
