/* JSON through simdjson, which only reads. The parser is kept between calls, as its manual asks. */
#include "cxx_codec.h"

#include <simdjson.h>

namespace {

using namespace simdjson;

static_assert(SIMDJSON_PADDING <= WICK_PADDING_SIZE);

bool set_text(wick_value value, std::string_view text, wick_pool *pool) {
    return wick_set_text(value, text.data(), text.size(), pool);
}

/* On Demand parses a number as the type that its caller expects. */
template <typename Node> bool fill_number(wick_value value, Node &node) {
    if (value.shape->kind == WICK_DOUBLE)
        return wick_set_double(value, node.get_double());
    if (value.shape->kind == WICK_UINT64)
        return wick_set_uint(value, node.get_uint64());
    return wick_set_int(value, node.get_int64());
}

/* `Node` is a document or a value. */
template <typename Node> bool fill_on_demand(wick_value value, Node &node, wick_pool *pool) {
    size_t i = 0;
    switch (ondemand::json_type(node.type())) {
    case ondemand::json_type::object:
        for (ondemand::field field : node.get_object()) {
            std::string_view key = field.unescaped_key();
            if (!fill_on_demand(wick_member(value, key.data(), key.size(), i++), field.value(),
                                pool))
                return false;
        }
        return true;
    case ondemand::json_type::array:
        for (ondemand::value item : node.get_array())
            if (!fill_on_demand(wick_append(value, i++, pool), item, pool))
                return false;
        return true;
    case ondemand::json_type::string:
        return set_text(value, node.get_string(), pool);
    case ondemand::json_type::number:
        return fill_number(value, node);
    case ondemand::json_type::boolean:
        return wick_set_bool(value, node.get_bool());
    default:
        return bool(node.is_null()) && wick_set_null(value);
    }
}

bool decode_on_demand(wick_call *call, wick_value value, const char *bytes, size_t size) {
    ondemand::document document =
        state_of<ondemand::parser>(call).iterate(bytes, size, size + WICK_PADDING_SIZE);
    return fill_on_demand(value, document, call->pool);
}

bool fill(wick_value value, dom::element element, wick_pool *pool) {
    size_t i = 0;
    switch (element.type()) {
    case dom::element_type::OBJECT:
        for (auto [key, item] : dom::object(element))
            if (!fill(wick_member(value, key.data(), key.size(), i++), item, pool))
                return false;
        return true;
    case dom::element_type::ARRAY:
        for (dom::element item : dom::array(element))
            if (!fill(wick_append(value, i++, pool), item, pool))
                return false;
        return true;
    case dom::element_type::STRING:
        return set_text(value, element.get_string(), pool);
    case dom::element_type::INT64:
        return wick_set_int(value, element.get_int64());
    case dom::element_type::UINT64:
        return wick_set_uint(value, element.get_uint64());
    case dom::element_type::DOUBLE:
        return wick_set_double(value, element.get_double());
    case dom::element_type::BOOL:
        return wick_set_bool(value, element.get_bool());
    default:
        return wick_set_null(value);
    }
}

bool decode_tree(wick_call *call, wick_value value, const char *bytes, size_t size) {
    const bool needs_padding = false;
    return fill(value, state_of<dom::parser>(call).parse(bytes, size, needs_padding), call->pool);
}

const char *version() {
    static char text[48];
    snprintf(text, sizeof text, "%d.%d.%d", SIMDJSON_VERSION_MAJOR, SIMDJSON_VERSION_MINOR,
             SIMDJSON_VERSION_REVISION);
    return text;
}

} // namespace

extern "C" const wick_codec simdjson_codecs[] = {
    {.name = "simdjson",
     .library = "simdjson",
     .version = version,
     .decode = guarded<decode_on_demand>,
     .open = open_state<ondemand::parser>,
     .close = close_state<ondemand::parser>,
     .base = &wick_plain_json},
    {.name = "simdjson-dom",
     .decode = guarded<decode_tree>,
     .open = open_state<dom::parser>,
     .close = close_state<dom::parser>,
     .base = simdjson_codecs},
    {},
};
