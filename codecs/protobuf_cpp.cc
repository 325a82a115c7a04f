/* Protocol Buffers through protoc's generated C++. Copying between the native structs and the
 * messages, which own their strings, is part of the time. */
#include "cxx_codec.h"
#include "fixtures.pb.h"

#include <vector>

namespace {

using google::protobuf::Arena;

void write(pb::Document &message, const wick_document &document) {
    message.set_id(document.id);
    message.set_title(document.title);
    message.set_content(document.content);
    message.set_created(document.created);
    message.set_expires(document.expires);
}

void write(std::string &message, const char *text) {
    message = text;
}

void write(pb::Beer &message, const wick_beer &beer);

template <typename Item, typename Repeated> void write_list(Repeated *repeated, wick_list list) {
    repeated->Reserve(list.count);
    for (size_t i = 0; i < list.count; i++)
        write(*repeated->Add(), static_cast<const Item *>(list.items)[i]);
}

void write(pb::Person &message, const wick_person &person) {
    message.set_id(person.id);
    message.set_name(person.name);
    message.set_born(person.born);
    write_list<wick_document>(message.mutable_documents(), person.documents);
}

void write(pb::Beer &message, const wick_beer &beer) {
    message.set_brand(beer.brand);
    message.set_brewery(beer.brewery);
    message.set_alcohol(beer.alcohol);
    write_list<const char *>(message.mutable_sorts(), beer.sorts);
}

void write(pb::Beers &message, const wick_list &beers) {
    write_list<wick_beer>(message.mutable_beers(), beers);
}

void write(pb::Game &message, const wick_game &game) {
#define PUT(field) message.set_##field(game.field)
#define PUT_NULLABLE(field) (game.field.is_null ? void() : message.set_##field(game.field.value))
    PLAIN_GAME_FIELDS(PUT);
    NULLABLE_GAME_FIELDS(PUT_NULLABLE);
    message.set_session(game.session, sizeof game.session);
    message.set_host_address(game.host_address, sizeof game.host_address);
    message.set_arena(game.arena);
    message.mutable_home()->set_name(game.home.name);
    message.mutable_away()->set_name(game.away.name);
}

void write(pb::Simple &message, const wick_simple &simple) {
    message.set_id(simple.id);
    message.set_name(simple.name);
}

bool read(const char *&text, const std::string &message, wick_pool *pool) {
    return copy_text(&text, message.data(), message.size(), pool);
}

bool read(wick_document &document, const pb::Document &message, wick_pool *pool) {
    document = {message.id(), nullptr, nullptr, message.created(), message.expires()};
    return read(document.title, message.title(), pool) &&
           read(document.content, message.content(), pool);
}

bool read(wick_beer &beer, const pb::Beer &message, wick_pool *pool);

template <typename Item, typename Repeated>
bool read_list(wick_list &list, const Repeated &repeated, wick_pool *pool) {
    Item *item = allocate_list<Item>(list, repeated.size(), pool);
    for (const auto &message : repeated)
        if (!read(*item++, message, pool))
            return false;
    return true;
}

bool read(wick_person &person, const pb::Person &message, wick_pool *pool) {
    person.id = message.id();
    person.born = message.born();
    return read(person.name, message.name(), pool) &&
           read_list<wick_document>(person.documents, message.documents(), pool);
}

bool read(wick_beer &beer, const pb::Beer &message, wick_pool *pool) {
    beer.alcohol = message.alcohol();
    return read(beer.brand, message.brand(), pool) && read(beer.brewery, message.brewery(), pool) &&
           read_list<const char *>(beer.sorts, message.sorts(), pool);
}

bool read(wick_list &beers, const pb::Beers &message, wick_pool *pool) {
    return read_list<wick_beer>(beers, message.beers(), pool);
}

template <size_t size> bool read_bytes(uint8_t (&to)[size], const std::string &bytes) {
    return bytes.size() == size && memcpy(to, bytes.data(), size);
}

bool read(wick_game &game, const pb::Game &message, wick_pool *pool) {
#define GET(field) (game.field = message.field())
#define GET_NULLABLE(field) (game.field = {message.field(), !message.has_##field()})
    PLAIN_GAME_FIELDS(GET);
    NULLABLE_GAME_FIELDS(GET_NULLABLE);
    return read_bytes(game.session, message.session()) &&
           read_bytes(game.host_address, message.host_address()) &&
           read(game.arena, message.arena(), pool) &&
           read(game.home.name, message.home().name(), pool) &&
           read(game.away.name, message.away().name(), pool);
}

bool read(wick_simple &simple, const pb::Simple &message, wick_pool *pool) {
    simple.id = message.id();
    return read(simple.name, message.name(), pool);
}

using Messages = Dispatch<pb::Simple, pb::Beer, pb::Game, pb::Beers, pb::Person>;

/* The arena's first block is kept between calls, and grows until it is the only one. */
using Block = std::vector<char>;

/* Calls `action` with the native struct and an empty message, on the stack or in an arena. */
template <bool in_arena, typename Action>
bool with_message(wick_call *call, wick_value value, Action action) {
    return Messages::on(call, value, [&](auto &data, auto *type) {
        using Message = std::remove_pointer_t<decltype(type)>;
        if constexpr (in_arena) {
            Block &block = state_of<Block>(call);
            size_t needed;
            bool ok;
            {
                Arena arena(block.data(), block.size());
                ok = action(data, *Arena::CreateMessage<Message>(&arena));
                needed = arena.SpaceAllocated();
            }
            if (needed > block.size())
                block.resize(2 * needed);
            return ok;
        } else {
            Message message;
            return action(data, message);
        }
    });
}

bool encode(wick_call *call, wick_value value) {
    return with_message<false>(call, value, [&](const auto &data, auto &message) {
        std::string bytes;
        write(message, data);
        return message.SerializeToString(&bytes) && wick_output(call, bytes.data(), bytes.size());
    });
}

bool encode_in_arena(wick_call *call, wick_value value) {
    return with_message<true>(call, value, [&](const auto &data, auto &message) {
        write(message, data);
        return message.SerializeToArray(call->buffer, call->buffer_size) &&
               wick_output(call, call->buffer, message.GetCachedSize());
    });
}

template <bool in_arena>
bool decode(wick_call *call, wick_value value, const char *bytes, size_t size) {
    return with_message<in_arena>(call, value, [&](auto &data, auto &message) {
        return message.ParseFromArray(bytes, size) ? read(data, message, call->pool)
                                                   : wick_refuse(call, "protobuf cannot parse it");
    });
}

/* The header gives 3.21.12 as 3021012. */
const char *version() {
    static char text[48];
    const int number = GOOGLE_PROTOBUF_VERSION;
    snprintf(text, sizeof text, "%d.%d.%d", number / 1000000, number / 1000 % 1000, number % 1000);
    return text;
}

} // namespace

extern "C" const wick_codec protobuf_cpp_codecs[] = {
    {.name = "protobuf-cpp",
     .library = "protobuf",
     .version = version,
     .encode = guarded<encode>,
     .decode = guarded<decode<false>>,
     .needs_schema = true},
    {.name = "protobuf-cpp-arena",
     .encode = guarded<encode_in_arena>,
     .decode = guarded<decode<true>>,
     .open = open_state<Block>,
     .close = close_state<Block>,
     .base = protobuf_cpp_codecs,
     .needs_schema = true},
    {},
};
