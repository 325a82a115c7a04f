#include "runner/config.h"

#include "core/base/text.h"

#include <string.h>
#include <yaml.h>

/* Aliases can make a small file endless or enormous. */
enum { DEEPEST = 32, MOST_NODES = 100000 };

struct conversion {
    struct arena *arena;
    yaml_document_t document;
    const char *file;
    size_t nodes;
    struct error *err;
};

static bool convert(struct conversion *conversion, int index, unsigned depth, struct setting *out);

static bool convert_scalar(struct conversion *conversion, const yaml_node_t *node,
                           struct setting *out) {
    const char *text = (const char *)node->data.scalar.value;
    if (node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
        (!*text || text_equal(text, "~") || text_equal(text, "null")))
        return true;
    if (strlen(text) != node->data.scalar.length)
        return fail_setting(conversion->err, out, "text cannot hold a NUL character");
    out->kind = SETTING_TEXT;
    out->text = arena_text(conversion->arena, text);
    return out->text || fail_memory(conversion->err);
}

static bool add_child(struct conversion *conversion, struct setting *parent,
                      const struct setting *child) {
    struct setting *slot = ARENA_APPEND(conversion->arena, parent->children, parent->child_count);
    if (!slot)
        return fail_memory(conversion->err);
    *slot = *child;
    return true;
}

static bool convert_list(struct conversion *conversion, const yaml_node_t *node, unsigned depth,
                         struct setting *out) {
    out->kind = SETTING_LIST;
    for (const int *item = node->data.sequence.items.start; item < node->data.sequence.items.top;
         item++) {
        struct setting child = {.key = out->key};
        if (!convert(conversion, *item, depth + 1, &child) || !add_child(conversion, out, &child))
            return false;
    }
    return true;
}

static const struct setting *find_key(const struct setting *map, const char *key) {
    for (size_t i = 0; i < map->child_count; i++)
        if (text_equal(map->children[i].key, key))
            return &map->children[i];
    return NULL;
}

static bool convert_map(struct conversion *conversion, const yaml_node_t *node, unsigned depth,
                        struct setting *out) {
    struct setting merged = {0}; /* from "<<: *anchor" */
    out->kind = SETTING_MAP;
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        struct setting key = {0};
        if (!convert(conversion, pair->key, depth + 1, &key))
            return false;
        if (key.kind != SETTING_TEXT)
            return fail_setting(conversion->err, &key, "a key must be text");
        const struct setting *earlier = find_key(out, key.text);
        if (earlier)
            return fail_setting(conversion->err, &key, "'%s' is already set on line %u", key.text,
                                earlier->line);
        struct setting child = {.key = key.text};
        if (!convert(conversion, pair->value, depth + 1, &child))
            return false;
        child.line = key.line;
        if (text_equal(key.text, "<<") && child.kind == SETTING_MAP)
            merged = child;
        else if (!add_child(conversion, out, &child))
            return false;
    }
    for (size_t i = 0; i < merged.child_count; i++)
        if (!find_key(out, merged.children[i].key) &&
            !add_child(conversion, out, &merged.children[i]))
            return false;
    return true;
}

static bool convert(struct conversion *conversion, int index, unsigned depth, struct setting *out) {
    const yaml_node_t *node = yaml_document_get_node(&conversion->document, index);
    out->file = conversion->file;
    out->line = node ? (unsigned)node->start_mark.line + 1 : 1;
    if (!node)
        return true;
    if (depth > DEEPEST || ++conversion->nodes > MOST_NODES)
        return fail_setting(conversion->err, out, "over %d levels of nesting or %d values", DEEPEST,
                            MOST_NODES);
    if (node->type == YAML_SEQUENCE_NODE)
        return convert_list(conversion, node, depth, out);
    if (node->type == YAML_MAPPING_NODE)
        return convert_map(conversion, node, depth, out);
    return convert_scalar(conversion, node, out);
}

static bool fail_syntax(const yaml_parser_t *parser, const char *file, const char *text,
                        struct error *err) {
    if (parser->error == YAML_READER_ERROR) {
        struct text_place place = text_place(text, parser->problem_offset);
        return fail(err, "%s: line %u, column %u: YAML does not allow this character: remove it",
                    file, place.line, place.column);
    }
    if (!parser->problem)
        return fail_memory(err);
    const char *advice = "";
    if (strstr(parser->problem, "cannot start any token") || strstr(parser->problem, "tab char"))
        advice = ": indent with spaces, and quote text that starts with a symbol";
    else if (parser->context && strstr(parser->context, "alias"))
        advice = ": quote a pattern that starts with *";
    else if (strstr(parser->problem, "mapping values"))
        advice = ": check the indentation, and quote text that holds ': '";
    return fail(err, "%s:%zu: invalid YAML, %s%s", file, parser->problem_mark.line + 1,
                parser->problem, advice);
}

/* libyaml's loader takes quadratic time over deep nesting, so that is refused on the way in. */
static bool check_shape(const char *file, const char *text, size_t size, struct error *err) {
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return fail_memory(err);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, size);
    bool ok = true;
    int depth = 0;
    int documents = 0;
    for (yaml_event_type_t type = YAML_NO_EVENT; ok && type != YAML_STREAM_END_EVENT;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event)) {
            ok = fail_syntax(&parser, file, text, err);
            break;
        }
        type = event.type;
        depth += type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
        depth -= type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT;
        documents += type == YAML_DOCUMENT_START_EVENT;
        size_t line = event.start_mark.line + 1;
        if (depth > DEEPEST)
            ok = fail(err, "%s:%zu: over %d levels of nesting", file, line, DEEPEST);
        else if (documents > 1 && depth > 0)
            ok = fail(err, "%s:%zu: a second YAML document: remove the '---'", file, line);
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    return ok;
}

static bool load(struct arena *arena, const char *file, const char *text, size_t size,
                 const struct setting **top, struct error *err) {
    struct conversion conversion = {.arena = arena, .file = arena_text(arena, file), .err = err};
    struct setting *root = ARENA_NEW(arena, struct setting);
    yaml_parser_t parser;
    if (!conversion.file || !root || !yaml_parser_initialize(&parser))
        return fail_memory(err);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, size);
    bool ok =
        yaml_parser_load(&parser, &conversion.document) || fail_syntax(&parser, file, text, err);
    if (ok) {
        root->key = "";
        ok = convert(&conversion, 1, 0, root);
        yaml_document_delete(&conversion.document);
    }
    yaml_parser_delete(&parser);
    *top = root;
    return ok;
}

bool yaml_read(struct arena *arena, const char *file, const char *bytes, size_t size,
               const struct setting **top, struct error *err) {
    struct buffer text = {0};
    bool ok = text_from_bytes(file, bytes, size, &text, err) &&
              check_shape(file, buffer_text(&text), text.size, err) &&
              load(arena, file, buffer_text(&text), text.size, top, err);
    buffer_release(&text);
    return ok;
}
