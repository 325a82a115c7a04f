/* Every process measures one cell, so each does no more set-up than that cell needs. */
#include "matrix_cell.h"

#include "matrix_build.h"

#include <string.h>

struct bench {
    const struct matrix_cell *cell;
    const struct wick_codec *codec;
    wick_pool pool;
    struct inferred inferred; /* for a codec with a schema, on a user's file */
    size_t rounded_doubles;
    size_t count;
    wick_value *values;
    struct matrix_bytes *encodings;
    size_t buffer_size;
    struct matrix_call encoder, decoder;
    struct fixture_message problem;
};

bool matrix_offers(const struct wick_codec *codec, bool decodes, bool is_stream) {
    if (decodes)
        return is_stream ? codec->decode_stream != NULL : codec->decode != NULL;
    return is_stream ? codec->encode_stream != NULL : codec->encode != NULL;
}

const struct wick_codec *matrix_provider(const struct wick_codec *codec, bool decodes) {
    while (codec && !matrix_offers(codec, decodes, false) && !matrix_offers(codec, decodes, true))
        codec = codec->base;
    return codec;
}

/* `reason` may be empty. */
static bool give_up(struct bench *bench, const char *what, const char *reason) {
    snprintf(bench->problem.text, sizeof bench->problem.text, "%.60s%s%.440s", what,
             *reason ? ": " : "", reason);
    return false;
}

/* More than the value takes with every character escaped, and every name written twice. */
static size_t size_bound(wick_value value) {
    enum { PER_VALUE = 96, PER_CHARACTER = 6 };
    size_t size = PER_VALUE;
    if (wick_kind_of(value) == WICK_NULL)
        return size + value.shape->size;
    if (wick_kind_of(value) == WICK_STRING)
        size += PER_CHARACTER * strlen(wick_get_string(value));
    for (size_t i = 0; i < wick_count(value); i++) {
        size += size_bound(wick_item(value, i));
        if (value.shape->kind == WICK_RECORD)
            size += 2 * PER_CHARACTER * wick_name_length(value, i);
    }
    return size;
}

static bool load_codec(struct bench *bench) {
    const struct matrix_cell *cell = bench->cell;
    bench->codec = cell->codec ? cell->codec : matrix_load_module(cell->module, &bench->problem);
    if (bench->codec)
        bench->codec += cell->position;
    return bench->codec != NULL;
}

static bool make_values(struct bench *bench, size_t count) {
    bool infers = !bench->cell->fixture->generate && matrix_provider(bench->codec, false)->bind;
    bench->count = count;
    bench->values = wick_pool_alloc(&bench->pool, count, sizeof *bench->values);
    bench->encodings = wick_pool_alloc(&bench->pool, count, sizeof *bench->encodings);
    if (!bench->values || !bench->encodings)
        return give_up(bench, "out of memory", "");
    for (size_t i = 0; i < count; i++) {
        if (!fixture_instance(bench->cell->fixture, i, &bench->pool, &bench->values[i]))
            return give_up(bench, "out of memory", "");
        if (infers) {
            if (!fixture_infer(bench->values[i], &bench->pool, &bench->inferred, &bench->problem))
                return false;
            bench->values[i] = bench->inferred.value;
        }
        size_t size = size_bound(bench->values[i]);
        bench->buffer_size = size > bench->buffer_size ? size : bench->buffer_size;
    }
    return true;
}

/* The cell's own operation or, for the other direction, the plainest there is. */
static bool open_direction(struct bench *bench, bool decodes) {
    const struct matrix_operation *operation = bench->cell->operation;
    const struct wick_codec *codec = matrix_provider(bench->codec, decodes);
    bool is_stream = decodes == operation->decodes ? operation->is_stream
                                                   : !matrix_offers(codec, decodes, false);
    struct matrix_call *call = decodes ? &bench->decoder : &bench->encoder;
    const struct wick_shape *schema = bench->inferred.value.shape;
    if (schema && codec->bind && !(call->shared.schema = codec->bind(schema, &bench->pool)))
        return give_up(bench, "out of memory", "");
    return matrix_call_open(call, codec, is_stream, bench->buffer_size) ||
           give_up(bench, "the codec's set-up failed", call->refusal.text);
}

static bool copy_bytes(struct bench *bench, const char *data, size_t size,
                       struct matrix_bytes *copy) {
    *copy = (struct matrix_bytes){wick_pool_alloc(&bench->pool, size + WICK_PADDING_SIZE, 1), size};
    if (!copy->data)
        return give_up(bench, "out of memory", "");
    memcpy(copy->data, data, size);
    return true;
}

