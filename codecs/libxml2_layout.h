/* What the libxml2 entries share. Every value is an element:
 *
 *     <data><id>7</id><table nil="true"/><sorts><item>ale</item></sorts></data>
 *
 * In a record where some name cannot be an element's, each field is an <item name="...">. */
#pragma once

#include "wick_codec.h"

#include <libxml/parser.h>
#include <string.h>

#define XML_ROOT BAD_CAST "data"
#define XML_ITEM BAD_CAST "item"
#define XML_NAME BAD_CAST "name"
#define XML_NIL BAD_CAST "nil"
#define XML_TRUE BAD_CAST "true"

/* The input is our own output, so the size limits can go. Errors are reported through the call. */
enum {
    XML_OPTIONS = XML_PARSE_COMPACT | XML_PARSE_NONET | XML_PARSE_HUGE | XML_PARSE_NOERROR |
                  XML_PARSE_NOWARNING
};

extern const struct wick_codec libxml2_codecs[];

static inline bool xml_has_items(wick_value value) {
    return value.shape->kind == WICK_LIST || value.shape->kind == WICK_RECORD;
}

static inline const xmlChar *xml_item_tag(wick_value parent, size_t index) {
    bool is_named = parent.shape->kind == WICK_RECORD && !parent.shape->has_odd_names;
    return is_named ? BAD_CAST wick_name(parent, index) : XML_ITEM;
}

/* The next item of a value that is being decoded. */
static inline wick_value xml_next_item(wick_value parent, const xmlChar *name, size_t index,
                                       wick_pool *pool) {
    if (parent.shape->kind == WICK_LIST)
        return wick_append(parent, index, pool);
    const char *text = name ? (const char *)name : "";
    return wick_member(parent, text, strlen(text), index);
}

static inline bool xml_set_text(wick_value value, const xmlChar *text, wick_pool *pool) {
    return wick_set_text(value, (const char *)text, text ? strlen((const char *)text) : 0, pool);
}

/* The library's one-time set-up, as a codec's `open`. */
void *xml_initialise(void);
/* Fails the call with the library's last error. */
bool xml_refuse(wick_call *call);
/* The stream, as the library's callbacks. */
int xml_write_piece(void *call, const char *bytes, int size);
int xml_read_piece(void *call, char *bytes, int size);
