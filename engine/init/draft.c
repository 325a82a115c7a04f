#include "core/base/embedded.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "engine/init/project.h"

#include <ctype.h>
#include <regex.h>
#include <string.h>

enum { LARGEST_SOURCE = 4 << 20, PATTERN_FLAGS = REG_EXTENDED | REG_NEWLINE };

static const char FOREIGN_FOLDER[] = "(^|/)(vendor|third[_-]?party|3rd[_-]?party|extern|external|"
                                     "_?deps|node_modules|site-packages|testdata|\\.[^/]+)/";

extern const struct embedded_file starter_files[];

bool pattern_matches(const char *pattern, const char *text) {
    regex_t compiled;
    if (regcomp(&compiled, pattern, PATTERN_FLAGS | REG_NOSUB) != 0)
        return false;
    bool matches = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return matches;
}

bool pattern_collect(struct arena *arena, const char *pattern, const char *text,
                     struct strings *groups, struct error *err) {
    regex_t compiled;
    regmatch_t match[2];
    if (regcomp(&compiled, pattern, PATTERN_FLAGS) != 0)
        return fail_memory(err);
    bool ok = true;
    for (int flags = 0; ok && regexec(&compiled, text, 2, match, flags) == 0; flags = REG_NOTBOL) {
        size_t length = (size_t)(match[1].rm_eo - match[1].rm_so);
        ok = strings_add(arena, groups, arena_slice(arena, text + match[1].rm_so, length), err);
        text += match[0].rm_eo;
    }
    regfree(&compiled);
    return ok;
}

static const char *read_into(struct arena *arena, const struct draft *draft, const char *path) {
    const char *full = path_join(arena, repo_root(draft->repo), path);
    struct buffer contents = {0};
    struct error ignored;
    if (!full || !file_read(full, LARGEST_SOURCE, &contents, &ignored))
        buffer_truncate(&contents, 0);
    const char *text = buffer_finish(&contents, arena);
    if (!text)
        return "";
    return text_starts_with(text, "\xef\xbb\xbf") ? text + 3 : text;
}

const char *draft_read(struct draft *draft, const char *path) {
    return read_into(draft->arena, draft, path);
}

bool draft_search(struct draft *draft, const char *path_pattern, const char *text_pattern,
                  struct strings *found, struct error *err) {
    regex_t wanted;
    if (regcomp(&wanted, path_pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return fail_memory(err);
    bool ok = true;
    for (size_t i = 0; ok && i < draft->paths.count; i++) {
        const char *path = draft->paths.items[i];
        if (regexec(&wanted, path, 0, NULL, 0) != 0 || pattern_matches(FOREIGN_FOLDER, path))
            continue;
        struct arena scratch = {0};
        if (!text_pattern || pattern_matches(text_pattern, read_into(&scratch, draft, path)))
            ok = strings_add(draft->arena, found, path, err);
        arena_release(&scratch);
    }
    regfree(&wanted);
    return ok;
}

const char *draft_quote(struct draft *draft, const char *word) {
    struct buffer quoted = {0};
    if (!word)
        return NULL;
    /* No program takes this for an option. */
    buffer_add_text(&quoted, *word == '-' ? "./" : "");
    text_add_shell_word(&quoted, word);
    return buffer_finish(&quoted, draft->arena);
}

const char *draft_in_folder(struct draft *draft, const char *folder, const char *line) {
    if (text_equal(folder, "."))
        return line;
    const char *quoted = draft_quote(draft, folder);
    return quoted && line ? arena_format(draft->arena, "cd %s && %s", quoted, line) : NULL;
}

const char *draft_path(struct draft *draft, const char *folder, const char *name) {
    if (!folder || !name)
        return NULL;
    return text_equal(folder, ".") ? name : path_join(draft->arena, folder, name);
}

const char *draft_stem(struct draft *draft, const char *path) {
    if (!path)
        return NULL;
    const char *name = basename(path), *dot = strrchr(name, '.');
    return dot && dot != name ? arena_slice(draft->arena, name, (size_t)(dot - name)) : name;
}

bool draft_add(struct draft *draft, struct strings *list, const char *text, struct error *err) {
    return strings_add_once(draft->arena, list, text, err);
}

bool draft_add_build(struct draft *draft, const char *folder, const char *command, bool *is_new,
                     struct error *err) {
    const char *line = draft_in_folder(draft, folder, command);
    if (line && !text_equal(folder, "."))
        line = arena_format(draft->arena, "(%s)", line);
    *is_new = line && !strings_contain(&draft->build, line);
    return draft_add(draft, &draft->build, line, err);
}

static const char *choose_suite_name(struct draft *draft, const char *wish) {
    char *valid = wish ? arena_text(draft->arena, wish) : NULL;
    for (char *at = valid; at && *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("_-+.", *at))
            *at = '-';
    const char *name = valid;
    for (unsigned copy = 2; name && strings_contain(&draft->suite_names, name); copy++)
        name = arena_format(draft->arena, "%s-%u", valid, copy);
    return name;
}

bool draft_add_suite(struct draft *draft, const char *name, const char *const *settings,
                     struct error *err) {
    if (!strings_add(draft->arena, &draft->suite_names, name = choose_suite_name(draft, name), err))
        return false;
    struct buffer yaml = {0};
    buffer_add_text(&yaml, "  ");
    yaml_add_text(&yaml, name);
    buffer_add_text(&yaml, ":\n");
    for (; *settings; settings += 2) {
        yaml.failed = yaml.failed || !settings[1];
        buffer_format(&yaml, "    %s: ", settings[0]);
        yaml_add_text(&yaml, settings[1] ? settings[1] : "");
        buffer_add_char(&yaml, '\n');
    }
    return strings_add(draft->arena, &draft->suites, buffer_finish(&yaml, draft->arena), err);
}

bool draft_add_starter(struct draft *draft, const char *path, const char *preamble,
                       struct error *err) {
    if (!path || !preamble)
        return fail_memory(err);
    const struct embedded_file *file = starter_files;
    while (file->name && !text_starts_with(file->name, basename(path)))
        file++;
    if (!file->name)
        return fail(err, "there is no starter named '%s'", path);
    const char *text = arena_format(draft->arena, "%s%s", preamble, file->data);
    draft->plan->starter = (struct new_file){path, text};
    return text ? draft_add(draft, &draft->benchmarks, path, err) : fail_memory(err);
}
