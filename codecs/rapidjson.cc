/* JSON through RapidJSON. Doubles are parsed at full precision, which is not its default. */
#include "cxx_codec.h"

#define RAPIDJSON_ASSERT(condition) ((void)sizeof(condition)) /* as in a release build */
#include <rapidjson/document.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

namespace {

using namespace rapidjson;

/* Sends a value to a Writer, or to a Document that is being filled, which borrows what lasts. */
template <typename Handler> bool emit(Handler &handler, wick_value value) {
    wick_text room;
    SizeType count = wick_count(value);
    bool ok = true;
    switch (wick_kind_of(value)) {
    case WICK_NULL:
        return handler.Null();
    case WICK_BOOL:
        return handler.Bool(wick_get_bool(value));
    case WICK_INT32:
    case WICK_INT64:
        return handler.Int64(wick_get_int(value));
    case WICK_UINT64:
        return handler.Uint64(wick_get_uint(value));
    case WICK_DOUBLE:
        return handler.Double(wick_get_double(value));
    case WICK_STRING:
        return handler.String(wick_get_string(value), strlen(wick_get_string(value)), false);
    case WICK_LIST:
        ok = handler.StartArray();
        for (size_t i = 0; ok && i < count; i++)
            ok = emit(handler, wick_item(value, i));
        return ok && handler.EndArray(count);
    case WICK_RECORD:
        ok = handler.StartObject();
        for (size_t i = 0; ok && i < count; i++)
            ok = handler.Key(wick_name(value, i), wick_name_length(value, i), false) &&
                 emit(handler, wick_item(value, i));
        return ok && handler.EndObject(count);
    default:
        const char *text = wick_get_text(value, &room);
        return handler.String(text, strlen(text), true);
    }
}

bool encode(wick_call *call, wick_value value) {
    auto generator = [&](Document &handler) { return emit(handler, value); };
    Document document;
    StringBuffer buffer;
    Writer<StringBuffer> writer(buffer);
    return document.Populate(generator).Accept(writer) &&
           wick_output(call, buffer.GetString(), buffer.GetSize());
}

/* What `rapidjson-reuse` keeps between calls. */
struct Kept {
    StringBuffer buffer;
    Writer<StringBuffer> writer;
};

bool encode_reusing(wick_call *call, wick_value value) {
    auto &[buffer, writer] = state_of<Kept>(call);
    buffer.Clear();
    writer.Reset(buffer);
    return emit(writer, value) && wick_output(call, buffer.GetString(), buffer.GetSize());
}

bool fill(wick_value value, const Value &node, wick_pool *pool) {
    size_t i = 0;
    switch (node.GetType()) {
    case kObjectType:
        for (const auto &[name, item] : node.GetObject())
            if (!fill(wick_member(value, name.GetString(), name.GetStringLength(), i++), item,
                      pool))
                return false;
        return true;
    case kArrayType:
        if (!wick_set_count(value, node.Size(), pool))
            return false;
        for (const Value &item : node.GetArray())
            if (!fill(wick_item(value, i++), item, pool))
                return false;
        return true;
    case kStringType:
        return wick_set_text(value, node.GetString(), node.GetStringLength(), pool);
    case kNumberType:
        return node.IsInt64()    ? wick_set_int(value, node.GetInt64())
               : node.IsUint64() ? wick_set_uint(value, node.GetUint64())
                                 : wick_set_double(value, node.GetDouble());
    case kNullType:
        return wick_set_null(value);
    default:
        return wick_set_bool(value, node.GetBool());
    }
}

bool fill_parsed(wick_call *call, wick_value value, const Document &document) {
    if (document.HasParseError())
        return wick_refuse(call, "RapidJSON error %d", document.GetParseError());
    return fill(value, document, call->pool);
}

bool decode(wick_call *call, wick_value value, const char *bytes, size_t) {
    Document document;
    return fill_parsed(call, value, document.Parse<kParseFullPrecisionFlag>(bytes));
}

/* Parsing in place destroys its input, so the copy is timed. The tree follows it in the buffer. */
bool decode_in_place(wick_call *call, wick_value value, const char *bytes, size_t size) {
    size_t used = RAPIDJSON_ALIGN(size + 1);
    memcpy(call->buffer, bytes, size + 1);
    MemoryPoolAllocator<> allocator(call->buffer + used, call->buffer_size - used);
    Document document(&allocator);
    return fill_parsed(call, value, document.ParseInsitu<kParseFullPrecisionFlag>(call->buffer));
}

} // namespace

extern "C" const wick_codec rapidjson_codecs[] = {
    {.name = "rapidjson",
     .library = "RapidJSON",
     .version = [] { return RAPIDJSON_VERSION_STRING; },
     .encode = encode,
     .decode = decode,
     .rounds_doubles = true},
    {.name = "rapidjson-reuse",
     .encode = encode_reusing,
     .decode = decode_in_place,
     .open = open_state<Kept>,
     .close = close_state<Kept>,
     .base = rapidjson_codecs,
     .rounds_doubles = true},
    {},
};
