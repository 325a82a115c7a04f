/* MessagePack through msgpack-c: records as maps, datetimes as the timestamp extension. */
#include "wick_codec.h"

#include <endian.h>
#include <msgpack.h>
#include <stdlib.h>
#include <string.h>

/* The packing functions return 0 for success, as the library's do. */

static int pack_string(msgpack_packer *packer, const char *text, size_t length) {
    return msgpack_pack_str(packer, length) || msgpack_pack_str_body(packer, text, length);
}

/* A timestamp is 4 bytes of seconds, or 8 with the nanoseconds above bit 34. It is packed here
 * because releases before 3.0 have no function for it. */
enum { TIMESTAMP = -1, SECONDS_BITS = 34, NS_PER_MS = 1000000 };

static int pack_datetime(msgpack_packer *packer, int64_t ms) {
    uint64_t bits = (uint64_t)(ms % 1000 * NS_PER_MS) << SECONDS_BITS | (uint64_t)(ms / 1000);
    uint64_t bytes = htobe64(bits);
    size_t size = bits >> 32 ? 8 : 4;
    return msgpack_pack_ext(packer, size, TIMESTAMP) ||
           msgpack_pack_ext_body(packer, (const char *)(&bytes + 1) - size, size);
}

static bool fill_datetime(wick_value value, const msgpack_object_ext *extension) {
    uint64_t bytes = 0;
    if (extension->type != TIMESTAMP || (extension->size != 4 && extension->size != 8))
        return false;
    memcpy((char *)(&bytes + 1) - extension->size, extension->ptr, extension->size);
    uint64_t bits = be64toh(bytes), seconds = bits & ((1ULL << SECONDS_BITS) - 1);
    return wick_set_uint(value, seconds * 1000 + (bits >> SECONDS_BITS) / NS_PER_MS);
}

static int pack(msgpack_packer *packer, wick_value value);

static int pack_items(msgpack_packer *packer, wick_value value) {
    bool is_record = value.shape->kind == WICK_RECORD;
    for (size_t i = 0, count = wick_count(value); i < count; i++)
        if ((is_record && pack_string(packer, wick_name(value, i), wick_name_length(value, i))) ||
            pack(packer, wick_item(value, i)))
            return -1;
    return 0;
}

static int pack(msgpack_packer *packer, wick_value value) {
    switch (wick_kind_of(value)) {
    case WICK_NULL:
        return msgpack_pack_nil(packer);
    case WICK_BOOL:
        return wick_get_bool(value) ? msgpack_pack_true(packer) : msgpack_pack_false(packer);
    case WICK_INT32:
    case WICK_INT64:
        return msgpack_pack_int64(packer, wick_get_int(value));
    case WICK_UINT64:
        return msgpack_pack_uint64(packer, wick_get_uint(value));
    case WICK_DOUBLE:
        return msgpack_pack_double(packer, wick_get_double(value));
    case WICK_STRING:
        return pack_string(packer, wick_get_string(value), strlen(wick_get_string(value)));
    case WICK_DATETIME:
        return pack_datetime(packer, wick_get_int(value));
    case WICK_LIST:
        return msgpack_pack_array(packer, wick_count(value)) || pack_items(packer, value);
    case WICK_RECORD:
        return msgpack_pack_map(packer, wick_count(value)) || pack_items(packer, value);
    default:
        return msgpack_pack_bin(packer, value.shape->size) ||
               msgpack_pack_bin_body(packer, value.data, value.shape->size);
    }
}

static bool encode_into(wick_call *call, wick_value value, msgpack_sbuffer *buffer) {
    msgpack_packer packer;
    msgpack_packer_init(&packer, buffer, msgpack_sbuffer_write);
    return pack(&packer, value) == 0 && wick_output(call, buffer->data, buffer->size);
}

static bool encode(wick_call *call, wick_value value) {
    msgpack_sbuffer buffer;
    msgpack_sbuffer_init(&buffer);
    bool ok = encode_into(call, value, &buffer);
    msgpack_sbuffer_destroy(&buffer);
    return ok;
}

static int write_piece(void *call, const char *bytes, size_t size) {
    return wick_write(call, bytes, size) ? 0 : -1;
}

static bool encode_stream(wick_call *call, wick_value value) {
    msgpack_packer packer;
    msgpack_packer_init(&packer, call, write_piece);
    return pack(&packer, value) == 0;
}

static bool fill(wick_value value, const msgpack_object *object, wick_pool *pool);

static bool fill_list(wick_value list, const msgpack_object_array *array, wick_pool *pool) {
    bool ok = wick_set_count(list, array->size, pool);
    for (size_t i = 0; ok && i < array->size; i++)
        ok = fill(wick_item(list, i), &array->ptr[i], pool);
    return ok;
}

static bool fill_record(wick_value record, const msgpack_object_map *map, wick_pool *pool) {
    for (size_t i = 0; i < map->size; i++) {
        const msgpack_object *key = &map->ptr[i].key;
        if (key->type != MSGPACK_OBJECT_STR ||
            !fill(wick_member(record, key->via.str.ptr, key->via.str.size, i), &map->ptr[i].val,
                  pool))
            return false;
    }
    return true;
}

