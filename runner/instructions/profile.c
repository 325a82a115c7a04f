/* Reads the callgrind format, as written with one event and with lines for positions. */
#include "runner/instructions/profile.h"

#include "core/base/text.h"

#include <stdlib.h>
#include <string.h>

enum { HIGHEST_ID = 1 << 24, NAMES_IN_PAGE = 1024 };

/* A name is spelled out once, as "(7) name", and is "(7)" from then on. */
struct name {
    bool is_defined;
    const char *text;
    size_t context; /* for a function */
};

/* In pages, so that one high number does not cost the memory of all below it. */
struct names {
    struct name **pages;
    size_t page_count;
};

struct reader {
    struct arena *arena;
    struct profile *profile;
    struct names objects, files, functions;

    const char *object;
    const char *file;
    const char *line_file; /* differs from `file` in inlined code */
    long long line;
    struct line_cost own_line; /* the function's latest in the checkout, past inlined libraries */
    size_t context;
    size_t callee;
    bool has_context, has_callee;
    bool in_call; /* the next cost is the callee's */
    double sum;
    bool is_complete;
};

/* `*spelling` is NULL unless this is where the name is defined. */
static bool look_up(struct reader *reader, struct names *names, char *value, struct name **name,
                    char **spelling, struct error *err) {
    char *end = value;
    unsigned long id = *value == '(' ? strtoul(value + 1, &end, 10) : 0;
    if (end == value || *end != ')' || id > HIGHEST_ID)
        return fail(err, "expected a name's number, not '%s'", value);
    while (names->page_count <= id / NAMES_IN_PAGE)
        if (!ARENA_APPEND(reader->arena, names->pages, names->page_count))
            return fail_memory(err);
    struct name **page = &names->pages[id / NAMES_IN_PAGE];
    if (!*page && !(*page = arena_alloc(reader->arena, NAMES_IN_PAGE, sizeof **page)))
        return fail_memory(err);
    *name = &(*page)[id % NAMES_IN_PAGE];
    *spelling = NULL;
    if ((*name)->is_defined)
        return true;
    if (end[1] != ' ')
        return fail(err, "name %lu is used before it is defined", id);
    (*name)->is_defined = true;
    *spelling = end + 2;
    return true;
}

static bool read_path(struct reader *reader, struct names *names, char *value, const char **path,
                      struct error *err) {
    struct name *name;
    char *spelling;
    if (!look_up(reader, names, value, &name, &spelling, err))
        return false;
    if (spelling)
        name->text = name_of_file(spelling, reader->profile->checkout);
    *path = name->text;
    return true;
}

static bool read_function(struct reader *reader, char *value, size_t *index, struct error *err) {
    struct profile *profile = reader->profile;
    struct name *name;
    char *spelling;
    if (!look_up(reader, &reader->functions, value, &name, &spelling, err))
        return false;
    if (spelling) {
        name->context = profile->context_count;
        struct context *context =
            ARENA_APPEND(reader->arena, profile->contexts, profile->context_count);
        if (!context)
            return fail_memory(err);
        context->function = name_of_function(spelling);
    }
    *index = name->context;
    return true;
}

static bool enter_function(struct reader *reader, char *value, struct error *err) {
    if (!read_function(reader, value, &reader->context, err))
        return false;
    struct context *context = &reader->profile->contexts[reader->context];
    context->object = reader->object;
    context->file = reader->line_file = reader->file;
    reader->own_line = (struct line_cost){0};
    reader->has_context = true;
    return true;
}

static bool read_assignment(struct reader *reader, const char *key, char *value,
                            struct error *err) {
    const char *unused;
    if (text_equal(key, "ob"))
        return read_path(reader, &reader->objects, value, &reader->object, err);
    if (text_equal(key, "fl"))
        return read_path(reader, &reader->files, value, &reader->file, err);
    if (text_equal(key, "fi") || text_equal(key, "fe"))
        return read_path(reader, &reader->files, value, &reader->line_file, err);
    if (text_equal(key, "fn"))
        return enter_function(reader, value, err);
    /* A callee's own entry says where it is, but these may define names for later. */
    if (text_equal(key, "cob"))
        return read_path(reader, &reader->objects, value, &unused, err);
    if (text_equal(key, "cfi") || text_equal(key, "cfl"))
        return read_path(reader, &reader->files, value, &unused, err);
    if (text_equal(key, "cfn")) {
        reader->has_callee = true;
        return read_function(reader, value, &reader->callee, err);
    }
    reader->in_call = text_equal(key, "calls") && reader->has_callee;
    return reader->in_call || fail(err, "unexpected '%s='", key);
}

