/* Catch2's XML reporter, of versions 2 and 3. It gives a mean, in ns, and no samples. */
#include "formats/common/importer.h"

#include <libxml/parser.h>
#include <math.h>
#include <string.h>

/* libxml2 takes quadratic time over one tag's attributes, so a tag may span only so many chunks. */
enum { CHUNK_SIZE = 4096, CHUNKS_PER_TAG = 16 };

struct state {
    struct reader *reader;
    xmlParserCtxtPtr parser;
    unsigned first_line;
    size_t depth;
    bool is_complete;
    unsigned silent_chunks;
    struct buffer path;                    /* the test case and its sections */
    size_t path_sizes[IMPORT_DEPTH_LIMIT]; /* before each open element */
    size_t benchmark_depth;                /* of the open BenchmarkResults; 0: none */
    double mean;
    const char *failure;
    const char *program;
    const char *assertion; /* the first that has failed in the test case */
    bool is_blamed;        /* a benchmark of the test case has failed */
};

struct attributes {
    const xmlChar **fields; /* five for each: name, prefix, namespace, value, end of value */
    int count;
};

static const char *attribute(struct state *state, struct attributes attributes, const char *name) {
    for (const xmlChar **fields = attributes.fields; attributes.count-- > 0; fields += 5)
        if (text_equal((const char *)fields[0], name))
            return reader_format(state->reader, "%.*s", (int)(fields[4] - fields[3]), fields[3]);
    return "";
}

static struct benchmark_name name_of(const struct state *state) {
    return (struct benchmark_name){
        .name = buffer_text(&state->path), .program = state->program, .hides_program = true};
}

static void read_outcome(struct state *state, const char *name, struct attributes attributes) {
    struct reader *reader = state->reader;
    bool is_thrown = text_is_among(name, strlen(name), "Exception|FatalErrorCondition|Failure");
    if (!is_thrown && !text_equal(attribute(state, attributes, "success"), "false"))
        return;
    if (!text_equal(name, "OverallResult")) {
        if (!state->assertion)
            state->assertion = reader_format(reader, "its test failed at %s:%s",
                                             attribute(state, attributes, "filename"),
                                             attribute(state, attributes, "line"));
    } else if (!state->is_blamed && state->path.size) {
        results_select(reader, name_of(state));
        results_fail(reader, state->assertion ? state->assertion : "its test failed");
    }
}

static void read_element(struct state *state, const char *name, struct attributes attributes) {
    if (text_is_among(name, strlen(name), "TestCase|Section|BenchmarkResults"))
        buffer_format(&state->path, "%s%s", state->path.size ? "/" : "",
                      attribute(state, attributes, "name"));
    if (text_equal(name, "BenchmarkResults")) {
        state->benchmark_depth = state->depth;
        state->mean = NAN;
        state->failure = NULL;
    } else if (text_equal(name, "mean")) {
        if (!text_to_number(attribute(state, attributes, "value"), &state->mean))
            state->mean = NAN;
    } else if (text_equal(name, "failed")) {
        state->failure = attribute(state, attributes, "message");
        state->is_blamed = true;
    } else if (text_equal(name, "TestCase")) {
        state->assertion = NULL;
        state->is_blamed = false;
    } else if (state->depth == 1) {
        state->program = attribute(state, attributes, "name");
    } else {
        read_outcome(state, name, attributes);
    }
}

static void start_element(void *context, const xmlChar *name, const xmlChar *prefix,
                          const xmlChar *uri, int namespace_count, const xmlChar **namespaces,
                          int attribute_count, int default_count, const xmlChar **fields) {
    (void)prefix, (void)uri, (void)namespace_count, (void)namespaces, (void)default_count;
    struct state *state = context;
    state->silent_chunks = 0;
    state->reader->line = state->first_line + (unsigned)xmlSAX2GetLineNumber(state->parser) - 1;
    if (state->depth == IMPORT_DEPTH_LIMIT) {
        reader_refuse(state->reader, "XML is nested over the limit of %d levels",
                      IMPORT_DEPTH_LIMIT);
        xmlStopParser(state->parser);
        return;
    }
    state->path_sizes[state->depth++] = state->path.size;
    read_element(state, (const char *)name, (struct attributes){fields, attribute_count});
}

static void end_element(void *context, const xmlChar *name, const xmlChar *prefix,
                        const xmlChar *uri) {
    (void)name, (void)prefix, (void)uri;
    struct state *state = context;
    struct reader *reader = state->reader;
    if (state->depth == state->benchmark_depth) {
        state->benchmark_depth = 0;
        results_select_new(reader, name_of(state));
        if (state->failure)
            results_fail(reader, state->failure);
        results_add(reader, (struct metric){.unit = UNIT_NS}, state->mean);
    }
    buffer_truncate(&state->path, state->path_sizes[--state->depth]);
    state->is_complete = state->depth == 0;
    if (state->is_complete)
        xmlStopParser(state->parser);
}

