/* The codec `faulty`: raw, but for the mistake that $FAULT names. It also logs its calls. */
#include <wick_codec.h>
#include <wick_fixtures.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const struct wick_codec raw_codecs[];

static const char *fault;
static int encode_calls, decode_calls;

static bool has_fault(const char *name) {
    return fault && strcmp(fault, name) == 0;
}

/* A fault that is a field's name leaves that field as if it had never been decoded. */
static void drop_fields(wick_value value) {
    for (size_t i = 0; i < wick_count(value); i++) {
        wick_value item = wick_item(value, i);
        if (value.shape->kind == WICK_RECORD && has_fault(wick_name(value, i)))
            memset(item.data, 0, item.shape->size);
        drop_fields(item);
    }
}

static bool encode(wick_call *call, wick_value value) {
    encode_calls++;
    if (has_fault("refusal"))
        return wick_refuse(call, "no room for %d", 7);
    return has_fault("silence") || raw_codecs->encode(call, value);
}

static bool decode(wick_call *call, wick_value value, const char *bytes, size_t size) {
    decode_calls++;
    if (!raw_codecs->decode(call, value, bytes, has_fault("cut-short") ? size - 1 : size))
        return false;
    drop_fields(value);
    if (has_fault("borrowing") && value.shape == &wick_simple_shape)
        ((struct wick_simple *)value.data)->name = bytes + sizeof(int32_t) + sizeof(uint32_t);
    if (has_fault("single-precision") && value.shape == &wick_beer_shape)
        ((struct wick_beer *)value.data)->alcohol =
            (float)((struct wick_beer *)value.data)->alcohol;
    if (has_fault("last-item") && value.shape == &wick_beers_shape)
        ((struct wick_list *)value.data)->count--;
    return true;
}

int main(int argc, char **argv) {
    fault = getenv("FAULT");
    struct wick_codec faulty = {
        .name = has_fault("slash") ? "a/b" : "faulty",
        .encode = encode,
        .decode = has_fault("one-way") ? NULL : decode,
        .rounds_doubles = true,
    };
    int status = wick_codecs_main(argc, argv, &faulty, 1);
    if (has_fault("log"))
        fprintf(stderr, "%d encodes, %d decodes\n", encode_calls, decode_calls);
    return status;
}
