/* Protocol Buffers through nanopb, which is made to be small. Messages borrow the structs' strings,
 * and decoding allocates them, since the data has no upper bounds: see fixtures.options. */
#define PB_ENABLE_MALLOC 1

#include "fixtures.nanopb.h"
#include "generated_code.h"

#include <pb_decode.h>
#include <pb_encode.h>

union message {
    pb_Simple simple;
    pb_Beer beer;
    pb_Game game;
    pb_Beers beers;
    pb_Person person;
};

static pb_Beer beer_message(const struct wick_beer *beer) {
    return (pb_Beer){.brand = (char *)beer->brand,
                     .brewery = (char *)beer->brewery,
                     .alcohol = beer->alcohol,
                     .sorts_count = beer->sorts.count,
                     .sorts = beer->sorts.items};
}

static bool put_beers(pb_Beers *message, const struct wick_list *beers, wick_pool *pool) {
    *message = (pb_Beers){.beers_count = beers->count,
                          .beers = wick_pool_alloc(pool, beers->count, sizeof(pb_Beer))};
    for (size_t i = 0; message->beers && i < beers->count; i++)
        message->beers[i] = beer_message((const struct wick_beer *)beers->items + i);
    return message->beers != NULL;
}

static bool put_person(pb_Person *message, const struct wick_person *person, wick_pool *pool) {
    size_t count = person->documents.count;
    *message = (pb_Person){.id = person->id,
                           .name = (char *)person->name,
                           .born = person->born,
                           .documents_count = count,
                           .documents = wick_pool_alloc(pool, count, sizeof(pb_Document))};
    const struct wick_document *document = person->documents.items;
    for (size_t i = 0; message->documents && i < count; i++, document++)
        message->documents[i] = (pb_Document){.id = document->id,
                                              .title = (char *)document->title,
                                              .content = (char *)document->content,
                                              .created = document->created,
                                              .expires = document->expires};
    return message->documents != NULL;
}

