/* Which library and header are the project's, and how to link with them. */
#include "core/base/text.h"
#include "engine/init/native/native.h"

#include <ctype.h>
#include <string.h>

/* What "libFoo-static.a", "foo.h" and "Foo" have in common. */
static const char *essence(struct draft *draft, const char *path) {
    struct buffer letters = {0};
    for (const char *at = basename(path); *at && *at != '.'; at++)
        if (isalnum((unsigned char)*at))
            buffer_add_char(&letters, (char)tolower((unsigned char)*at));
    const char *name = draft_finish(draft, &letters);
    name = draft_first(draft, "^(.+)(static|shared)$", name, name);
    return draft_first(draft, "^lib(.+)", name, name);
}

static struct strings project_names(const struct c_project *project) {
    struct draft *draft = project->draft;
    struct strings names = {0};
    draft_add(draft, &names, essence(draft, repo_project(draft->repo)));
    if (!project->system)
        return names;
    const char *manifest = draft_path(draft, project->folder, project->system->manifests[0]);
    const char *call =
        draft_first(draft, "^[ \t]*((project|PROJECT|AC_INIT)[ \t]*\\([['\" \t\n]*[[:alnum:]_-]+)",
                    draft_read(draft, manifest), "");
    draft_add(draft, &names, essence(draft, draft_first(draft, "([[:alnum:]_-]+)$", call, "")));
    return names;
}

static size_t count_own_sources(const struct draft *draft, const struct target *target) {
    size_t count = 0;
    for (size_t i = 0; i < target->sources.count; i++)
        count += strings_contain_sorted(&draft->own, target->sources.items[i]) &&
                 !pattern_matches(IS_NO_PART, target->sources.items[i]);
    return count;
}

/* By its name, then by its size. A static one needs nothing to be found at run time. */
const struct target *library_choose(const struct c_project *project) {
    struct draft *draft = project->draft;
    struct strings names = project_names(project);
    const struct target *best = NULL;
    size_t most = 0;
    for (size_t i = 0; i < project->targets.count; i++) {
        const struct target *target = &project->targets.items[i];
        size_t count = target->kind >= TARGET_STATIC ? count_own_sources(draft, target) : 0;
        bool is_named = strings_contain(&names, essence(draft, target->path));
        size_t score = 2 * (is_named * draft->own.count + count) + (target->kind == TARGET_STATIC);
        if (count && score > most) {
            best = target;
            most = score;
        }
    }
    return best;
}

static struct strings headers_of(struct draft *draft, const struct target *target) {
    struct includes includes = {0};
    for (size_t i = 0; i < target->sources.count; i++)
        includes_follow(draft, target->sources.items[i], &includes);
    return includes.headers;
}

static struct strings essences(struct draft *draft, const struct strings *paths) {
    struct strings names = {0};
    for (size_t i = 0; i < paths->count; i++)
        draft_append(draft, &names, essence(draft, paths->items[i]));
    return names;
}

const char *library_header(const struct c_project *project, const struct target *library) {
    struct draft *draft = project->draft;
    struct strings names = project_names(project),
                   headers = draft_search(draft, NATIVE_HEADER, NULL);
    struct strings sources = library ? library->sources : draft_search(draft, NATIVE_SOURCE, NULL);
    struct strings used = library ? headers_of(draft, library) : headers;
    struct strings stems = essences(draft, &sources), best = {0};
    if (library)
        draft_add(draft, &names, essence(draft, library->path));
    int most = 0;
    for (size_t i = 0; i < headers.count; i++) {
        const char *header = headers.items[i], *name = essence(draft, header);
        bool is_named = strings_contain(&names, name), is_used = strings_contain(&used, header);
        if (pattern_matches(IS_NO_PART "|internal|private|detail|[/_-]impl", header) ||
            (!is_named && (!is_used || pattern_matches("config|port|compat|version", name))))
            continue;
        int score = 8 * is_named + 4 * is_used + 2 * pattern_matches("(^|/)include/", header) +
                    strings_contain(&stems, name);
        if (pattern_matches(IS_AMALGAMATION, header))
            score = 1;
        if (score > most) {
            best = (struct strings){0};
            most = score;
        }
        if (score == most)
            draft_append(draft, &best, header);
    }
    return paths_topmost(&best);
}

