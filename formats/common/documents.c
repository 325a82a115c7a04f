/* The JSON in a file, found among whatever else was printed. cJSON parses it and says where each
 * document ends. Nothing that it refuses is repaired. */
#include "formats/common/reader.h"

#include <string.h>

#define SPACE " \t\n"
#define PUNCTUATION SPACE ",:[]{}"
/* As Google Benchmark, Python and printf write numbers that JSON has no word for. */
#define NOT_FINITE "nan|-nan|inf|-inf|+inf|infinity|-infinity|-nan(ind)"

/* A string that is left open ends with its line, so a quote in a banner does no harm. */
static size_t string_length(const char *text) {
    size_t length = 1;
    while (text[length] && text[length] != '"' && text[length] != '\n')
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length + (text[length] == '"');
}

/* Copies the text with a string for each number that is not finite, until `out` has `limit` bytes.
 * Returns the place in the text that matches the end of those bytes. */
static const char *copy_as_json(const char *text, size_t limit, struct buffer *out) {
    while (*text && out->size < limit && !out->failed) {
        size_t length = *text == '"' ? string_length(text) : strcspn(text, PUNCTUATION "\"");
        if (length == 0)
            length = strspn(text, PUNCTUATION);
        if (strchr("nNiI+-", *text) && text_is_among(text, length, NOT_FINITE)) {
            buffer_add_text(out, "\"" NOT_FINITE_TEXT "\"");
        } else {
            length = length < limit - out->size ? length : limit - out->size;
            buffer_add(out, text, length);
        }
        text += length;
    }
    return text;
}

/* Every format is an object or a list of objects, which "[ 50%] Building" is not. */
static bool starts_document(const char *text) {
    if (*text == '[')
        text += 1 + strspn(text + 1, SPACE);
    return *text == '{' && text[1 + strspn(text + 1, SPACE)] == '"';
}

/* The first document that starts the text or one of its lines, after any of `indent`; or NULL. */
static const char *next_document(const char *text, const char *indent) {
    while (*text) {
        text += strspn(text, indent);
        const char *assigned = text_after(text, "window.BENCHMARK_DATA");
        if (assigned)
            text = assigned + strspn(assigned, BLANKS "=");
        if (starts_document(text))
            return text;
        text = strchrnul(text, '\n');
        text += *text == '\n';
    }
    return NULL;
}

/* Returns where the first damage is, or NULL. */
static const char *parse_documents(const char *text, size_t size, cJSON *list) {
    const char *damage = NULL;
    const char *next = text;
    /* After damage, an indented brace is a part of the damaged document. */
    for (const char *start; (start = next_document(next, damage ? "" : BLANKS));) {
        /* With the NUL, so that a document that is cut off fails at its very end. */
        size_t rest = size + 1 - (size_t)(start - text);
        cJSON *document = cJSON_ParseWithLengthOpts(start, rest, &next, false);
        if (document) {
            cJSON_AddItemToArray(list, document);
            continue;
        }
        damage = damage ? damage : next;
        /* What the parser stumbled over may be the next document. */
        const char *line_break = memrchr(start, '\n', (size_t)(next - start));
        next = line_break ? line_break : strchrnul(start, '\n');
    }
    return damage;
}

static size_t count_commas(const char *text) {
    size_t count = 0;
    for (; *text; text++)
        count += *text == ',';
    return count;
}

cJSON *reader_find_documents(struct reader *reader, struct text_place *damage) {
    *damage = (struct text_place){0};
    cJSON *list = reader_allocated(reader, cJSON_CreateArray());
    const char *first = next_document(reader->text, BLANKS);
    if (first && count_commas(first) > IMPORT_VALUE_LIMIT)
        reader_refuse(reader, "over the limit of %d JSON values: split the file",
                      IMPORT_VALUE_LIMIT);
    if (!first || !reader->ok)
        return list;

    struct buffer json = {0};
    copy_as_json(first, SIZE_MAX, &json);
    const char *problem = parse_documents(buffer_text(&json), json.size, list);
    if (problem) {
        size_t offset = (size_t)(problem - buffer_text(&json));
        buffer_truncate(&json, 0);
        const char *original = copy_as_json(first, offset, &json);
        *damage = text_place(reader->text, (size_t)(original - reader->text));
    }
    if (json.failed)
        reader_allocated(reader, NULL);
    buffer_release(&json);
    return list;
}