static bool encode_all(struct bench *bench) {
    struct matrix_call *call = &bench->encoder;
    call->keeps_output = true;
    for (size_t i = 0; i < bench->count; i++) {
        if (!matrix_encode(call, bench->values[i]))
            return give_up(bench, "encoding failed", call->refusal.text);
        const char *written = call->written ? call->written : "";
        if (!copy_bytes(bench, written, call->written_size, &bench->encodings[i]))
            return false;
    }
    call->keeps_output = false;
    return true;
}

static bool may_round(const struct bench *bench) {
    return bench->encoder.codec->rounds_doubles || bench->decoder.codec->rounds_doubles;
}

static bool check_round_trip(struct bench *bench, size_t index) {
    struct matrix_call *call = &bench->decoder;
    struct matrix_bytes input;
    if (!copy_bytes(bench, bench->encodings[index].data, bench->encodings[index].size, &input))
        return false;
    wick_value decoded = {bench->values[index].shape, NULL};
    bool is_decoded = matrix_decode(call, input, &decoded);
    if (!is_decoded && *call->refusal.text)
        return give_up(bench, "decoding failed", call->refusal.text);
    /* A decoder that saves the copying must say so. */
    if (!call->codec->borrows_input)
        memset(input.data, '?', input.size);

    /* After a failure too: the first wrong field is where the decoder stopped. */
    struct fixture_message difference = {""};
    size_t untimed = 0;
    size_t *rounded =
        index < bench->cell->fixture->instance_count ? &bench->rounded_doubles : &untimed;
    if (fixture_matches(bench->values[index], decoded, may_round(bench) ? rounded : NULL,
                        &difference) &&
        is_decoded)
        return true;
    return give_up(bench, is_decoded ? "round trip failed" : "decoding failed", difference.text);
}

static void add_text(wick_timer *timer, const char *text) {
    wick_input(timer, text, strlen(text) + 1);
}

/* Of names and values as text, so it is the same for every codec, word size and byte order. */
static void fingerprint(wick_timer *timer, wick_value value) {
    wick_text text;
    uint8_t kind = (uint8_t)wick_kind_of(value);
    wick_input(timer, &kind, 1);
    for (size_t i = 0; i < wick_count(value); i++) {
        add_text(timer, kind == WICK_RECORD ? wick_name(value, i) : ",");
        fingerprint(timer, wick_item(value, i));
    }
    add_text(timer, wick_get_text(value, &text));
}

struct census {
    size_t doubles, quoted;
};

static void take_census(const struct wick_codec *encoder, wick_value value, struct census *census) {
    enum wick_kind kind = wick_kind_of(value);
    census->doubles += kind == WICK_DOUBLE;
    if (encoder->quotes && (kind == WICK_INT64 || kind == WICK_UINT64))
        census->quoted += encoder->quotes(value);
    for (size_t i = 0; kind != WICK_NULL && i < wick_count(value); i++)
        take_census(encoder, wick_item(value, i), census);
}

/* Only rounding depends on the library's code, so it alone is reported at zero, for a gate. */
static void report_losses(wick_timer *timer, const struct bench *bench) {
    struct census census = {0};
    for (size_t i = 0; i < bench->cell->fixture->instance_count; i++)
        take_census(bench->encoder.codec, bench->values[i], &census);
    if (may_round(bench) && census.doubles)
        wick_set_metric(timer, "lost_double_digits", "count", (double)bench->rounded_doubles);
    if (census.quoted)
        wick_set_metric(timer, "lost_integer_types", "count", (double)census.quoted);
    if (bench->inferred.lost_nulls)
        wick_set_metric(timer, "lost_nulls", "count", (double)bench->inferred.lost_nulls);
}

static size_t mean_size(size_t total, const struct fixture *fixture) {
    size_t count = fixture->instance_count;
    return count ? (total + count / 2) / count : 0;
}