static bool fill(wick_value value, const msgpack_object *object, wick_pool *pool) {
    switch (object->type) {
    case MSGPACK_OBJECT_NIL:
        return wick_set_null(value);
    case MSGPACK_OBJECT_BOOLEAN:
        return wick_set_bool(value, object->via.boolean);
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        return wick_set_uint(value, object->via.u64);
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        return wick_set_int(value, object->via.i64);
    case MSGPACK_OBJECT_STR:
        return wick_set_text(value, object->via.str.ptr, object->via.str.size, pool);
    case MSGPACK_OBJECT_BIN:
        return wick_set_bytes(value, object->via.bin.ptr, object->via.bin.size);
    case MSGPACK_OBJECT_EXT:
        return fill_datetime(value, &object->via.ext);
    case MSGPACK_OBJECT_ARRAY:
        return fill_list(value, &object->via.array, pool);
    case MSGPACK_OBJECT_MAP:
        return fill_record(value, &object->via.map, pool);
    default:
        return wick_set_double(value, object->via.f64);
    }
}

static bool check(wick_call *call, msgpack_unpack_return status) {
    if (status == MSGPACK_UNPACK_NOMEM_ERROR)
        return wick_refuse(call, "out of memory, or nested deeper than msgpack-c's limit of 32");
    return status == MSGPACK_UNPACK_SUCCESS || wick_refuse(call, "msgpack-c error %d", status);
}

static bool decode(wick_call *call, wick_value value, const char *bytes, size_t size) {
    msgpack_unpacked result;
    msgpack_unpacked_init(&result);
    bool ok = check(call, msgpack_unpack_next(&result, bytes, size, NULL)) &&
              fill(value, &result.data, call->pool);
    msgpack_unpacked_destroy(&result);
    return ok;
}

static msgpack_unpack_return unpack_pieces(wick_call *call, msgpack_unpacker *unpacker,
                                           msgpack_unpacked *result) {
    for (;;) {
        if (!msgpack_unpacker_reserve_buffer(unpacker, WICK_PIECE_SIZE))
            return MSGPACK_UNPACK_NOMEM_ERROR;
        size_t size = wick_read(call, msgpack_unpacker_buffer(unpacker), WICK_PIECE_SIZE);
        msgpack_unpacker_buffer_consumed(unpacker, size);
        msgpack_unpack_return status = msgpack_unpacker_next(unpacker, result);
        if (status != MSGPACK_UNPACK_CONTINUE || size == 0)
            return status;
    }
}

static bool decode_stream(wick_call *call, wick_value value) {
    msgpack_unpacker unpacker;
    if (!msgpack_unpacker_init(&unpacker, MSGPACK_UNPACKER_INIT_BUFFER_SIZE))
        return false;
    msgpack_unpacked result;
    msgpack_unpacked_init(&result);
    bool ok = check(call, unpack_pieces(call, &unpacker, &result)) &&
              fill(value, &result.data, call->pool);
    msgpack_unpacked_destroy(&result);
    msgpack_unpacker_destroy(&unpacker);
    return ok;
}

/* What `msgpack-c-reuse` keeps between calls. */
struct kept {
    msgpack_sbuffer buffer;
    msgpack_zone zone;
};

static void *open_kept(void) {
    struct kept *kept = malloc(sizeof *kept);
    if (!kept || !msgpack_zone_init(&kept->zone, MSGPACK_ZONE_CHUNK_SIZE)) {
        free(kept);
        return NULL;
    }
    msgpack_sbuffer_init(&kept->buffer);
    return kept;
}

static void close_kept(void *state) {
    struct kept *kept = state;
    msgpack_sbuffer_destroy(&kept->buffer);
    msgpack_zone_destroy(&kept->zone);
    free(kept);
}

static bool encode_reusing(wick_call *call, wick_value value) {
    struct kept *kept = call->state;
    msgpack_sbuffer_clear(&kept->buffer);
    return encode_into(call, value, &kept->buffer);
}

/* Clearing a zone frees all but its first chunk, so that must hold the whole tree. Each object
 * takes a byte or more of the input; pages that the tree does not reach are never touched. */
static bool fit_zone(msgpack_zone *zone, size_t input_size) {
    size_t needed = input_size * sizeof(msgpack_object);
    msgpack_zone larger;
    if (needed <= zone->chunk_size)
        return true;
    if (!msgpack_zone_init(&larger, needed))
        return false;
    msgpack_zone_destroy(zone);
    *zone = larger;
    return true;
}

static bool decode_reusing(wick_call *call, wick_value value, const char *bytes, size_t size) {
    struct kept *kept = call->state;
    if (!fit_zone(&kept->zone, size))
        return wick_refuse(call, "out of memory");
    msgpack_object object;
    bool ok = check(call, msgpack_unpack(bytes, size, NULL, &kept->zone, &object)) &&
              fill(value, &object, call->pool);
    msgpack_zone_clear(&kept->zone);
    return ok;
}

const struct wick_codec msgpack_c_codecs[] = {
    {.name = "msgpack-c",
     .library = "msgpack-c",
     .version = msgpack_version,
     .encode = encode,
     .decode = decode,
     .encode_stream = encode_stream,
     .decode_stream = decode_stream},
    {.name = "msgpack-c-reuse",
     .base = msgpack_c_codecs,
     .open = open_kept,
     .close = close_kept,
     .encode = encode_reusing,
     .decode = decode_reusing},
    {0},
};
