/* One cell of the matrix: a codec, a fixture and an operation. */
#pragma once

#include "matrix_call.h"

#include <stdio.h>
#include <wick.h>

/* The matrix is built with the libwick of whichever wick measures it. */
#ifndef WICK_API_LEVEL
#define wick_skip(timer, reason) wick_fail(timer, "%s", (const char *)(reason))
#define wick_set_metric(timer, name, unit, value) ((void)(timer), (void)(value))
#endif

struct matrix_operation {
    const char *name;
    bool decodes;
    bool is_stream;
};

struct matrix_cell {
    const struct wick_codec *codec; /* NULL: number `position` of `module`, which is not loaded */
    const char *module;
    size_t position;
    const struct fixture *fixture;
    const struct matrix_operation *operation;
};

/* Whether the codec has the operation itself. */
bool matrix_offers(const struct wick_codec *codec, bool decodes, bool is_stream);
/* The codec or the nearest of its bases that has a direction in either form; NULL if none. */
const struct wick_codec *matrix_provider(const struct wick_codec *codec, bool decodes);

/* The benchmark of the cell that is its context. */
void matrix_measure(wick_timer *timer);
/* Writes the encoding of each instance, after a line that gives its size. */
bool matrix_dump(const struct matrix_cell *cell, FILE *out, struct fixture_message *problem);
