/* XML through libxml2's tree. */
#include "libxml2_layout.h"

#include <libxml/tree.h>
#include <libxml/xmlsave.h>
#include <stdio.h>
#include <stdlib.h>

void *xml_initialise(void) {
    static char no_state;
    xmlInitParser();
    return &no_state;
}

bool xml_refuse(wick_call *call) {
    const xmlError *error = xmlGetLastError();
    return wick_refuse(call, "libxml2: %s", error && error->message ? error->message : "failed");
}

int xml_write_piece(void *call, const char *bytes, int size) {
    return wick_write(call, bytes, size) ? size : -1;
}

int xml_read_piece(void *call, char *bytes, int size) {
    return (int)wick_read(call, bytes, size);
}

static bool build(xmlNode *element, wick_value value) {
    if (wick_kind_of(value) == WICK_NULL)
        return xmlNewProp(element, XML_NIL, XML_TRUE) != NULL;
    if (!xml_has_items(value)) {
        wick_text text;
        xmlNode *content = xmlNewDocText(element->doc, BAD_CAST wick_get_text(value, &text));
        return xmlAddChild(element, content) != NULL;
    }
    for (size_t i = 0; i < wick_count(value); i++) {
        xmlNode *child = xmlNewChild(element, NULL, xml_item_tag(value, i), NULL);
        if (!child ||
            (value.shape->has_odd_names &&
             !xmlNewProp(child, XML_NAME, BAD_CAST wick_name(value, i))) ||
            !build(child, wick_item(value, i)))
            return false;
    }
    return true;
}

static xmlDoc *build_document(wick_value value) {
    xmlDoc *document = xmlNewDoc(BAD_CAST "1.0");
    xmlNode *root = document ? xmlNewDocNode(document, NULL, XML_ROOT, NULL) : NULL;
    xmlDocSetRootElement(document, root);
    if (root && build(root, value))
        return document;
    xmlFreeDoc(document);
    return NULL;
}

static bool encode(wick_call *call, wick_value value) {
    xmlDoc *document = build_document(value);
    if (!document)
        return xml_refuse(call);
    xmlChar *text = NULL;
    int size = 0;
    xmlDocDumpMemoryEnc(document, &text, &size, "UTF-8");
    bool ok = text ? wick_output(call, text, size) : xml_refuse(call);
    xmlFree(text);
    xmlFreeDoc(document);
    return ok;
}

static bool encode_stream(wick_call *call, wick_value value) {
    xmlDoc *document = build_document(value);
    xmlSaveCtxt *saver = document ? xmlSaveToIO(xml_write_piece, NULL, call, "UTF-8", 0) : NULL;
    bool ok = saver && xmlSaveDoc(saver, document) >= 0;
    ok = xmlSaveClose(saver) >= 0 && ok;
    xmlFreeDoc(document);
    return ok || xml_refuse(call);
}

static bool fill(wick_value value, xmlNode *element, wick_pool *pool) {
    if (element->properties && xmlHasProp(element, XML_NIL))
        return wick_set_null(value);
    /* The parser joins adjacent text, so it can be read in place. */
    if (!xml_has_items(value))
        return xml_set_text(value, element->children ? element->children->content : NULL, pool);
    size_t i = 0;
    for (xmlNode *child = xmlFirstElementChild(element); child;
         child = xmlNextElementSibling(child)) {
        xmlChar *odd_name = value.shape->has_odd_names ? xmlGetProp(child, XML_NAME) : NULL;
        wick_value item = xml_next_item(value, odd_name ? odd_name : child->name, i++, pool);
        if (odd_name)
            xmlFree(odd_name);
        if (!fill(item, child, pool))
            return false;
    }
    return true;
}

static bool fill_and_free(wick_call *call, wick_value value, xmlDoc *document) {
    bool ok = document ? fill(value, xmlDocGetRootElement(document), call->pool) : xml_refuse(call);
    xmlFreeDoc(document);
    return ok;
}

static bool decode(wick_call *call, wick_value value, const char *bytes, size_t size) {
    return fill_and_free(call, value, xmlReadMemory(bytes, (int)size, NULL, NULL, XML_OPTIONS));
}

static bool decode_stream(wick_call *call, wick_value value) {
    return fill_and_free(call, value,
                         xmlReadIO(xml_read_piece, NULL, call, NULL, NULL, XML_OPTIONS));
}

/* The library gives 2.9.14 as "20914". Built by CMake, some releases give another form. */
static const char *loaded_version(void) {
    static char text[48];
    long number = strtol(xmlParserVersion, NULL, 10);
    snprintf(text, sizeof text, "%ld.%ld.%ld", number / 10000, number / 100 % 100, number % 100);
    return number >= 10000 && number <= 99999 ? text : LIBXML_DOTTED_VERSION;
}

const struct wick_codec libxml2_codecs[] = {
    {.name = "libxml2",
     .library = "libxml2",
     .version = loaded_version,
     .open = xml_initialise,
     .encode = encode,
     .decode = decode,
     .encode_stream = encode_stream,
     .decode_stream = decode_stream},
    {0},
};
