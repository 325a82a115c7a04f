/* Cap'n Proto through its generated C++. As with FlatBuffers, decoding is reading every field into
 * the native structs, whose strings then point into the message. */
#include "capnproto_inferred.h"
#include "cxx_codec.h"
#include "fixtures.capnp.h"

#include <capnp/message.h>
#include <capnp/serialize-packed.h>
#include <vector>

namespace {

#define GAME_FIELDS(DO)                                                                           \
    DO(ranked, Ranked), DO(rated, Rated), DO(finished, Finished), DO(overtime, Overtime),         \
        DO(streamed, Streamed), DO(disputed, Disputed), DO(archived, Archived), DO(id, Id),       \
        DO(seed, Seed), DO(duration_us, DurationUs), DO(round, Round), DO(home_score, HomeScore), \
        DO(away_score, AwayScore), NULLABLE(DO, spectators, Spectators),                          \
        NULLABLE(DO, table, Table), NULLABLE(DO, handicap, Handicap),                             \
        NULLABLE(DO, started, Started), NULLABLE(DO, cancelled, Cancelled)
#define NULLABLE(DO, field, Field) DO(field.value, Field), DO(field.is_null, Field##IsNull)

void write(cp::Document::Builder out, const wick_document &document) {
    out.setId(document.id);
    out.setTitle(document.title);
    out.setContent(document.content);
    out.setCreated(document.created);
    out.setExpires(document.expires);
}

void write(cp::Beer::Builder out, const wick_beer &beer) {
    out.setBrand(beer.brand);
    out.setBrewery(beer.brewery);
    out.setAlcohol(beer.alcohol);
    auto sorts = out.initSorts(beer.sorts.count);
    for (size_t i = 0; i < beer.sorts.count; i++)
        sorts.set(i, static_cast<const char **>(beer.sorts.items)[i]);
}

template <typename Item, typename List> void write_list(List out, wick_list list) {
    for (size_t i = 0; i < list.count; i++)
        write(out[i], static_cast<const Item *>(list.items)[i]);
}

void write(cp::Person::Builder out, const wick_person &person) {
    out.setId(person.id);
    out.setName(person.name);
    out.setBorn(person.born);
    write_list<wick_document>(out.initDocuments(person.documents.count), person.documents);
}

void write(cp::Beers::Builder out, const wick_list &beers) {
    write_list<wick_beer>(out.initBeers(beers.count), beers);
}

void write(cp::Game::Builder out, const wick_game &game) {
#define PUT(field, Field) out.set##Field(game.field)
    GAME_FIELDS(PUT);
    out.setSession({game.session, sizeof game.session});
    out.setHostAddress({game.host_address, sizeof game.host_address});
    out.setArena(game.arena);
    out.initHome().setName(game.home.name);
    out.initAway().setName(game.away.name);
}

void write(cp::Simple::Builder out, const wick_simple &simple) {
    out.setId(simple.id);
    out.setName(simple.name);
}

void read(const char *&text, capnp::Text::Reader in, wick_pool *) {
    text = in.cStr();
}

void read(wick_document &document, cp::Document::Reader in, wick_pool *) {
    document = {in.getId(), in.getTitle().cStr(), in.getContent().cStr(), in.getCreated(),
                in.getExpires()};
}

void read(wick_beer &beer, cp::Beer::Reader in, wick_pool *pool);

template <typename Item, typename List> void read_list(wick_list &list, List in, wick_pool *pool) {
    Item *item = allocate_list<Item>(list, in.size(), pool);
    for (auto element : in)
        read(*item++, element, pool);
}

void read(wick_person &person, cp::Person::Reader in, wick_pool *pool) {
    person = {in.getId(), in.getName().cStr(), in.getBorn(), {}};
    read_list<wick_document>(person.documents, in.getDocuments(), pool);
}

void read(wick_beer &beer, cp::Beer::Reader in, wick_pool *pool) {
    beer = {in.getBrand().cStr(), in.getBrewery().cStr(), in.getAlcohol(), {}};
    read_list<const char *>(beer.sorts, in.getSorts(), pool);
}

void read(wick_list &beers, cp::Beers::Reader in, wick_pool *pool) {
    read_list<wick_beer>(beers, in.getBeers(), pool);
}

template <size_t size> void read_bytes(uint8_t (&to)[size], capnp::Data::Reader bytes) {
    if (bytes.size() == size)
        memcpy(to, bytes.begin(), size);
}

void read(wick_game &game, cp::Game::Reader in, wick_pool *) {
#define GET(field, Field) (game.field = in.get##Field())
    GAME_FIELDS(GET);
    read_bytes(game.session, in.getSession());
    read_bytes(game.host_address, in.getHostAddress());
    game.arena = in.getArena().cStr();
    game.home.name = in.getHome().getName().cStr();
    game.away.name = in.getAway().getName().cStr();
}

void read(wick_simple &simple, cp::Simple::Reader in, wick_pool *) {
    simple = {in.getId(), in.getName().cStr()};
}

using Structs = Dispatch<cp::Simple, cp::Beer, cp::Game, cp::Beers, cp::Person>;

bool build(wick_call *call, wick_value value, capnp::MessageBuilder &message) {
    if (call->schema) {
        inferred::write_part(message.getRoot<capnp::AnyPointer>(), value,
                             inferred::layout_of(call));
        return true;
    }
    return Structs::on(call, value, [&](const auto &data, auto *type) {
        write(message.initRoot<std::remove_pointer_t<decltype(type)>>(), data);
        return true;
    });
}

bool encode(wick_call *call, wick_value value) {
    capnp::MallocMessageBuilder message;
    if (!build(call, value, message))
        return false;
    kj::Array<capnp::word> words = capnp::messageToFlatArray(message);
    return wick_output(call, words.begin(), words.asBytes().size());
}

/* The first segment is kept between calls, and grows until it is the only one. It is all zeros,
 * which a builder restores when it ends. */
using Segment = std::vector<uint64_t>;

template <bool packs> bool encode_reusing(wick_call *call, wick_value value) {
    Segment &segment = state_of<Segment>(call);
    kj::ArrayOutputStream output({reinterpret_cast<kj::byte *>(call->buffer), call->buffer_size});
    /* Sizes are taken from the first call, so it must not have more segments than the later ones.
     */
    for (size_t needed = 1;;) {
        if (needed > segment.size())
            segment.resize(2 * needed);
        capnp::MallocMessageBuilder message(
            {reinterpret_cast<capnp::word *>(segment.data()), segment.size()});
        if (!build(call, value, message))
            return false;
        if (message.getSegmentsForOutput().size() > 1) {
            needed = segment.size() + capnp::computeSerializedSizeInWords(message);
            continue;
        }
        if (packs)
            capnp::writePackedMessage(output, message);
        else
            capnp::writeMessage(output, message);
        return wick_output(call, call->buffer, output.getArray().size());
    }
}

/* The default limits, on size and on depth, are below a user's file's. */
const capnp::ReaderOptions options = {UINT64_MAX / 2, 1000};

bool fill(wick_call *call, wick_value value, capnp::MessageReader &message) {
    if (call->schema) {
        inferred::read_part(message.getRoot<capnp::AnyPointer>(), value, inferred::layout_of(call),
                            call->pool);
        return true;
    }
    return Structs::on(call, value, [&](auto &data, auto *type) {
        read(data, message.getRoot<std::remove_pointer_t<decltype(type)>>(), call->pool);
        return true;
    });
}

bool decode(wick_call *call, wick_value value, const char *bytes, size_t size) {
    capnp::FlatArrayMessageReader message(
        {reinterpret_cast<const capnp::word *>(bytes), size / sizeof(capnp::word)}, options);
    return fill(call, value, message);
}

/* Unpacks into the call's buffer, where the strings stay. */
bool decode_packed(wick_call *call, wick_value value, const char *bytes, size_t size) {
    kj::ArrayInputStream input({reinterpret_cast<const kj::byte *>(bytes), size});
    capnp::PackedMessageReader message(
        input, options,
        {reinterpret_cast<capnp::word *>(call->buffer), call->buffer_size / sizeof(capnp::word)});
    return fill(call, value, message);
}

} // namespace

extern "C" const wick_codec capnproto_codecs[] = {
    {.name = "capnproto",
     .library = "Cap'n Proto",
     .version =
         [] { return VERSION_TEXT(CAPNP_VERSION_MAJOR, CAPNP_VERSION_MINOR, CAPNP_VERSION_MICRO); },
     .encode = guarded<encode>,
     .decode = guarded<decode>,
     .needs_schema = true,
     .borrows_input = true,
     .bind = inferred::bind},
    {.name = "capnproto-reuse",
     .encode = guarded<encode_reusing<false>>,
     .decode = guarded<decode>,
     .open = open_state<Segment>,
     .close = close_state<Segment>,
     .base = capnproto_codecs,
     .needs_schema = true,
     .borrows_input = true,
     .bind = inferred::bind},
    {.name = "capnproto-packed",
     .encode = guarded<encode_reusing<true>>,
     .decode = guarded<decode_packed>,
     .open = open_state<Segment>,
     .close = close_state<Segment>,
     .base = capnproto_codecs,
     .needs_schema = true,
     .bind = inferred::bind},
    {},
};
