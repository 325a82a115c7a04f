/* A run file. No mutation gets past gzip's checksum, so the input is also taken as its contents. */
#include "fuzz.h"

#include "store/run_file.h"

#define ZLIB_CONST
#include <zlib.h>

static bool read_wrapped(struct arena *arena, const struct buffer *input, struct run *run,
                         struct error *err) {
    z_stream stream = {.next_in = (const unsigned char *)input->data, .avail_in = input->size};
    const int small_gzip_window = 16 + 9;
    REQUIRE(deflateInit2(&stream, Z_NO_COMPRESSION, Z_DEFLATED, small_gzip_window, 1,
                         Z_DEFAULT_STRATEGY) == Z_OK);
    stream.avail_out = 2 * input->size + 100;
    unsigned char *file = stream.next_out = arena_alloc(arena, stream.avail_out, 1);
    REQUIRE(deflate(&stream, Z_FINISH) == Z_STREAM_END);
    deflateEnd(&stream);
    return run_file_read(arena, file, stream.total_out, run, err);
}

bool fuzz_one(struct arena *arena, const struct buffer *input, struct error *err) {
    struct run run;
    if (!run_file_read(arena, input->data, input->size, &run, err) &&
        !read_wrapped(arena, input, &run, err))
        return false;
    fuzz_use_run(arena, &run);
    return true;
}
