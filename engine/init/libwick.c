/* Programs that use wick.h. Their other sources are found by following #include lines. */
#include "core/base/files.h"
#include "core/base/text.h"
#include "engine/init/project.h"

#include <string.h>

#define SOURCE "\\.(c|cc|cpp|cxx)$"
#define INCLUDE "^[ \t]*#[ \t]*include[ \t]*"

static const char DEFINES_MAIN[] = "^(int[ \t]+)?main[ \t]*\\(";
/* These use the library without being part of it, or are for another system. */
static const char IS_NO_PART[] =
    "(^|[/_.-])(tests?|examples?|samples?|fuzz[a-z]*|docs?|win|win32|windows|darwin)[/_.-]";

struct program {
    struct draft *draft;
    struct strings sources;
    struct strings headers;
    struct strings folders; /* for -I */
};

/* The folder in which `name` is `path`; NULL if there is none. */
static const char *folder_for(struct arena *arena, const char *path, const char *name) {
    if (text_equal(path, name))
        return ".";
    size_t length = strlen(path) - strlen(name);
    bool fits = text_ends_with(path, name) && path[length - 1] == '/';
    return fits ? arena_slice(arena, path, length - 1) : NULL;
}

static const char *beside(struct draft *draft, const char *file, const char *name) {
    const char *folder = path_parent(draft->arena, file);
    for (; folder && text_starts_with(name, "../"); name += 3)
        folder = path_parent(draft->arena, folder);
    return draft_path(draft, folder, name);
}

/* `written` starts with the include's opening quote or bracket. `*header` is NULL for one that is
 * not in the repository, and `*folder` for one that needs no -I. */
static void resolve(struct draft *draft, const char *file, const char *written, const char **header,
                    const char **folder) {
    const char *name = written + 1;
    *folder = NULL;
    *header = *written == '"' ? beside(draft, file, name) : NULL;
    if (*header && strings_contain(&draft->paths, *header))
        return;
    for (size_t i = 0; i < draft->paths.count && !text_equal(name, "wick.h"); i++) {
        *header = draft->paths.items[i];
        *folder = folder_for(draft->arena, *header, name);
        /* A stand-in for a system header, such as compat/stdint.h, must stay off the path. */
        if (*folder && (*written == '"' || pattern_matches("^(\\.|src|lib)$|include$", *folder)))
            return;
    }
    *header = *folder = NULL;
}

static bool list_includes(struct draft *draft, const char *file, struct strings *includes,
                          struct error *err) {
    return pattern_collect(draft->arena, INCLUDE "([\"<][^\">]+)", draft_read(draft, file),
                           includes, err);
}

static bool follow_includes(struct program *program, const char *file, struct error *err) {
    struct draft *draft = program->draft;
    struct strings includes = {0};
    if (!list_includes(draft, file, &includes, err))
        return false;
    for (size_t i = 0; i < includes.count; i++) {
        const char *header, *folder;
        resolve(draft, file, includes.items[i], &header, &folder);
        if (folder && !draft_add(draft, &program->folders, folder, err))
            return false;
        if (header && !strings_contain(&program->headers, header) &&
            !(draft_add(draft, &program->headers, header, err) &&
              follow_includes(program, header, err)))
            return false;
    }
    return true;
}

/* A source that shares a header with the program is taken to be part of it. */
static bool shares_header(struct program *program, const char *source, bool *shares,
                          struct error *err) {
    struct program alone = {.draft = program->draft};
    *shares = false;
    if (!follow_includes(&alone, source, err))
        return false;
    for (size_t i = 0; i < alone.headers.count; i++)
        *shares = *shares || strings_contain(&program->headers, alone.headers.items[i]);
    return true;
}

static bool add_source(struct program *program, const char *source, struct error *err) {
    return draft_add(program->draft, &program->sources, source, err) &&
           follow_includes(program, source, err);
}

static bool add_library_sources(struct program *program, struct error *err) {
    struct draft *draft = program->draft;
    for (size_t known = 0; known < program->headers.count;) {
        known = program->headers.count;
        for (size_t i = 0; i < draft->paths.count; i++) {
            const char *path = draft->paths.items[i];
            bool shares;
            if (!pattern_matches(SOURCE, path) || pattern_matches(IS_NO_PART, path) ||
                strings_contain(&program->sources, path) ||
                pattern_matches(DEFINES_MAIN, draft_read(draft, path)))
                continue;
            if (!shares_header(program, path, &shares, err) ||
                (shares && !add_source(program, path, err)))
                return false;
        }
    }
    return true;
}

static void add_word(struct buffer *line, const char *before, const char *word) {
    buffer_add_text(line, before);
    buffer_add_text(line, *word == '-' ? "./" : "");
    text_add_shell_word(line, word);
}

static const char *compile_line(const struct program *program, const char *output) {
    bool is_cxx = false;
    for (size_t i = 0; i < program->sources.count; i++)
        is_cxx = is_cxx || !text_ends_with(program->sources.items[i], ".c");
    struct buffer line = {0};
    buffer_format(&line, "%s -O2 $WICK_CFLAGS", is_cxx ? "${CXX:-c++}" : "${CC:-cc}");
    for (size_t i = 0; i < program->folders.count; i++)
        add_word(&line, " -I", program->folders.items[i]);
    for (size_t i = 0; i < program->sources.count; i++) {
        const char *source = program->sources.items[i];
        bool needs_language = is_cxx && text_ends_with(source, ".c");
        /* A source that another includes is compiled there. */
        if (i > 0 && strings_contain(&program->headers, source))
            continue;
        add_word(&line, needs_language ? " -x c " : " ", source);
        buffer_add_text(&line, needs_language ? " -x none" : "");
    }
    add_word(&line, " $WICK_LIBS -lm -o ", output);
    return buffer_finish(&line, program->draft->arena);
}

static bool add_program(struct draft *draft, const char *name, const char *source,
                        struct error *err) {
    struct program program = {.draft = draft};
    const char *output = arena_format(draft->arena, "./wick-bench-%zu", draft->suites.count + 1);
    if (!output)
        return fail_memory(err);
    return add_source(&program, source, err) && add_library_sources(&program, err) &&
           draft_add(draft, &draft->build, compile_line(&program, output), err) &&
           draft_add(draft, &draft->benchmarks, source, err) &&
           draft_add_suite(draft, name, (const char *[]){"worker", output, NULL}, err);
}

static bool find(struct draft *draft, struct error *err) {
    struct strings mains = {0};
    if (!draft_search(draft, SOURCE, "(return|=|exit\\()[ \t]*wick_main[ \t]*\\(", &mains, err))
        return false;
    for (size_t i = 0; i < mains.count; i++)
        if (!add_program(draft, draft_stem(draft, mains.items[i]), mains.items[i], err))
            return false;
    return !mains.count ||
           draft_add(
               draft, &draft->plan->notes,
               "`build` was worked out from #include lines: give it the flags of your release",
               err);
}

static bool start(struct draft *draft, struct error *err) {
    static const char path[] = "benchmarks/wick_bench.c";
    return draft_add_starter(draft, path, "", err) && add_program(draft, "bench", path, err);
}

const struct project_kind libwick_project = {
    .name = "wick.h", .manifest = SOURCE, .sources = SOURCE, .find = find, .start = start};