static void put_game(pb_Game *message, const struct wick_game *game) {
#define PUT(field) (message->field = game->field)
#define PUT_NULLABLE(field) \
    (message->has_##field = !game->field.is_null, message->field = game->field.value)
    PLAIN_GAME_FIELDS(PUT);
    NULLABLE_GAME_FIELDS(PUT_NULLABLE);
    memcpy(message->session, game->session, sizeof game->session);
    memcpy(message->host_address, game->host_address, sizeof game->host_address);
    message->arena = (char *)game->arena;
    message->home.name = (char *)game->home.name;
    message->away.name = (char *)game->away.name;
}

static bool put(union message *message, wick_value value, wick_pool *pool) {
    const struct wick_simple *simple = value.data;
    if (value.shape == &wick_person_shape)
        return put_person(&message->person, value.data, pool);
    if (value.shape == &wick_beers_shape)
        return put_beers(&message->beers, value.data, pool);
    if (value.shape == &wick_game_shape)
        put_game(&message->game, value.data);
    else if (value.shape == &wick_beer_shape)
        message->beer = beer_message(value.data);
    else
        message->simple = (pb_Simple){.id = simple->id, .name = (char *)simple->name};
    return true;
}

static bool get_beer(struct wick_beer *beer, const pb_Beer *message, wick_pool *pool) {
    beer->alcohol = message->alcohol;
    bool ok = copy_string(&beer->brand, message->brand, pool) &&
              copy_string(&beer->brewery, message->brewery, pool) &&
              make_list(&beer->sorts, message->sorts_count, sizeof(const char *), pool);
    for (size_t i = 0; ok && i < message->sorts_count; i++)
        ok = copy_string((const char **)beer->sorts.items + i, message->sorts[i], pool);
    return ok;
}

static bool get_beers(struct wick_list *beers, const pb_Beers *message, wick_pool *pool) {
    bool ok = make_list(beers, message->beers_count, sizeof(struct wick_beer), pool);
    for (size_t i = 0; ok && i < message->beers_count; i++)
        ok = get_beer((struct wick_beer *)beers->items + i, &message->beers[i], pool);
    return ok;
}

static bool get_person(struct wick_person *person, const pb_Person *message, wick_pool *pool) {
    *person = (struct wick_person){.id = message->id, .born = message->born};
    bool ok =
        copy_string(&person->name, message->name, pool) &&
        make_list(&person->documents, message->documents_count, sizeof(struct wick_document), pool);
    struct wick_document *document = person->documents.items;
    const pb_Document *item = message->documents;
    for (size_t i = 0; ok && i < message->documents_count; i++, document++, item++) {
        *document = (struct wick_document){item->id, NULL, NULL, item->created, item->expires};
        ok = copy_string(&document->title, item->title, pool) &&
             copy_string(&document->content, item->content, pool);
    }
    return ok;
}

static bool get_game(struct wick_game *game, const pb_Game *message, wick_pool *pool) {
#define GET(field) (game->field = message->field)
#define GET_NULLABLE(field) \
    (game->field.is_null = !message->has_##field, game->field.value = message->field)
    PLAIN_GAME_FIELDS(GET);
    NULLABLE_GAME_FIELDS(GET_NULLABLE);
    memcpy(game->session, message->session, sizeof game->session);
    memcpy(game->host_address, message->host_address, sizeof game->host_address);
    return copy_string(&game->arena, message->arena, pool) &&
           copy_string(&game->home.name, message->home.name, pool) &&
           copy_string(&game->away.name, message->away.name, pool);
}

static bool get(wick_value value, const union message *message, wick_pool *pool) {
    if (value.shape == &wick_person_shape)
        return get_person(value.data, &message->person, pool);
    if (value.shape == &wick_beers_shape)
        return get_beers(value.data, &message->beers, pool);
    if (value.shape == &wick_game_shape)
        return get_game(value.data, &message->game, pool);
    if (value.shape == &wick_beer_shape)
        return get_beer(value.data, &message->beer, pool);
    struct wick_simple *simple = value.data;
    simple->id = message->simple.id;
    return copy_string(&simple->name, message->simple.name, pool);
}

static const pb_msgdesc_t *fields_of(wick_value value) {
    return value.shape == &wick_person_shape  ? pb_Person_fields
           : value.shape == &wick_beers_shape ? pb_Beers_fields
           : value.shape == &wick_game_shape  ? pb_Game_fields
           : value.shape == &wick_beer_shape  ? pb_Beer_fields
                                              : pb_Simple_fields;
}

static bool encode(wick_call *call, wick_value value) {
    union message message;
    if (!put(&message, value, call->pool))
        return wick_refuse(call, "out of memory");
    pb_ostream_t stream = pb_ostream_from_buffer((pb_byte_t *)call->buffer, call->buffer_size);
    return pb_encode(&stream, fields_of(value), &message)
               ? wick_output(call, call->buffer, stream.bytes_written)
               : wick_refuse(call, "nanopb: %s", PB_GET_ERROR(&stream));
}

static bool decode(wick_call *call, wick_value value, const char *bytes, size_t size) {
    union message message;
    pb_istream_t stream = pb_istream_from_buffer((const pb_byte_t *)bytes, size);
    if (!pb_decode(&stream, fields_of(value), &message))
        return wick_refuse(call, "nanopb: %s", PB_GET_ERROR(&stream));
    bool ok = get(value, &message, call->pool);
    pb_release(fields_of(value), &message);
    return ok;
}

static const char *version(void) {
    return &NANOPB_VERSION[sizeof "nanopb"];
}

const struct wick_codec nanopb_codecs[] = {
    {.name = "nanopb",
     .library = "nanopb",
     .version = version,
     .encode = encode,
     .decode = decode,
     .needs_schema = true},
    {0},
};
