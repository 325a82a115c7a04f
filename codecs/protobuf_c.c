/* Protocol Buffers through protobuf-c's generated code. Copying between the native structs and
 * the generated ones is part of the time. Messages borrow the structs' strings, as is usual. */
#include "fixtures.pb-c.h"
#include "generated_code.h"
#include "protobuf_c_inferred.h"

#include <stdlib.h>
#include <string.h>

static bool copy_bytes(uint8_t *to, size_t size, ProtobufCBinaryData bytes) {
    return bytes.len == size && memcpy(to, bytes.data, size);
}

static bool person_to_message(const void *data, void *out, wick_pool *pool) {
    const struct wick_person *person = data;
    Pb__Person *message = out;
    size_t count = person->documents.count;
    message->id = person->id;
    message->name = (char *)person->name;
    message->born = person->born;
    message->n_documents = count;
    message->documents = wick_pool_alloc(pool, count, sizeof *message->documents);
    Pb__Document *item = wick_pool_alloc(pool, count, sizeof *item);
    if (!message->documents || !item)
        return false;
    const struct wick_document *document = person->documents.items;
    for (size_t i = 0; i < count; i++, item++, document++) {
        pb__document__init(item);
        item->id = document->id;
        item->title = (char *)document->title;
        item->content = (char *)document->content;
        item->created = document->created;
        item->expires = document->expires;
        message->documents[i] = item;
    }
    return true;
}

static bool person_from_message(void *data, const void *in, wick_pool *pool) {
    struct wick_person *person = data;
    const Pb__Person *message = in;
    person->id = message->id;
    person->born = message->born;
    bool ok =
        copy_string(&person->name, message->name, pool) &&
        make_list(&person->documents, message->n_documents, sizeof(struct wick_document), pool);
    struct wick_document *document = person->documents.items;
    for (size_t i = 0; ok && i < message->n_documents; i++, document++) {
        const Pb__Document *item = message->documents[i];
        document->id = item->id;
        document->created = item->created;
        document->expires = item->expires;
        ok = copy_string(&document->title, item->title, pool) &&
             copy_string(&document->content, item->content, pool);
    }
    return ok;
}

static bool beer_to_message(const void *data, void *out, wick_pool *pool) {
    (void)pool;
    const struct wick_beer *beer = data;
    Pb__Beer *message = out;
    message->brand = (char *)beer->brand;
    message->brewery = (char *)beer->brewery;
    message->alcohol = beer->alcohol;
    message->n_sorts = beer->sorts.count;
    message->sorts = beer->sorts.items;
    return true;
}

static bool beer_from_message(void *data, const void *in, wick_pool *pool) {
    struct wick_beer *beer = data;
    const Pb__Beer *message = in;
    beer->alcohol = message->alcohol;
    bool ok = copy_string(&beer->brand, message->brand, pool) &&
              copy_string(&beer->brewery, message->brewery, pool) &&
              make_list(&beer->sorts, message->n_sorts, sizeof(const char *), pool);
    for (size_t i = 0; ok && i < message->n_sorts; i++)
        ok = copy_string((const char **)beer->sorts.items + i, message->sorts[i], pool);
    return ok;
}

static bool beers_to_message(const void *data, void *out, wick_pool *pool) {
    const struct wick_list *beers = data;
    Pb__Beers *message = out;
    message->n_beers = beers->count;
    message->beers = wick_pool_alloc(pool, beers->count, sizeof *message->beers);
    Pb__Beer *items = wick_pool_alloc(pool, beers->count, sizeof *items);
    bool ok = message->beers && items;
    for (size_t i = 0; ok && i < beers->count; i++) {
        pb__beer__init(message->beers[i] = &items[i]);
        ok = beer_to_message((const struct wick_beer *)beers->items + i, &items[i], pool);
    }
    return ok;
}

static bool beers_from_message(void *data, const void *in, wick_pool *pool) {
    struct wick_list *beers = data;
    const Pb__Beers *message = in;
    bool ok = make_list(beers, message->n_beers, sizeof(struct wick_beer), pool);
    for (size_t i = 0; ok && i < message->n_beers; i++)
        ok = beer_from_message((struct wick_beer *)beers->items + i, message->beers[i], pool);
    return ok;
}

static Pb__Player *player_message(struct wick_player player, wick_pool *pool) {
    Pb__Player *message = wick_pool_alloc(pool, 1, sizeof *message);
    if (message) {
        pb__player__init(message);
        message->name = (char *)player.name;
    }
    return message;
}

