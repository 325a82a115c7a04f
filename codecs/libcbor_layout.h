/* What the libcbor entries share: records are maps, and datetimes and GUIDs have their tags. */
#pragma once

#include "wick_codec.h"

#include <cbor.h>

enum { TAG_EPOCH_SECONDS = 1, TAG_UUID = 37 };

extern const struct wick_codec libcbor_codecs[];

static inline double seconds_of(wick_value datetime) {
    return (double)wick_get_int(datetime) / 1000;
}

/* A double, which for a datetime is seconds. */
static inline bool set_float(wick_value value, double number) {
    return wick_set_double(value, value.shape->kind == WICK_DATETIME
                                      ? (double)(int64_t)(number * 1000 + 0.5)
                                      : number);
}

/* CBOR keeps a negative number as -1 - magnitude. */
static inline uint64_t magnitude_of(int64_t number) {
    return number < 0 ? ~(uint64_t)number : (uint64_t)number;
}

static inline bool set_integer(wick_value value, bool is_negative, uint64_t magnitude) {
    return is_negative ? magnitude <= INT64_MAX && wick_set_int(value, -1 - (int64_t)magnitude)
                       : wick_set_uint(value, magnitude);
}
