/* CBOR with no tree, through libcbor's streaming encoder and decoder. */
#include "libcbor_layout.h"

#include <string.h>

/* The longest that cbor_encode_* write. */
enum { HEAD_SIZE = 9 };

/* Both forms write into the call's buffer. A stream hands it on whenever a piece is full. */
struct writer {
    wick_call *call;
    unsigned char *at;
    bool is_stream;
};

static bool flush(struct writer *writer) {
    unsigned char *start = (unsigned char *)writer->call->buffer;
    size_t size = writer->at - start;
    writer->at = start;
    return (writer->is_stream ? wick_write : wick_output)(writer->call, start, size);
}

static size_t put_string(const char *text, size_t length, unsigned char *out) {
    size_t head = cbor_encode_string_start(length, out, HEAD_SIZE);
    memcpy(out + head, text, length);
    return head + length;
}

static size_t put_bytes(wick_value value, unsigned char *out) {
    size_t head = cbor_encode_bytestring_start(value.shape->size, out, HEAD_SIZE);
    memcpy(out + head, value.data, value.shape->size);
    return head + value.shape->size;
}

/* All of a scalar, or what precedes the items of a list or a record. */
static size_t put_head(wick_value value, unsigned char *out) {
    size_t tag_size;
    switch (wick_kind_of(value)) {
    case WICK_NULL:
        return cbor_encode_null(out, HEAD_SIZE);
    case WICK_BOOL:
        return cbor_encode_bool(wick_get_bool(value), out, HEAD_SIZE);
    case WICK_INT32:
    case WICK_INT64:
        return (wick_get_int(value) < 0 ? cbor_encode_negint : cbor_encode_uint)(
            magnitude_of(wick_get_int(value)), out, HEAD_SIZE);
    case WICK_UINT64:
        return cbor_encode_uint(wick_get_uint(value), out, HEAD_SIZE);
    case WICK_DOUBLE:
        return cbor_encode_double(wick_get_double(value), out, HEAD_SIZE);
    case WICK_STRING:
        return put_string(wick_get_string(value), strlen(wick_get_string(value)), out);
    case WICK_DATETIME:
        tag_size = cbor_encode_tag(TAG_EPOCH_SECONDS, out, HEAD_SIZE);
        return tag_size + cbor_encode_double(seconds_of(value), out + tag_size, HEAD_SIZE);
    case WICK_GUID:
        tag_size = cbor_encode_tag(TAG_UUID, out, HEAD_SIZE);
        return tag_size + put_bytes(value, out + tag_size);
    case WICK_BYTES:
        return put_bytes(value, out);
    case WICK_LIST:
        return cbor_encode_array_start(wick_count(value), out, HEAD_SIZE);
    default:
        return cbor_encode_map_start(wick_count(value), out, HEAD_SIZE);
    }
}

static bool write_value(struct writer *writer, wick_value value) {
    if (writer->is_stream && (char *)writer->at - writer->call->buffer >= WICK_PIECE_SIZE &&
        !flush(writer))
        return false;
    writer->at += put_head(value, writer->at);
    for (size_t i = 0, count = wick_count(value); i < count; i++) {
        if (value.shape->kind == WICK_RECORD)
            writer->at += put_string(wick_name(value, i), wick_name_length(value, i), writer->at);
        if (!write_value(writer, wick_item(value, i)))
            return false;
    }
    return true;
}

static bool encode(wick_call *call, wick_value value) {
    struct writer writer = {call, (unsigned char *)call->buffer, false};
    return write_value(&writer, value) && flush(&writer);
}

static bool encode_stream(wick_call *call, wick_value value) {
    struct writer writer = {call, (unsigned char *)call->buffer, true};
    return write_value(&writer, value) && flush(&writer);
}

/* libcbor calls back once for each token. The callbacks only note it, so the walk can pull. */
struct token {
    enum { OTHER, UNSIGNED, NEGATIVE, FLOAT, BOOLEAN, NIL, TEXT, BYTES, ARRAY, MAP, TAG } type;
    uint64_t number; /* also a length, a count or a truth */
    double real;
    cbor_data bytes;
};

/* Lengths became 64 bits wide in libcbor 0.9. */
#if CBOR_MAJOR_VERSION == 0 && CBOR_MINOR_VERSION < 9
typedef size_t cbor_length;
#else
typedef uint64_t cbor_length;
#endif

#define NOTE_NUMBER(name, number_type, token_type)                                       \
    static void name(void *token, number_type number) {                                  \
        *(struct token *)token = (struct token){.type = (token_type), .number = number}; \
    }
