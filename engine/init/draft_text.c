/* A draft's texts, lists, shell words and paths. */
#include "core/base/text.h"
#include "engine/init/project.h"

#include <regex.h>
#include <string.h>

enum { PATTERN_FLAGS = REG_EXTENDED | REG_NEWLINE };

bool pattern_matches(const char *pattern, const char *text) {
    regex_t compiled;
    if (regcomp(&compiled, pattern, PATTERN_FLAGS | REG_NOSUB) != 0)
        return false;
    bool matches = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return matches;
}

struct strings draft_collect(struct draft *draft, const char *pattern, const char *text) {
    struct strings groups = {0};
    regex_t compiled;
    if (regcomp(&compiled, pattern, PATTERN_FLAGS) != 0) {
        draft->failed = true;
        return groups;
    }
    regoff_t end = (regoff_t)strlen(text);
    regmatch_t match[2] = {{0, end}};
    while (match[0].rm_so < end && regexec(&compiled, text, 2, match, REG_STARTEND) == 0) {
        regoff_t start = match[1].rm_so;
        draft_append(draft, &groups,
                     draft_format(draft, "%.*s", (int)(match[1].rm_eo - start), text + start));
        match[0] = (regmatch_t){match[0].rm_eo, end};
    }
    regfree(&compiled);
    return groups;
}

const char *draft_first(struct draft *draft, const char *pattern, const char *text,
                        const char *otherwise) {
    struct strings groups = draft_collect(draft, pattern, text);
    return groups.count ? groups.items[0] : otherwise;
}

const char *draft_finish(struct draft *draft, struct buffer *buffer) {
    const char *text = buffer_finish(buffer, draft->arena);
    draft->failed |= !text;
    return text ? text : "";
}

const char *draft_format(struct draft *draft, const char *format, ...) {
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    return draft_finish(draft, &text);
}

void draft_append(struct draft *draft, struct strings *list, const char *text) {
    struct error exhausted;
    draft->failed |= !strings_add(draft->arena, list, text, &exhausted);
}

void draft_add(struct draft *draft, struct strings *list, const char *text) {
    if (!strings_contain(list, text))
        draft_append(draft, list, text);
}

void draft_merge(struct draft *draft, struct strings *list, const struct strings *others) {
    for (size_t i = 0; i < others->count; i++)
        draft_add(draft, list, others->items[i]);
}

const char *draft_join(struct draft *draft, const struct strings *list, const char *separator) {
    struct buffer text = {0};
    for (size_t i = 0; i < list->count; i++)
        buffer_format(&text, "%s%s", i ? separator : "", list->items[i]);
    return draft_finish(draft, &text);
}

const char *draft_quote(struct draft *draft, const char *word) {
    struct buffer quoted = {0};
    buffer_add_text(&quoted, *word == '-' ? "./" : "");
    text_add_shell_word(&quoted, word);
    return draft_finish(draft, &quoted);
}

const char *draft_quote_all(struct draft *draft, const char *before, const struct strings *words) {
    struct buffer line = {0};
    for (size_t i = 0; i < words->count; i++)
        buffer_format(&line, "%s%s", before, draft_quote(draft, words->items[i]));
    return draft_finish(draft, &line);
}

const char *draft_in_folder(struct draft *draft, const char *folder, const char *line) {
    if (text_equal(folder, "."))
        return line;
    return draft_format(draft, "cd %s && %s", draft_quote(draft, folder), line);
}

const char *draft_in_subshell(struct draft *draft, const char *folder, const char *line) {
    if (text_equal(folder, "."))
        return line;
    return draft_format(draft, "(%s)", draft_in_folder(draft, folder, line));
}

const char *draft_path(struct draft *draft, const char *folder, const char *name) {
    const char *rest = *name == '/' ? name : draft_format(draft, "%s/%s", folder, name);
    struct buffer path = {0};
    buffer_add_text(&path, *rest == '/' ? "/" : "");
    size_t root = path.size, depth = 0;
    for (size_t length; *(rest += strspn(rest, "/")); rest += length) {
        length = strcspn(rest, "/");
        bool is_parent = length == 2 && text_starts_with(rest, "..");
        if (is_parent && depth > 0) {
            const char *kept = buffer_text(&path), *slash = strrchr(kept + root, '/');
            buffer_truncate(&path, slash ? (size_t)(slash - kept) : root);
            depth--;
        } else if (length > 1 || *rest != '.') {
            buffer_format(&path, "%s%.*s", path.size > root ? "/" : "", (int)length, rest);
            depth += !is_parent;
        }
    }
    buffer_add_text(&path, path.size ? "" : ".");
    return draft_finish(draft, &path);
}

const char *draft_folder(struct draft *draft, const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? draft_format(draft, "%.*s", (int)(slash - path), path) : ".";
}

const char *draft_stem(struct draft *draft, const char *path) {
    const char *name = basename(path), *dot = strrchr(name, '.');
    return dot && dot != name ? draft_format(draft, "%.*s", (int)(dot - name), name) : name;
}

const char *rest_in_folder(const char *folder, const char *path) {
    if (text_equal(folder, "."))
        return path;
    if (text_equal(folder, path))
        return ".";
    size_t length = strlen(folder);
    return text_starts_with(path, folder) && path[length] == '/' ? path + length + 1 : NULL;
}

const char *draft_relative(struct draft *draft, const char *folder, const char *path) {
    const char *up = ".";
    for (; !rest_in_folder(folder, path); folder = draft_folder(draft, folder))
        up = draft_path(draft, up, "..");
    return draft_path(draft, up, rest_in_folder(folder, path));
}

static size_t depth_of(const char *path) {
    size_t depth = 0;
    for (; *path; path++)
        depth += *path == '/';
    return depth;
}

const char *paths_topmost(const struct strings *paths) {
    const char *topmost = NULL;
    for (size_t i = 0; i < paths->count; i++)
        if (!topmost || depth_of(paths->items[i]) < depth_of(topmost))
            topmost = paths->items[i];
    return topmost;
}
