/* FlatBuffers through flatc's generated code. There is nothing to parse, so decoding is reading
 * every field into the native structs, whose strings then point into the buffer. */
#include "cxx_codec.h"
#include "fixtures_generated.h"
#include "flatbuffers_inferred.h"

#include <cstring>

namespace {

using Builder = flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

// Each `write` finishes a table's parts, in a fixed order, before it starts the table.

Offset<flatbuffers::String> write(Builder &builder, const char *text, wick_pool *) {
    return builder.CreateString(text);
}

Offset<fb::Document> write(Builder &builder, const wick_document &document, wick_pool *) {
    auto title = builder.CreateString(document.title);
    auto content = builder.CreateString(document.content);
    return fb::CreateDocument(builder, document.id, title, content, document.created,
                              document.expires);
}

Offset<fb::Beer> write(Builder &builder, const wick_beer &beer, wick_pool *pool);

template <typename Item> auto write_list(Builder &builder, wick_list list, wick_pool *pool) {
    const Item *items = static_cast<const Item *>(list.items);
    using Written = decltype(write(builder, *items, pool));
    auto *offsets = allocate<Written>(pool, list.count);
    for (size_t i = 0; i < list.count; i++)
        offsets[i] = write(builder, items[i], pool);
    return builder.CreateVector(offsets, list.count);
}

Offset<fb::Person> write(Builder &builder, const wick_person &person, wick_pool *pool) {
    auto name = builder.CreateString(person.name);
    auto documents = write_list<wick_document>(builder, person.documents, pool);
    return fb::CreatePerson(builder, person.id, name, person.born, documents);
}

Offset<fb::Beer> write(Builder &builder, const wick_beer &beer, wick_pool *pool) {
    auto brand = builder.CreateString(beer.brand);
    auto brewery = builder.CreateString(beer.brewery);
    auto sorts = write_list<const char *>(builder, beer.sorts, pool);
    return fb::CreateBeer(builder, brand, brewery, beer.alcohol, sorts);
}

Offset<fb::Beers> write(Builder &builder, const wick_list &beers, wick_pool *pool) {
    return fb::CreateBeers(builder, write_list<wick_beer>(builder, beers, pool));
}

template <typename Nullable> auto optional(Nullable field) {
    using Optional = flatbuffers::Optional<decltype(field.value)>;
    return field.is_null ? Optional() : Optional(field.value);
}

Offset<fb::Game> write(Builder &builder, const wick_game &game, wick_pool *) {
    auto session = builder.CreateVector(game.session, sizeof game.session);
    auto host_address = builder.CreateVector(game.host_address, sizeof game.host_address);
    auto arena = builder.CreateString(game.arena);
    auto home = fb::CreatePlayerDirect(builder, game.home.name);
    auto away = fb::CreatePlayerDirect(builder, game.away.name);
    return fb::CreateGame(builder, game.ranked, game.rated, game.finished, game.overtime,
                          game.streamed, game.disputed, game.archived, game.id, game.seed,
                          game.duration_us, game.round, game.home_score, game.away_score,
                          optional(game.spectators), optional(game.table), optional(game.handicap),
                          optional(game.started), optional(game.cancelled), session, host_address,
                          arena, home, away);
}

Offset<fb::Simple> write(Builder &builder, const wick_simple &simple, wick_pool *) {
    return fb::CreateSimpleDirect(builder, simple.id, simple.name);
}

bool read(const char *&text, const flatbuffers::String &string, wick_pool *) {
    text = string.c_str();
    return true;
}

bool read(wick_document &document, const fb::Document &table, wick_pool *) {
    document = {table.id(), table.title()->c_str(), table.content()->c_str(), table.created(),
                table.expires()};
    return true;
}

bool read(wick_beer &beer, const fb::Beer &table, wick_pool *pool);

template <typename Item, typename Vector>
bool read_list(wick_list &list, const Vector &vector, wick_pool *pool) {
    auto *items = allocate_list<Item>(list, vector.size(), pool);
    for (const auto *item : vector)
        if (!read(*items++, *item, pool))
            return false;
    return true;
}

bool read(wick_person &person, const fb::Person &table, wick_pool *pool) {
    person = {table.id(), table.name()->c_str(), table.born(), {}};
    return read_list<wick_document>(person.documents, *table.documents(), pool);
}

bool read(wick_beer &beer, const fb::Beer &table, wick_pool *pool) {
    beer = {table.brand()->c_str(), table.brewery()->c_str(), table.alcohol(), {}};
    return read_list<const char *>(beer.sorts, *table.sorts(), pool);
}

bool read(wick_list &beers, const fb::Beers &table, wick_pool *pool) {
    return read_list<wick_beer>(beers, *table.beers(), pool);
}

template <typename Nullable, typename Optional> void read_nullable(Nullable &field, Optional from) {
    field = {from.value_or(0), !from.has_value()};
}

bool read_bytes(uint8_t *to, size_t size, const flatbuffers::Vector<uint8_t> &bytes) {
    return bytes.size() == size && std::memcpy(to, bytes.data(), size);
}

bool read(wick_game &game, const fb::Game &table, wick_pool *) {
    game.ranked = table.ranked();
    game.rated = table.rated();
    game.finished = table.finished();
    game.overtime = table.overtime();
    game.streamed = table.streamed();
    game.disputed = table.disputed();
    game.archived = table.archived();
    game.id = table.id();
    game.seed = table.seed();
    game.duration_us = table.duration_us();
    game.round = table.round();
    game.home_score = table.home_score();
    game.away_score = table.away_score();
    read_nullable(game.spectators, table.spectators());
    read_nullable(game.table, table.table());
    read_nullable(game.handicap, table.handicap());
    read_nullable(game.started, table.started());
    read_nullable(game.cancelled, table.cancelled());
    game.arena = table.arena()->c_str();
    game.home.name = table.home()->name()->c_str();
    game.away.name = table.away()->name()->c_str();
    return read_bytes(game.session, sizeof game.session, *table.session()) &&
           read_bytes(game.host_address, sizeof game.host_address, *table.host_address());
}

bool read(wick_simple &simple, const fb::Simple &table, wick_pool *) {
    simple = {table.id(), table.name()->c_str()};
    return true;
}

using Tables = Dispatch<fb::Simple, fb::Beer, fb::Game, fb::Beers, fb::Person>;

bool encode_into(Builder &builder, wick_call *call, wick_value value) {
    auto finish = [&](auto root) {
        builder.Finish(root);
        return wick_output(call, builder.GetBufferPointer(), builder.GetSize());
    };
    if (call->schema)
        return finish(inferred::write_table(builder, value, call->pool));
    return Tables::on(call, value, [&](const auto &data, auto *) {
        return finish(write(builder, data, call->pool));
    });
}

bool encode(wick_call *call, wick_value value) {
    Builder builder;
    return encode_into(builder, call, value);
}

bool encode_reusing(wick_call *call, wick_value value) {
    state_of<Builder>(call).Clear();
    return encode_into(state_of<Builder>(call), call, value);
}

template <bool verifies>
bool decode(wick_call *call, wick_value value, const char *bytes, size_t size) {
    /* The default limits, on depth and on the number of tables, are below a user's file's. */
    flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t *>(bytes), size, 1000,
                                   UINT32_MAX);
    auto refuse = [&] { return wick_refuse(call, "the FlatBuffers verifier refuses it"); };
    if (call->schema) {
        const auto *root = flatbuffers::GetRoot<flatbuffers::Table>(bytes);
        if (verifies &&
            !(verifier.VerifyOffset(0) && inferred::verify(verifier, *value.shape, root)))
            return refuse();
        inferred::read_table(value, *root, call->pool);
        return true;
    }
    return Tables::on(call, value, [&](auto &data, auto *type) {
        using Table = std::remove_pointer_t<decltype(type)>;
        if (verifies && !verifier.VerifyBuffer<Table>(nullptr))
            return refuse();
        return read(data, *flatbuffers::GetRoot<Table>(bytes), call->pool);
    });
}

/* All that we use of the library is in its headers. */
const char *version() {
    return VERSION_TEXT(FLATBUFFERS_VERSION_MAJOR, FLATBUFFERS_VERSION_MINOR,
                        FLATBUFFERS_VERSION_REVISION);
}

/* The shape says all that there is to know. */
const void *bind(const wick_shape *shape, wick_pool *) {
    return shape;
}

} // namespace

extern "C" const wick_codec flatbuffers_codecs[] = {
    {.name = "flatbuffers",
     .library = "FlatBuffers",
     .version = version,
     .encode = guarded<encode>,
     .decode = guarded<decode<true>>,
     .needs_schema = true,
     .borrows_input = true,
     .bind = bind},
    {.name = "flatbuffers-reuse",
     .encode = guarded<encode_reusing>,
     .open = open_state<Builder>,
     .close = close_state<Builder>,
     .base = flatbuffers_codecs,
     .needs_schema = true,
     .bind = bind},
    {.name = "flatbuffers-trusted",
     .decode = guarded<decode<false>>,
     .base = flatbuffers_codecs,
     .needs_schema = true,
     .borrows_input = true,
     .bind = bind},
    {},
};
