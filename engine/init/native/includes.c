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
    struct strings candidates = {0};
    for (size_t i = 0; i < draft->paths.count && !text_equal(name, "wick.h"); i++) {
        const char *home = folder_for(draft, draft->paths.items[i], name);
        /* A stand-in for a system header, such as compat/stdint.h, must stay off the path. */
        if (home && (*written == '"' || pattern_matches("^(\\.|src|lib)$|include$", home)))
            draft_append(draft, &candidates, draft->paths.items[i]);
    }
    const char *header = paths_topmost(&candidates);
    *folder = header ? folder_for(draft, header, name) : NULL;
    return header;
}

void includes_follow(struct draft *draft, const char *file, struct includes *includes) {
    struct strings written =
        draft_collect(draft, "^[ \t]*#[ \t]*include[ \t]*([\"<][^\">]+)", draft_read(draft, file));
    for (size_t i = 0; i < written.count && !draft->failed; i++) {
        const char *folder, *header = resolve(draft, file, written.items[i], &folder);
        if (folder)
            draft_add(draft, &includes->folders, folder);
        if (header && !strings_contain(&includes->headers, header)) {
            draft_append(draft, &includes->headers, header);
            includes_follow(draft, header, includes);
        }
    }
}

/* A source that shares a header with the program is taken to be part of it. */
static struct strings list_sources(struct draft *draft, const char *first,
                                   struct includes *includes) {
    struct strings sources = {0};
    struct includes *own = arena_alloc(draft->arena, draft->paths.count + 1, sizeof *own);
    draft->failed |= !own;
    draft_append(draft, &sources, first);
    includes_follow(draft, first, includes);
    for (size_t i = 0; own && includes->headers.count && i < draft->paths.count; i++) {
        const char *path = draft->paths.items[i];
        if (pattern_matches(NATIVE_SOURCE, path) && !pattern_matches(IS_NO_PART, path) &&
            !pattern_matches(DEFINES_MAIN, draft_read(draft, path)))
            includes_follow(draft, path, &own[i]);
    }
    for (size_t known = 0; own && known < includes->headers.count; known++) {
        for (size_t i = 0; i < draft->paths.count; i++) {
            if (!strings_contain(&own[i].headers, includes->headers.items[known]))
                continue;
            draft_add(draft, &sources, draft->paths.items[i]);
            draft_merge(draft, &includes->headers, &own[i].headers);
            draft_merge(draft, &includes->folders, &own[i].folders);
            own[i] = (struct includes){0};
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
