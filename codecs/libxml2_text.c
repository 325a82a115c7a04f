/* XML with no tree, through libxml2's xmlTextWriter and xmlTextReader. */
#include "libxml2_layout.h"

#include <libxml/xmlreader.h>
#include <libxml/xmlwriter.h>

/* `name` is the attribute that stands in for a tag, or NULL. */
static bool write_element(xmlTextWriter *writer, const xmlChar *tag, const char *name,
                          wick_value value) {
    wick_text text;
    bool ok = xmlTextWriterStartElement(writer, tag) >= 0 &&
              (!name || xmlTextWriterWriteAttribute(writer, XML_NAME, BAD_CAST name) >= 0);
    if (wick_kind_of(value) == WICK_NULL)
        ok = ok && xmlTextWriterWriteAttribute(writer, XML_NIL, XML_TRUE) >= 0;
    else if (!xml_has_items(value))
        ok = ok && xmlTextWriterWriteString(writer, BAD_CAST wick_get_text(value, &text)) >= 0;
    for (size_t i = 0; ok && i < wick_count(value); i++) {
        const char *odd_name = value.shape->has_odd_names ? wick_name(value, i) : NULL;
        ok = write_element(writer, xml_item_tag(value, i), odd_name, wick_item(value, i));
    }
    return ok && xmlTextWriterEndElement(writer) >= 0;
}

static bool write_and_free(wick_call *call, wick_value value, xmlTextWriter *writer) {
    bool ok = writer && xmlTextWriterStartDocument(writer, NULL, "UTF-8", NULL) >= 0 &&
              write_element(writer, XML_ROOT, NULL, value) && xmlTextWriterEndDocument(writer) >= 0;
    xmlFreeTextWriter(writer);
    return ok || xml_refuse(call);
}

static bool encode(wick_call *call, wick_value value) {
    xmlBuffer *buffer = xmlBufferCreate();
    if (!buffer)
        return xml_refuse(call);
    xmlBufferSetAllocationScheme(buffer, XML_BUFFER_ALLOC_DOUBLEIT);
    bool ok = write_and_free(call, value, xmlNewTextWriterMemory(buffer, 0)) &&
              wick_output(call, xmlBufferContent(buffer), xmlBufferLength(buffer));
    xmlBufferFree(buffer);
    return ok;
}

static bool encode_stream(wick_call *call, wick_value value) {
    xmlOutputBuffer *output = xmlOutputBufferCreateIO(xml_write_piece, NULL, call, NULL);
    xmlTextWriter *writer = output ? xmlNewTextWriter(output) : NULL;
    if (output && !writer)
        xmlOutputBufferClose(output);
    return write_and_free(call, value, writer);
}

static const xmlChar *attribute_of(xmlTextReader *reader, const xmlChar *name) {
    if (xmlTextReaderHasAttributes(reader) != 1 || xmlTextReaderMoveToAttribute(reader, name) != 1)
        return NULL;
    const xmlChar *value = xmlTextReaderConstValue(reader);
    xmlTextReaderMoveToElement(reader);
    return value;
}

/* The type of the next node, or XML_READER_TYPE_NONE. */
static int advance(xmlTextReader *reader) {
    return xmlTextReaderRead(reader) == 1 ? xmlTextReaderNodeType(reader) : XML_READER_TYPE_NONE;
}

/* From the element's start to its end. */
static bool read_element(xmlTextReader *reader, wick_value value, wick_pool *pool) {
    if (xmlTextReaderIsEmptyElement(reader) == 1) {
        if (attribute_of(reader, XML_NIL))
            return wick_set_null(value);
        return xml_has_items(value) || xml_set_text(value, NULL, pool);
    }
    int type = advance(reader);
    if (!xml_has_items(value)) {
        if (type == XML_READER_TYPE_END_ELEMENT)
            return xml_set_text(value, NULL, pool);
        return xml_set_text(value, xmlTextReaderConstValue(reader), pool) &&
               advance(reader) == XML_READER_TYPE_END_ELEMENT;
    }
    for (size_t i = 0; type == XML_READER_TYPE_ELEMENT; i++, type = advance(reader)) {
        const xmlChar *name = value.shape->has_odd_names ? attribute_of(reader, XML_NAME)
                                                         : xmlTextReaderConstLocalName(reader);
        if (!read_element(reader, xml_next_item(value, name, i, pool), pool))
            return false;
    }
    return type == XML_READER_TYPE_END_ELEMENT;
}

static bool read_and_free(wick_call *call, wick_value value, xmlTextReader *reader) {
    bool ok = reader && advance(reader) == XML_READER_TYPE_ELEMENT &&
              read_element(reader, value, call->pool);
    xmlFreeTextReader(reader);
    return ok || (xmlGetLastError() && xml_refuse(call));
}

static bool decode(wick_call *call, wick_value value, const char *bytes, size_t size) {
    return read_and_free(call, value,
                         xmlReaderForMemory(bytes, (int)size, NULL, NULL, XML_OPTIONS));
}

static bool decode_stream(wick_call *call, wick_value value) {
    return read_and_free(call, value,
                         xmlReaderForIO(xml_read_piece, NULL, call, NULL, NULL, XML_OPTIONS));
}

const struct wick_codec libxml2_text_codecs[] = {
    {.name = "libxml2-writer",
     .base = libxml2_codecs,
     .open = xml_initialise,
     .encode = encode,
     .encode_stream = encode_stream},
    {.name = "libxml2-reader",
     .base = libxml2_codecs,
     .open = xml_initialise,
     .decode = decode,
     .decode_stream = decode_stream},
    {0},
};