static bool game_to_message(const void *data, void *out, wick_pool *pool) {
    const struct wick_game *game = data;
    Pb__Game *message = out;
#define PUT(field) (message->field = game->field)
#define PUT_NULLABLE(field) \
    (message->has_##field = !game->field.is_null, message->field = game->field.value)
    PLAIN_GAME_FIELDS(PUT);
    NULLABLE_GAME_FIELDS(PUT_NULLABLE);
    message->session = (ProtobufCBinaryData){sizeof game->session, (uint8_t *)game->session};
    message->host_address =
        (ProtobufCBinaryData){sizeof game->host_address, (uint8_t *)game->host_address};
    message->arena = (char *)game->arena;
    message->home = player_message(game->home, pool);
    message->away = player_message(game->away, pool);
    return message->home && message->away;
}

static bool game_from_message(void *data, const void *in, wick_pool *pool) {
    struct wick_game *game = data;
    const Pb__Game *message = in;
#define GET(field) (game->field = message->field)
#define GET_NULLABLE(field) \
    (game->field.is_null = !message->has_##field, game->field.value = message->field)
    PLAIN_GAME_FIELDS(GET);
    NULLABLE_GAME_FIELDS(GET_NULLABLE);
    return copy_bytes(game->session, sizeof game->session, message->session) &&
           copy_bytes(game->host_address, sizeof game->host_address, message->host_address) &&
           copy_string(&game->arena, message->arena, pool) &&
           copy_string(&game->home.name, message->home->name, pool) &&
           copy_string(&game->away.name, message->away->name, pool);
}

static bool simple_to_message(const void *data, void *out, wick_pool *pool) {
    (void)pool;
    const struct wick_simple *simple = data;
    Pb__Simple *message = out;
    message->id = simple->id;
    message->name = (char *)simple->name;
    return true;
}

static bool simple_from_message(void *data, const void *in, wick_pool *pool) {
    struct wick_simple *simple = data;
    const Pb__Simple *message = in;
    simple->id = message->id;
    return copy_string(&simple->name, message->name, pool);
}

static const struct binding bindings[] = {
    {&wick_simple_shape, &pb__simple__descriptor, simple_to_message, simple_from_message},
    {&wick_beer_shape, &pb__beer__descriptor, beer_to_message, beer_from_message},
    {&wick_game_shape, &pb__game__descriptor, game_to_message, game_from_message},
    {&wick_beers_shape, &pb__beers__descriptor, beers_to_message, beers_from_message},
    {&wick_person_shape, &pb__person__descriptor, person_to_message, person_from_message},
};

static const struct binding *find_binding(wick_call *call, wick_value value) {
    if (call->schema)
        return call->schema;
    for (size_t i = 0; i < sizeof bindings / sizeof bindings[0]; i++)
        if (bindings[i].shape == value.shape)
            return &bindings[i];
    wick_refuse(call, "fixtures.proto has no message for this fixture");
    return NULL;
}

/* In the call's pool; NULL on failure. */
static ProtobufCMessage *make_message(wick_call *call, wick_value value) {
    const struct binding *binding = find_binding(call, value);
    void *message =
        binding ? wick_pool_alloc(call->pool, 1, binding->descriptor->sizeof_message) : NULL;
    if (!message)
        return NULL;
    init_message(binding->descriptor, message);
    return binding->to_message(value.data, message, call->pool) ? message : NULL;
}

static bool encode(wick_call *call, wick_value value) {
    const ProtobufCMessage *message = make_message(call, value);
    uint8_t *bytes = message ? malloc(protobuf_c_message_get_packed_size(message)) : NULL;
    bool ok = bytes && wick_output(call, bytes, protobuf_c_message_pack(message, bytes));
    free(bytes);
    return ok;
}

static bool encode_preallocated(wick_call *call, wick_value value) {
    const ProtobufCMessage *message = make_message(call, value);
    uint8_t *bytes = (uint8_t *)call->buffer;
    return message && wick_output(call, bytes, protobuf_c_message_pack(message, bytes));
}

struct stream {
    ProtobufCBuffer buffer;
    wick_call *call;
    bool failed;
};

static void write_piece(ProtobufCBuffer *buffer, size_t size, const uint8_t *bytes) {
    struct stream *stream = (struct stream *)buffer;
    stream->failed |= !wick_write(stream->call, bytes, size);
}

static bool encode_stream(wick_call *call, wick_value value) {
    const ProtobufCMessage *message = make_message(call, value);
    if (!message)
        return false;
    struct stream stream = {.buffer.append = write_piece, .call = call};
    protobuf_c_message_pack_to_buffer(message, &stream.buffer);
    return !stream.failed;
}

/* With an allocator, the message is left for its owner to free. */
static bool decode_with(ProtobufCAllocator *allocator, wick_call *call, wick_value value,
                        const char *bytes, size_t size) {
    const struct binding *binding = find_binding(call, value);
    if (!binding)
        return false;
    ProtobufCMessage *message =
        protobuf_c_message_unpack(binding->descriptor, allocator, size, (const uint8_t *)bytes);
    if (!message)
        return wick_refuse(call, "protobuf-c cannot unpack it");
    bool ok = binding->from_message(value.data, message, call->pool);
    if (!allocator)
        protobuf_c_message_free_unpacked(message, NULL);
    return ok;
}

static bool decode(wick_call *call, wick_value value, const char *bytes, size_t size) {
    return decode_with(NULL, call, value, bytes, size);
}

static void *allocate_in_pool(void *pool, size_t size) {
    return wick_pool_alloc(pool, 1, size);
}

static void leave_in_pool(void *pool, void *memory) {
    (void)pool;
    (void)memory;
}

static bool decode_preallocated(wick_call *call, wick_value value, const char *bytes, size_t size) {
    ProtobufCAllocator allocator = {allocate_in_pool, leave_in_pool, call->pool};
    return decode_with(&allocator, call, value, bytes, size);
}

const struct wick_codec protobuf_c_codecs[] = {
    {.name = "protobuf-c",
     .library = "protobuf-c",
     .version = protobuf_c_version,
     .encode = encode,
     .decode = decode,
     .encode_stream = encode_stream,
     .needs_schema = true,
     .bind = bind_inferred},
    {.name = "protobuf-c-prealloc",
     .base = protobuf_c_codecs,
     .encode = encode_preallocated,
     .decode = decode_preallocated,
     .needs_schema = true,
     .bind = bind_inferred},
    {0},
};
