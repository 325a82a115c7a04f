/* Packed samples. The input is also taken as doubles to pack. */
#include "fuzz.h"

#include "core/model/samples.h"

#include <string.h>

static void require_round_trip(struct arena *arena, const double *samples, size_t count) {
    struct buffer packed = {0};
    struct error err;
    double *back;
    size_t back_count;
    samples_pack(&packed, samples, count);
    REQUIRE(samples_unpack(arena, packed.data, packed.size, &back, &back_count, &err));
    REQUIRE(back_count == count && (!count || memcmp((const void *)back, (const void *)samples,
                                                     count * sizeof *back) == 0));
    buffer_release(&packed);
}

bool fuzz_one(struct arena *arena, const struct buffer *input, struct error *err) {
    size_t count = input->size / sizeof(double);
    double *samples = arena_copy(arena, input->data, count, sizeof(double));
    require_round_trip(arena, samples, count);
    if (!samples_unpack(arena, input->data, input->size, &samples, &count, err))
        return false;
    require_round_trip(arena, samples, count);
    return true;
}