/* The compressed sizes are the same for all of a codec's operations, so only one has them. */
static bool report_sizes(wick_timer *timer, struct bench *bench) {
    const struct matrix_cell *cell = bench->cell;
    bool compresses = matrix_compresses && !cell->operation->is_stream &&
                      !(cell->operation->decodes && bench->codec->encode);
    struct compressed_sizes compressed = {0};
    size_t total = 0;
    for (size_t i = 0; i < cell->fixture->instance_count; i++) {
        struct matrix_bytes bytes = bench->encodings[i];
        total += bytes.size;
        if (compresses && !matrix_compress(bytes.data, bytes.size, &compressed, &bench->problem))
            return false;
    }
    wick_set_size(timer, mean_size(total, cell->fixture));
    if (compresses) {
        wick_set_metric(timer, "size_zlib", "bytes",
                        (double)mean_size(compressed.zlib, cell->fixture));
        wick_set_metric(timer, "size_zstd", "bytes",
                        (double)mean_size(compressed.zstd, cell->fixture));
    }
    return true;
}

static void report_origins(wick_timer *timer, const struct bench *bench) {
    const struct fixture *fixture = bench->cell->fixture;
    for (size_t i = 0; i < fixture->instance_count; i++)
        fingerprint(timer, fixture->generate ? bench->values[i]
                                             : (wick_value){fixture->shape, fixture->data});
    if (fixture->items)
        wick_set_items(timer, fixture->items);

    const struct wick_codec *codec = bench->codec;
    while (!codec->library && codec->base)
        codec = codec->base;
    if (codec->library)
        wick_set_library(timer, codec->library, codec->version ? codec->version() : "");
}

static bool verify(wick_timer *timer, struct bench *bench) {
    if (!make_values(bench, bench->cell->fixture->checked_count) || !open_direction(bench, false) ||
        !open_direction(bench, true) || !encode_all(bench))
        return false;
    for (size_t i = 0; i < bench->count; i++)
        if (!check_round_trip(bench, i))
            return false;
    report_origins(timer, bench);
    report_losses(timer, bench);
    return report_sizes(timer, bench);
}

/* Leaves the cell's own operation uncalled, so that its first call is cold. */
static bool prepare(struct bench *bench) {
    if (!make_values(bench, bench->cell->fixture->instance_count) || !open_direction(bench, false))
        return false;
    return !bench->cell->operation->decodes || (encode_all(bench) && open_direction(bench, true));
}

static bool time_encoding(wick_timer *timer, struct bench *bench) {
    size_t count = bench->cell->fixture->instance_count;
    for (size_t i = 0; wick_loop(timer); i = i + 1 < count ? i + 1 : 0)
        if (!matrix_encode(&bench->encoder, bench->values[i]))
            return give_up(bench, "encoding failed", bench->encoder.refusal.text);
    return true;
}

static bool time_decoding(wick_timer *timer, struct bench *bench) {
    size_t count = bench->cell->fixture->instance_count;
    wick_value decoded = {bench->values->shape, NULL};
    for (size_t i = 0; wick_loop(timer); i = i + 1 < count ? i + 1 : 0) {
        if (!matrix_decode(&bench->decoder, bench->encodings[i], &decoded))
            return give_up(bench, "decoding failed", bench->decoder.refusal.text);
        wick_keep(decoded.data);
    }
    return true;
}

static void release(struct bench *bench) {
    matrix_call_close(&bench->encoder);
    matrix_call_close(&bench->decoder);
    wick_pool_release(&bench->pool);
}

void matrix_measure(wick_timer *timer) {
    struct bench bench = {.cell = wick_context(timer)};
    bool ok =
        load_codec(&bench) && (wick_verifying(timer) ? verify(timer, &bench) : prepare(&bench));
    if (ok)
        ok = (bench.cell->operation->decodes ? time_decoding : time_encoding)(timer, &bench);
    if (bench.inferred.is_misfit)
        wick_skip(timer, bench.problem.text);
    else if (!ok)
        wick_fail(timer, "%s", bench.problem.text);
    release(&bench);
}

bool matrix_dump(const struct matrix_cell *cell, FILE *out, struct fixture_message *problem) {
    struct bench bench = {.cell = cell};
    bool ok = load_codec(&bench) && make_values(&bench, cell->fixture->instance_count) &&
              open_direction(&bench, false) && encode_all(&bench);
    for (size_t i = 0; ok && i < bench.count; i++) {
        fprintf(out, "%zu\n", bench.encodings[i].size);
        fwrite(bench.encodings[i].data, 1, bench.encodings[i].size, out);
    }
    if (ok && (fflush(out) != 0 || ferror(out)))
        ok = give_up(&bench, "cannot write the bytes", "");
    *problem = bench.problem;
    release(&bench);
    return ok;
}
