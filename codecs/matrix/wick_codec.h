/* What a codec gives the matrix, and what it gets. Works from C and C++.
 *
 * One rule holds for all: an operation goes from native structs to bytes or back, and frees what
 * it allocated before it returns, so freeing is timed. */
#pragma once

#include "wick_value.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Only the matrix makes these. */
typedef struct wick_call {
    /* For decoded strings and lists, and for scratch space. Cleared before each operation. */
    wick_pool *pool;
    /* For encoders that write into the caller's memory. Any text form of the value fits. */
    char *buffer;
    size_t buffer_size;
    void *state;        /* from the codec's `open` */
    const void *schema; /* from its `bind`; NULL on the built-in fixtures */
} wick_call;

/* Operations are false on failure. Each that is not NULL becomes a benchmark. */
struct wick_codec {
    const char *name;
    const char *library;          /* may be NULL */
    const char *(*version)(void); /* of the library as loaded; may be NULL */

    /* Hands its result to wick_output. */
    bool (*encode)(wick_call *call, wick_value value);
    /* Fills a zeroed value. The bytes are aligned to 8, and followed by WICK_PADDING_SIZE NULs. */
    bool (*decode)(wick_call *call, wick_value value, const char *bytes, size_t size);
    /* The same in pieces, through wick_write and wick_read. */
    bool (*encode_stream)(wick_call *call, wick_value value);
    bool (*decode_stream)(wick_call *call, wick_value value);

    /* One-time set-up, which is not timed; both may be NULL. `open` fails by returning NULL. */
    void *(*open)(void);
    void (*close)(void *state);

    /* For another way to use a library: the entry that lends this one its library, its version
     * and, to check the round trip, the direction it lacks. */
    const struct wick_codec *base;
    bool needs_schema;   /* knows the built-in fixtures alone, unless it can `bind` */
    bool borrows_input;  /* decoded strings point into the encoded bytes */
    bool rounds_doubles; /* may change the last bits of a double; each that it does is a loss */
    /* Whether a 64-bit integer travels as a string where others are numbers, which is a loss. May
     * be NULL. */
    bool (*quotes)(wick_value integer);
    /* With `needs_schema`: makes what the codec needs to know of the schema that was inferred from
     * a user's file (see `struct inferred` in fixture.h). Not timed. NULL when the pool fails. */
    const void *(*bind)(const struct wick_shape *shape, wick_pool *pool);
};

enum { WICK_PIECE_SIZE = 4096, WICK_PADDING_SIZE = 64 };

/* Writes JSON with every digit, as the `base` of a library that only reads it. It is not measured.
 */
extern const struct wick_codec wick_plain_json;

/* Takes the whole encoding, which may be freed straight after. Nothing is copied while timing. */
bool wick_output(wick_call *call, const void *bytes, size_t size);
/* Appends to the stream, which is in memory. */
bool wick_write(wick_call *call, const void *bytes, size_t size);
/* Copies the next piece of the stream, of at most WICK_PIECE_SIZE bytes. 0 at its end. */
size_t wick_read(wick_call *call, void *bytes, size_t size);
/* Says why the operation fails, and returns false. */
bool wick_refuse(wick_call *call, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The matrix program: the built-in codecs and `count` of your own. Returns the exit status. */
int wick_codecs_main(int argc, char **argv, const struct wick_codec *codecs, size_t count);

#ifdef __cplusplus
}
#endif