static bool add_cost(struct reader *reader, double count, struct error *err) {
    struct context *context = &reader->profile->contexts[reader->context];
    double cost = count / reader->profile->operations;
    if (is_in_checkout(reader->line_file))
        reader->own_line = (struct line_cost){reader->line_file, (unsigned)reader->line, 0};
    if (reader->in_call) {
        struct call *call = ARENA_APPEND(reader->arena, context->calls, context->call_count);
        if (!call)
            return fail_memory(err);
        *call = (struct call){reader->callee, cost, reader->own_line.file, reader->own_line.line};
        reader->in_call = false;
        return true;
    }
    struct line_cost *line = ARENA_APPEND(reader->arena, context->lines, context->line_count);
    if (!line)
        return fail_memory(err);
    *line = (struct line_cost){reader->line_file, (unsigned)reader->line, cost};
    context->own += cost;
    reader->sum += count;
    return true;
}

/* "LINE COUNT", where LINE may be "+2", "-2" or "*", relative to the one before. */
static bool read_cost(struct reader *reader, char *text, struct error *err) {
    char *end = text + 1;
    long long position = *text == '*' ? 0 : strtoll(text, &end, 10);
    bool is_relative = strchr("+-*", *text);
    double count = 0;
    if (!reader->has_context || position < -(long long)UINT32_MAX || position > UINT32_MAX ||
        (*end && !text_to_number(text_trim(end), &count)) || count < 0 ||
        count > (double)UINT64_MAX)
        return fail(err, "unexpected cost '%s'", text);
    reader->line = position + (is_relative ? reader->line : 0);
    return add_cost(reader, count, err);
}

static bool read_header(struct reader *reader, const char *key, const char *value,
                        struct error *err) {
    if ((text_equal(key, "events") && !text_equal(value, "Ir")) ||
        (text_equal(key, "positions") && !text_equal(value, "line")))
        return fail(err, "unexpected %s '%s'", key, value);
    if (!text_equal(key, "totals"))
        return true;
    double total;
    reader->is_complete = text_to_number(value, &total) && total == reader->sum;
    return reader->is_complete || fail(err, "the costs add up to %.0f, not %s", reader->sum, value);
}

static bool read_line(struct reader *reader, char *text, struct error *err) {
    if (!*text || *text == '#')
        return true;
    if (strchr("0123456789+-*", *text))
        return read_cost(reader, text, err);
    char *mark = text + strcspn(text, "=:");
    char separator = *mark;
    if (!separator)
        return fail(err, "unexpected '%s'", text);
    *mark = '\0';
    return separator == '=' ? read_assignment(reader, text, mark + 1, err)
                            : read_header(reader, text, text_trim(mark + 1), err);
}

/* Addresses change from build to build, so all of an object's unnamed code is one function. */
static bool name_the_unnamed(struct arena *arena, struct profile *profile, size_t first,
                             struct error *err) {
    for (size_t i = first; i < profile->context_count; i++) {
        struct context *context = &profile->contexts[i];
        if (context->function)
            continue;
        context->function = context->object
                                ? arena_format(arena, "(unnamed in %s)", basename(context->object))
                                : "(unnamed)";
        if (!context->function)
            return fail_memory(err);
    }
    return true;
}

bool profile_add(struct arena *arena, struct profile *profile, char *text, struct error *err) {
    struct reader reader = {.arena = arena, .profile = profile};
    size_t first = profile->context_count;
    bool in_command = false;
    unsigned number = 1;
    for (char *line; (line = text_next_line(&text)); number++) {
        /* The command is written as it was given, and a shell line may hold newlines. */
        in_command = in_command ? !text_starts_with(line, "part:") : text_starts_with(line, "cmd:");
        if (!in_command && !read_line(&reader, line, err))
            return fail_within(err, "cannot read callgrind's output: line %u", number);
    }
    if (!reader.is_complete)
        return fail(err, "callgrind's output is cut short: check that the disk has room");
    profile->total += reader.sum / profile->operations;
    return name_the_unnamed(arena, profile, first, err);
}

bool profile_ran(const struct profile *profile, const char *function) {
    for (size_t i = 0; i < profile->context_count; i++)
        if (profile->contexts[i].own > 0 && text_equal(profile->contexts[i].function, function))
            return true;
    return false;
}
