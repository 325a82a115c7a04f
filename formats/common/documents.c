/* A scanner finds where each document ends and mends what tools are known to get wrong. The
 * grammar is left to cJSON. */
#include "formats/common/documents.h"

#include "formats/common/words.h"

#include <string.h>

#define SPACE " \t\n"
#define NOT_FINITE "nan|-nan|inf|-inf|+inf|infinity|-infinity|-nan(ind)"

enum ending { ENDING_NONE, ENDING_WHOLE, ENDING_DAMAGED, ENDING_CUT };

struct scan {
    struct reader *reader;
    struct documents *documents;
    const char *at;
    const char *last_brace; /* in the file; a document that breaks off after it was cut */
    size_t value_count;
    struct buffer mended;
};

struct nesting {
    char closers[IMPORT_DEPTH_LIMIT + 1]; /* of the open containers, outermost first */
    size_t depth;
};

/* One document. */
struct progress {
    struct nesting nesting;
    bool has_key;         /* without one it is chatter, such as "[ 50%] Building" */
    bool between_entries; /* of an array */
    size_t comma;         /* where the last token is in `mended`, if it is a comma; else 0 */
    /* The state after the last whole entry, to go back to if the rest is cut off. */
    size_t whole_size;
    struct nesting whole_nesting;
};

static void take(struct scan *scan, size_t length) {
    buffer_add(&scan->mended, scan->at, length);
    scan->at += length;
}

static void take_space(struct scan *scan) {
    for (; *scan->at && strchr(SPACE, *scan->at); take(scan, 1))
        scan->reader->line += *scan->at == '\n';
}

static bool take_string(struct scan *scan) {
    size_t length = 1;
    for (; scan->at[length] != '"'; length++) {
        length += scan->at[length] == '\\';
        if (!scan->at[length] || scan->at[length] == '\n') {
            scan->at += length;
            return false;
        }
    }
    take(scan, length + 1);
    return true;
}

static bool take_word(struct scan *scan) {
    size_t length = strcspn(scan->at, SPACE ",:[]{}\"");
    if (strspn(scan->at, DIGITS "+-.eE") >= length ||
        text_is_among(scan->at, length, "true|false|null")) {
        take(scan, length);
    } else if (text_is_among(scan->at, length, NOT_FINITE)) {
        buffer_add_text(&scan->mended, "null");
        scan->at += length;
    } else {
        return false;
    }
    return true;
}

static bool take_opener(struct scan *scan, struct progress *progress) {
    struct nesting *nesting = &progress->nesting;
    if (nesting->depth == IMPORT_DEPTH_LIMIT) {
        reader_refuse(scan->reader, "JSON is nested over the limit of %d levels",
                      IMPORT_DEPTH_LIMIT);
        return false;
    }
    progress->between_entries = *scan->at == '[' && nesting->depth == 1;
    nesting->closers[nesting->depth++] = *scan->at == '[' ? ']' : '}';
    take(scan, 1);
    return true;
}

/* An entry is a member of the top container, or an item of an array that lies in no other. */
static bool take_closer(struct scan *scan, struct progress *progress, size_t comma) {
    struct nesting *nesting = &progress->nesting;
    if (*scan->at != nesting->closers[nesting->depth - 1])
        return false;
    nesting->closers[--nesting->depth] = '\0';
    if (comma && !scan->mended.failed)
        scan->mended.data[comma] = ' ';
    take(scan, 1);
    const char *array = strchr(nesting->closers, ']');
    progress->between_entries = array && !array[1];
    if (nesting->depth == 1 || progress->between_entries) {
        progress->whole_size = scan->mended.size;
        progress->whole_nesting = *nesting;
    }
    return true;
}

/* Google Benchmark writes each entry as it is measured, so a benchmark's own output can land
 * between two of them. */
static bool skip_stray_line(struct scan *scan, const struct progress *progress) {
    size_t length = strcspn(scan->at, "\n{}");
    if (!progress->has_key || scan->at[length] != '\n' || scan->at > scan->last_brace)
        return false;
    if (!scan->documents->stray_line)
        scan->documents->stray_line = scan->reader->line;
    scan->at += length;
    return true;
}