bool target_is_cxx(const struct target *target) {
    for (size_t i = 0; i < target->sources.count; i++)
        if (pattern_matches("\\.(cc|cpp|cxx)$", target->sources.items[i]))
            return true;
    return false;
}

/* It has a source, which the others lack, that is named like one of their headers. */
static bool is_called(struct draft *draft, const struct target *part, const struct targets *callers,
                      const struct strings *header_names) {
    for (size_t i = 0; i < part->sources.count; i++) {
        const char *source = part->sources.items[i];
        bool is_lacking = true;
        for (size_t k = 0; k < callers->count; k++)
            is_lacking &= !strings_contain(&callers->items[k].sources, source);
        if (is_lacking && (strings_contain(header_names, essence(draft, source)) ||
                           strings_contain(header_names, essence(draft, part->path))))
            return true;
    }
    return false;
}

struct targets library_with_parts(const struct c_project *project, const struct target *library) {
    struct draft *draft = project->draft;
    struct targets needed = {0};
    targets_add(draft, &needed, library);
    for (size_t i = 0; i < needed.count && needed.items[i].kind == TARGET_STATIC; i++) {
        struct strings headers = headers_of(draft, &needed.items[i]);
        struct strings names = essences(draft, &headers);
        for (size_t k = 0; k < project->targets.count; k++) {
            const struct target *part = &project->targets.items[k];
            if (part->kind == TARGET_STATIC && is_called(draft, part, &needed, &names))
                targets_add(draft, &needed, part);
        }
    }
    return needed;
}

/* C goes by the compiler's own standard, since the project's may be older than wick.h. */
static bool suits(const char *flag, bool is_cxx) {
    if (text_starts_with(flag, "-std="))
        return is_cxx && pattern_matches("\\+\\+[12]", flag);
    return !text_starts_with(flag, "-O");
}

const char *library_link_line(struct draft *draft, const struct targets *libraries,
                              const struct orphan *orphan) {
    struct includes includes = {0};
    struct strings flags = {0}, links = {0};
    bool is_cxx = !text_ends_with(orphan->source, ".c"), links_cxx = false;
    struct buffer line = {0};
    for (const struct target *library = libraries->items;
         library < libraries->items + libraries->count; library++) {
        draft_merge(draft, &includes.folders, &library->folders);
        for (size_t i = 0; i < library->flags.count; i++)
            if (suits(library->flags.items[i], is_cxx))
                draft_add(draft, &flags, library->flags.items[i]);
        links_cxx |= target_is_cxx(library);
        buffer_format(&line, " %s", draft_quote(draft, library->path));
        if (library->kind == TARGET_SHARED)
            buffer_format(&line, " -Wl,-rpath,\"$PWD\"/%s",
                          draft_quote(draft, draft_folder(draft, library->path)));
        else
            draft_merge(draft, &links, &library->links);
    }
    if (links_cxx && !is_cxx)
        draft_add(draft, &links, "-lstdc++");
    draft_add(draft, &links, "-lm");
    for (size_t i = 0; i < links.count; i++) {
        buffer_add_char(&line, ' ');
        text_add_shell_word(&line, links.items[i]);
    }
    includes_follow(draft, orphan->source, &includes);
    draft_append(draft, &flags, draft_quote(draft, orphan->source));
    return draft_format(
        draft, "%s -O2 $WICK_CFLAGS%s %s%s %s -o %s", is_cxx ? "${CXX:-c++}" : "${CC:-cc}",
        draft_quote_all(draft, " -I", &includes.folders), draft_join(draft, &flags, " "),
        draft_finish(draft, &line), orphan->links, orphan->program);
}
