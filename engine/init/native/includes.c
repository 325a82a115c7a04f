/* What #include lines tell about a program. */
#include "core/base/text.h"
#include "engine/init/native/native.h"

#include <string.h>

static const char DEFINES_MAIN[] = "^(int[ \t]+)?main[ \t]*\\(";

/* The folder in which `name` is `path`; NULL if there is none. */
static const char *folder_for(struct draft *draft, const char *path, const char *name) {
    if (text_equal(path, name))
        return ".";
    size_t length = strlen(path) - strlen(name);
    bool fits = text_ends_with(path, name) && path[length - 1] == '/';
    return fits ? draft_format(draft, "%.*s", (int)length - 1, path) : NULL;
}

/* `written` starts with the include's opening quote or bracket. NULL for a header that is not in
 * the repository. `*folder` is NULL for one that needs no -I. */
static const char *resolve(struct draft *draft, const char *file, const char *written,
                           const char **folder) {
    const char *name = written + 1, *beside = draft_folder(draft, file);
    *folder = NULL;
    if (*written == '"' && draft_has(draft, beside, name))
        return draft_path(draft, beside, name);
    struct strings candidates = {0}, amalgamations = {0};
    for (size_t i = 0; i < draft->paths.count && !text_equal(name, "wick.h"); i++) {
        const char *home = folder_for(draft, draft->paths.items[i], name);
        /* A stand-in for a system header, such as compat/stdint.h, must stay off the path. */
        if (home && (*written == '"' || pattern_matches("^(\\.|src|lib)$|include$", home)))
            draft_append(draft,
                         pattern_matches(IS_AMALGAMATION, draft->paths.items[i]) ? &amalgamations
                                                                                 : &candidates,
                         draft->paths.items[i]);
    }
    const char *header = paths_topmost(candidates.count ? &candidates : &amalgamations);
    *folder = header ? folder_for(draft, header, name) : NULL;
    return header;
}

static struct includes read_includes(struct draft *draft, const char *file) {
    struct includes direct = {0};
    struct strings written =
        draft_collect(draft, "^[ \t]*#[ \t]*include[ \t]*([\"<][^\">]+)", draft_read(draft, file));
    for (size_t i = 0; i < written.count; i++) {
        const char *folder, *header = resolve(draft, file, written.items[i], &folder);
        if (folder)
            draft_add(draft, &direct.folders, folder);
        if (header)
            draft_add(draft, &direct.headers, header);
    }
    return direct;
}

void includes_follow(struct draft *draft, const char *file, struct includes *includes) {
    struct includes direct = read_includes(draft, file);
    draft_merge(draft, &includes->folders, &direct.folders);
    for (size_t i = 0; i < direct.headers.count && !draft->failed; i++) {
        if (strings_contain(&includes->headers, direct.headers.items[i]))
            continue;
        draft_append(draft, &includes->headers, direct.headers.items[i]);
        includes_follow(draft, direct.headers.items[i], includes);
    }
}

/* A library's file may end with a self-test that only a macro switches on. */
bool source_is_program(struct draft *draft, const char *path) {
    const char *text = draft_read(draft, path);
    const char *header = draft_format(draft, "%s.h", draft_stem(draft, path));
    return pattern_matches(DEFINES_MAIN, text) &&
           !(draft_has(draft, draft_folder(draft, path), header) &&
             pattern_matches("^#[ \t]*if(def)?[ \t][^!]*(TEST|MAIN)", text));
}

/* For each of the draft's paths, what it includes itself; nothing if it cannot be part of the
 * library. NULL when memory runs out. */
static struct strings *read_all_includes(struct draft *draft) {
    struct strings *all = arena_alloc(draft->arena, draft->paths.count + 1, sizeof *all);
    draft->failed |= !all;
    for (size_t i = 0; all && i < draft->paths.count; i++) {
        const char *path = draft->paths.items[i];
        if (pattern_matches(NATIVE_SOURCE "|" NATIVE_HEADER, path) &&
            !pattern_matches(IS_NO_PART, path) && !source_is_program(draft, path))
            all[i] = read_includes(draft, path).headers;
    }
    return all;
}

/* A source that leads to one of the program's headers is taken to be part of it. */
static struct strings list_sources(struct draft *draft, const char *first,
                                   struct includes *includes) {
    struct strings sources = {0}, leading = {0};
    draft_append(draft, &sources, first);
    includes_follow(draft, first, includes);
    struct strings *all = includes->headers.count ? read_all_includes(draft) : NULL;
    draft_merge(draft, &leading, &includes->headers);
    for (size_t known = 0; all && known < leading.count; known++) {
        for (size_t i = 0; i < draft->paths.count; i++) {
            const char *path = draft->paths.items[i];
            if (!strings_contain(&all[i], leading.items[known]))
                continue;
            all[i] = (struct strings){0};
            draft_add(draft, &leading, path);
            if (!pattern_matches(NATIVE_SOURCE, path))
                continue;
            size_t before = includes->headers.count;
            draft_add(draft, &sources, path);
            includes_follow(draft, path, includes);
            for (size_t k = before; k < includes->headers.count; k++)
                draft_add(draft, &leading, includes->headers.items[k]);
        }
    }
    return sources;
}

const char *includes_compile_line(struct draft *draft, const struct orphan *orphan) {
    struct includes includes = {0};
    struct target program = {.sources = list_sources(draft, orphan->source, &includes)};
    bool is_cxx = target_is_cxx(&program);
    struct buffer line = {0};
    buffer_format(&line, "%s -O2 $WICK_CFLAGS%s", is_cxx ? "${CXX:-c++}" : "${CC:-cc}",
                  draft_quote_all(draft, " -I", &includes.folders));
    for (size_t i = 0; i < program.sources.count; i++) {
        const char *source = program.sources.items[i];
        /* A source that another includes is compiled there. */
        if (i == 0 || !strings_contain(&includes.headers, source))
            buffer_format(&line,
                          is_cxx && text_ends_with(source, ".c") ? " -x c %s -x none" : " %s",
                          draft_quote(draft, source));
    }
    buffer_format(&line, " %s -lm -o %s", orphan->links, orphan->program);
    return draft_finish(draft, &line);
}