NOTE_NUMBER(on_uint8, uint8_t, UNSIGNED)
NOTE_NUMBER(on_uint16, uint16_t, UNSIGNED)
NOTE_NUMBER(on_uint32, uint32_t, UNSIGNED)
NOTE_NUMBER(on_uint64, uint64_t, UNSIGNED)
NOTE_NUMBER(on_negint8, uint8_t, NEGATIVE)
NOTE_NUMBER(on_negint16, uint16_t, NEGATIVE)
NOTE_NUMBER(on_negint32, uint32_t, NEGATIVE)
NOTE_NUMBER(on_negint64, uint64_t, NEGATIVE)
NOTE_NUMBER(on_boolean, bool, BOOLEAN)
NOTE_NUMBER(on_array, cbor_length, ARRAY)
NOTE_NUMBER(on_map, cbor_length, MAP)
NOTE_NUMBER(on_tag, uint64_t, TAG)

static void on_text(void *token, cbor_data bytes, cbor_length length) {
    *(struct token *)token = (struct token){.type = TEXT, .number = length, .bytes = bytes};
}

static void on_bytes(void *token, cbor_data bytes, cbor_length length) {
    *(struct token *)token = (struct token){.type = BYTES, .number = length, .bytes = bytes};
}

static void on_double(void *token, double real) {
    *(struct token *)token = (struct token){.type = FLOAT, .real = real};
}

static void on_null(void *token) {
    ((struct token *)token)->type = NIL;
}

static void *open_callbacks(void) {
    static struct cbor_callbacks callbacks;
    callbacks = cbor_empty_callbacks;
    callbacks.uint8 = on_uint8;
    callbacks.uint16 = on_uint16;
    callbacks.uint32 = on_uint32;
    callbacks.uint64 = on_uint64;
    callbacks.negint8 = on_negint8;
    callbacks.negint16 = on_negint16;
    callbacks.negint32 = on_negint32;
    callbacks.negint64 = on_negint64;
    callbacks.boolean = on_boolean;
    callbacks.array_start = on_array;
    callbacks.map_start = on_map;
    callbacks.tag = on_tag;
    callbacks.string = on_text;
    callbacks.byte_string = on_bytes;
    callbacks.float8 = on_double;
    callbacks.null = on_null;
    return &callbacks;
}

struct reader {
    wick_call *call;
    const char *at;
    size_t left;
    bool is_stream;
};

/* Moves the unfinished token to the start of the buffer, and puts the next piece after it. */
static bool refill(struct reader *reader) {
    wick_call *call = reader->call;
    reader->at = memmove(call->buffer, reader->at, reader->left);
    size_t added = wick_read(call, call->buffer + reader->left, call->buffer_size - reader->left);
    reader->left += added;
    return added > 0;
}

/* The token's bytes last until the next one is read. */
static struct token next_token(struct reader *reader) {
    struct token token = {.type = OTHER};
    struct cbor_decoder_result result;
    do {
        result =
            cbor_stream_decode((cbor_data)reader->at, reader->left, reader->call->state, &token);
    } while (result.status == CBOR_DECODER_NEDATA && reader->is_stream && refill(reader));
    reader->at += result.read;
    reader->left -= result.read;
    return token;
}

static bool read_value(struct reader *reader, wick_value value);

static bool read_list(struct reader *reader, wick_value list, size_t count) {
    bool ok = wick_set_count(list, count, reader->call->pool);
    for (size_t i = 0; ok && i < count; i++)
        ok = read_value(reader, wick_item(list, i));
    return ok;
}

static bool read_record(struct reader *reader, wick_value record, size_t count) {
    for (size_t i = 0; i < count; i++) {
        struct token key = next_token(reader);
        if (key.type != TEXT ||
            !read_value(reader, wick_member(record, (const char *)key.bytes, key.number, i)))
            return false;
    }
    return true;
}

static bool read_value(struct reader *reader, wick_value value) {
    struct token token = next_token(reader);
    switch (token.type) {
    case UNSIGNED:
    case NEGATIVE:
        return set_integer(value, token.type == NEGATIVE, token.number);
    case FLOAT:
        return set_float(value, token.real);
    case BOOLEAN:
        return wick_set_bool(value, token.number);
    case NIL:
        return wick_set_null(value);
    case TEXT:
        return wick_set_text(value, (const char *)token.bytes, token.number, reader->call->pool);
    case BYTES:
        return wick_set_bytes(value, token.bytes, token.number);
    case ARRAY:
        return read_list(reader, value, token.number);
    case MAP:
        return read_record(reader, value, token.number);
    case TAG:
        return read_value(reader, value);
    default:
        return false;
    }
}

static bool decode(wick_call *call, wick_value value, const char *bytes, size_t size) {
    return read_value(&(struct reader){call, bytes, size, false}, value);
}

static bool decode_stream(wick_call *call, wick_value value) {
    return read_value(&(struct reader){call, call->buffer, 0, true}, value);
}

const struct wick_codec libcbor_direct_codecs[] = {
    {.name = "libcbor-direct",
     .base = libcbor_codecs,
     .open = open_callbacks,
     .encode = encode,
     .decode = decode,
     .encode_stream = encode_stream,
     .decode_stream = decode_stream},
    {0},
};