static void skip_text(void *context, const xmlChar *text, int length) {
    (void)text, (void)length;
    ((struct state *)context)->silent_chunks = 0;
}

static void ignore_error(void *context, xmlErrorPtr error) {
    (void)context, (void)error;
}

static void feed(struct state *state, const char *text) {
    struct reader *reader = state->reader;
    int problem = 0;
    for (size_t size; reader->ok && !problem && (size = strnlen(text, CHUNK_SIZE)); text += size) {
        problem = xmlParseChunk(state->parser, text, (int)size, text[size] == '\0');
        if (++state->silent_chunks > CHUNKS_PER_TAG)
            reader_refuse(reader, "an XML tag is over the limit of %d KiB",
                          CHUNK_SIZE * CHUNKS_PER_TAG / 1024);
    }
}

/* Copies one report, without what its benchmarks have printed into it. They do so after the name,
 * inside the tag, and again before the first element. */
static void copy_report(const char *text, struct buffer *out) {
    static const char OPENING[] = "<BenchmarkResults name=\"";
    const char *end = strstr(text, "</Catch");
    end = end ? strchrnul(end, '\n') : text + strlen(text);
    for (const char *tag; (tag = memmem(text, (size_t)(end - text), OPENING, strlen(OPENING)));) {
        const char *quote =
            memchr(tag + strlen(OPENING), '"', (size_t)(end - tag) - strlen(OPENING));
        const char *closing = quote ? memmem(quote, (size_t)(end - quote), "</BenchmarkResults>",
                                             strlen("</BenchmarkResults>"))
                                    : NULL;
        if (!closing)
            break;
        const char *first = memmem(quote, (size_t)(closing - quote), "<mean ", strlen("<mean "));
        if (!first)
            first = memmem(quote, (size_t)(closing - quote), "<failed ", strlen("<failed "));
        first = first ? first : closing;
        buffer_add(out, text, (size_t)(quote + 1 - text));
        buffer_add_char(out, '>');
        for (const char *left_out = quote; left_out < first; left_out++)
            if (*left_out == '\n') /* so that messages name the right line */
                buffer_add_char(out, '\n');
        buffer_add(out, first, (size_t)(closing - first));
        text = closing;
    }
    buffer_add(out, text, (size_t)(end - text));
}

/* Starts at the root element. That skips the declaration, whose encoding no longer holds, and any
 * DTD, so no entity can be defined. */
static void read_report(struct reader *reader, const char *text) {
    xmlSAXHandler handler = {
        .initialized = XML_SAX2_MAGIC,
        .startElementNs = start_element,
        .endElementNs = end_element,
        .characters = skip_text,
        .serror = (xmlStructuredErrorFunc)ignore_error,
    };
    struct state state = {.reader = reader, .first_line = reader->line};
    state.parser =
        reader_allocated(reader, xmlCreatePushParserCtxt(&handler, &state, NULL, 0, NULL));
    if (!state.parser)
        return;
    xmlCtxtUseOptions(state.parser, XML_PARSE_NONET | XML_PARSE_NOENT);
    struct buffer report = {0};
    copy_report(text, &report);
    results_start_listing(reader);
    feed(&state, buffer_text(&report));
    if (state.path.failed || report.failed)
        reader_allocated(reader, NULL);
    buffer_release(&report);
    if (!state.is_complete) {
        reader->line = state.first_line + (unsigned)xmlSAX2GetLineNumber(state.parser) - 1;
        if (strstr(text, "</Catch")) {
            reader->column = (unsigned)xmlSAX2GetColumnNumber(state.parser);
            reader_refuse(reader, "this is not well-formed XML: if tests print into it, have "
                                  "Catch2 write to a file, with -o");
        }
        reader_warn_cut_off(reader);
        reader->cursor += strlen(reader->cursor);
    }
    reader->line = state.first_line;
    xmlFreeParserCtxt(state.parser);
    buffer_release(&state.path);
}

static const char *find_root(const char *line) {
    const char *root = strstr(line, "<Catch");
    const char *rest = root ? root + strlen("<Catch") : NULL;
    return rest && (strchr(" >", *rest) || text_starts_with(rest, "2TestRun")) ? root : NULL;
}

static void read_text(struct reader *reader) {
    const char *start = reader->cursor;
    for (const char *line; (line = reader_next_line(reader)); start = reader->cursor) {
        if (find_root(line))
            read_report(reader, strstr(start, "<Catch"));
    }
}

static bool recognises_line(char *line) {
    return find_root(line) != NULL;
}

const struct importer catch2_xml_importer = {
    .name = "catch2",
    .stands_alone = true,
    .recognises_line = recognises_line,
    .read_text = read_text,
};
