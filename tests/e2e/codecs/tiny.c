#include "tiny.h"

#include <stdlib.h>
#include <string.h>

enum { HEAD_SIZE = 1 + sizeof(int64_t) };

static bool append(struct tiny_writer *writer, const void *bytes, size_t size) {
    size_t needed = writer->size + size;
    if (!writer->data || needed > writer->capacity) {
        char *data = realloc(writer->data, 2 * needed + 64);
        if (!data)
            return false;
        *writer = (struct tiny_writer){data, writer->size, 2 * needed + 64};
    }
    memcpy(writer->data + writer->size, bytes, size);
    writer->size = needed;
    return true;
}

bool tiny_put(struct tiny_writer *writer, enum tiny_type type, int64_t number) {
    char head[HEAD_SIZE] = {(char)type};
    memcpy(head + 1, &number, sizeof number);
    return append(writer, head, sizeof head);
}

bool tiny_put_text(struct tiny_writer *writer, const char *text) {
    return tiny_put(writer, TINY_TEXT, (int64_t)strlen(text)) && append(writer, text, strlen(text));
}

struct tiny_token tiny_next(struct tiny_reader *reader) {
    struct tiny_token token = {TINY_ERROR, 0, NULL};
    if (reader->left < HEAD_SIZE)
        return token;
    memcpy(&token.number, reader->at + 1, sizeof token.number);
    size_t length = *reader->at == TINY_TEXT ? (size_t)token.number : 0;
    if (length > reader->left - HEAD_SIZE)
        return token;
    token.type = (unsigned char)*reader->at;
    token.text = reader->at + HEAD_SIZE;
    reader->at += HEAD_SIZE + length;
    reader->left -= HEAD_SIZE + length;
    return token;
}

const char *tiny_version(void) {
    return "1.2.3";
}