static bool take_token(struct scan *scan, struct progress *progress) {
    size_t comma = progress->comma;
    bool between_entries = progress->between_entries;
    progress->comma = 0;
    progress->between_entries = false;
    switch (*scan->at) {
    case '\0':
        return false;
    case '{':
    case '[':
        return take_opener(scan, progress);
    case '}':
    case ']':
        return take_closer(scan, progress, comma);
    case '"':
        return take_string(scan);
    case ':':
        progress->has_key = true;
        take(scan, 1);
        return true;
    case ',':
        progress->comma = scan->mended.size;
        progress->between_entries = between_entries;
        take(scan, 1);
        return true;
    default:
        if (take_word(scan))
            return true;
        progress->comma = comma;
        progress->between_entries = between_entries;
        return between_entries && skip_stray_line(scan, progress);
    }
}

static void keep_whole_entries(struct scan *scan, const struct progress *progress) {
    buffer_truncate(&scan->mended, progress->whole_size);
    for (size_t depth = progress->whole_nesting.depth; depth > 0; depth--)
        buffer_add_char(&scan->mended, progress->whole_nesting.closers[depth - 1]);
}

static enum ending scan_document(struct scan *scan) {
    struct progress progress = {0};
    buffer_truncate(&scan->mended, 0);
    while (take_token(scan, &progress)) {
        if (progress.nesting.depth == 0)
            return progress.has_key ? ENDING_WHOLE : ENDING_NONE;
        if (progress.comma && ++scan->value_count > IMPORT_VALUE_LIMIT) {
            reader_refuse(scan->reader, "over the limit of %d JSON values: split the file",
                          IMPORT_VALUE_LIMIT);
            return ENDING_NONE;
        }
        take_space(scan);
    }
    if (!progress.has_key || !memchr(scan->mended.data, '"', scan->mended.size))
        return ENDING_NONE;
    if (scan->at <= scan->last_brace)
        return ENDING_DAMAGED;
    keep_whole_entries(scan, &progress);
    return ENDING_CUT;
}

static void note_damage(struct documents *documents, unsigned line) {
    if (!documents->damaged_line)
        documents->damaged_line = line;
}

static void parse_mended(struct scan *scan, unsigned line) {
    if (!reader_allocated(scan->reader, scan->mended.failed ? NULL : scan->mended.data))
        return;
    const char *text = scan->mended.data;
    const char *problem = text;
    cJSON *document = cJSON_ParseWithLengthOpts(text, scan->mended.size, &problem, false);
    if (document) {
        cJSON_AddItemToArray(scan->documents->list, document);
        return;
    }
    for (; text < problem; text++)
        line += *text == '\n';
    note_damage(scan->documents, line);
}

static void read_document(struct scan *scan) {
    unsigned first_line = scan->reader->line;
    enum ending ending = scan_document(scan);
    if (ending == ENDING_DAMAGED)
        note_damage(scan->documents, scan->reader->line);
    if (ending == ENDING_CUT)
        scan->documents->cut_line = scan->reader->line;
    if (ending == ENDING_WHOLE || (ending == ENDING_CUT && scan->mended.size))
        parse_mended(scan, first_line);
}

void documents_find(struct reader *reader, struct documents *documents) {
    *documents = (struct documents){.list = reader_allocated(reader, cJSON_CreateArray())};
    const char *last_brace = strrchr(reader->text, '}');
    struct scan scan = {reader, documents, reader->text, last_brace ? last_brace : reader->text,
                        0,      {0}};
    reader->line = 1;
    while (reader->ok && *scan.at) {
        /* After damage, an indented brace is a part of the damaged document. */
        if (!documents->damaged_line)
            scan.at += strspn(scan.at, BLANKS);
        const char *assigned = text_after(scan.at, "window.BENCHMARK_DATA");
        if (assigned)
            scan.at = assigned + strspn(assigned, BLANKS "=");
        if (*scan.at == '{' || *scan.at == '[') {
            read_document(&scan);
            if (*scan.at == '{' || *scan.at == '[')
                continue;
        }
        scan.at += strcspn(scan.at, "\n");
        scan.at += *scan.at == '\n';
        reader->line++;
    }
    reader->line = 0;
    buffer_release(&scan.mended);
}
