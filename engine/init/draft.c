/* Reading the project's files, and adding to what is proposed for it. */
#include "core/base/embedded.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "engine/init/project.h"

#include <ctype.h>
#include <regex.h>
#include <string.h>

enum { LARGEST_SOURCE = 4 << 20 };

extern const struct embedded_file starter_files[];

bool draft_has(struct draft *draft, const char *folder, const char *name) {
    return strings_contain_sorted(&draft->paths, draft_path(draft, folder, name));
}

const char *draft_nearest(struct draft *draft, const char *folder, const char *const *names) {
    for (;; folder = draft_folder(draft, folder)) {
        for (const char *const *name = names; *name; name++)
            if (draft_has(draft, folder, *name))
                return folder;
        if (text_equal(folder, "."))
            return NULL;
    }
}

/* With line ends that `$` matches. */
static const char *read_into(struct arena *arena, struct draft *draft, const char *path) {
    const char *full = path_join(arena, repo_project(draft->repo), path);
    struct buffer bytes = {0}, decoded = {0};
    struct error ignored;
    if (!full || !file_read(full, LARGEST_SOURCE, &bytes, &ignored))
        buffer_truncate(&bytes, 0);
    bool is_unicode = text_from_bytes(path, buffer_text(&bytes), bytes.size, &decoded, &ignored);
    buffer_release(is_unicode ? &bytes : &decoded);
    char *text = buffer_finish(is_unicode ? &decoded : &bytes, arena), *end = text;
    draft->failed |= !full || !text;
    if (!text)
        return "";
    for (const char *at = text; *at; at++)
        if (*at != '\r' || at[1] != '\n')
            *end++ = (char)(*at == '\r' ? '\n' : *at);
    *end = '\0';
    return text;
}

const char *draft_read(struct draft *draft, const char *path) {
    for (size_t i = 0; i < draft->plan->file_count; i++)
        if (text_equal(draft->plan->files[i].path, path) && !draft_has(draft, ".", path))
            return draft->plan->files[i].text;
    return read_into(draft->arena, draft, path);
}

struct strings draft_search(struct draft *draft, const char *path_pattern,
                            const char *text_pattern) {
    struct strings found = {0};
    regex_t wanted;
    if (regcomp(&wanted, path_pattern, REG_EXTENDED | REG_NOSUB) != 0) {
        draft->failed = true;
        return found;
    }
    for (size_t i = 0; i < draft->own.count; i++) {
        const char *path = draft->own.items[i];
        if (regexec(&wanted, path, 0, NULL, 0) != 0)
            continue;
        struct arena scratch = {0};
        if (!text_pattern || pattern_matches(text_pattern, read_into(&scratch, draft, path)))
            draft_append(draft, &found, path);
        arena_release(&scratch);
    }
    regfree(&wanted);
    return found;
}

bool draft_add_build(struct draft *draft, const char *folder, const char *command) {
    size_t before = draft->build.count;
    draft_add(draft, &draft->build, draft_in_subshell(draft, folder, command));
    return draft->build.count > before;
}

static const char *choose_suite_name(struct draft *draft, const char *wish) {
    struct buffer text = {0};
    for (const char *at = wish; *at; at++)
        buffer_add_char(&text,
                        (char)(isalnum((unsigned char)*at) || strchr("_-+.", *at) ? *at : '-'));
    const char *valid = draft_finish(draft, &text), *name = valid;
    for (unsigned copy = 2; !draft->failed && strings_contain(&draft->suite_names, name); copy++)
        name = draft_format(draft, "%s-%u", valid, copy);
    return name;
}

void draft_add_suite(struct draft *draft, const char *name, const char *const *settings) {
    name = choose_suite_name(draft, name);
    draft_append(draft, &draft->suite_names, name);
    struct buffer yaml = {0};
    buffer_add_text(&yaml, "  ");
    yaml_add_text(&yaml, name);
    buffer_add_text(&yaml, ":\n");
    for (; *settings; settings += 2) {
        buffer_format(&yaml, "    %s: ", settings[0]);
        yaml_add_text(&yaml, settings[1]);
        buffer_add_char(&yaml, '\n');
    }
    draft_append(draft, &draft->suites, draft_finish(draft, &yaml));
}

void draft_add_file(struct draft *draft, const char *path, const char *text) {
    struct init_plan *plan = draft->plan;
    struct new_file *file = ARENA_APPEND(draft->arena, plan->files, plan->file_count);
    draft->failed |= !file;
    if (file)
        *file = (struct new_file){path, text};
    draft_add(draft, &draft->benchmarks, path);
}

const char *draft_template(struct draft *draft, const char *name, const char *const *values) {
    const struct embedded_file *file = starter_files;
    while (file->name && !text_starts_with(file->name, name))
        file++;
    draft->failed |= !file->name;
    struct buffer text = {0};
    for (const char *at = file->name ? file->data : ""; *at;) {
        const char *const *pair = *at == '@' ? values : NULL;
        while (pair && *pair && !text_starts_with(at, draft_format(draft, "@%s@", *pair)))
            pair += 2;
        if (pair && *pair) {
            buffer_add_text(&text, pair[1]);
            at += strlen(*pair) + 2;
        } else {
            buffer_add_char(&text, *at++);
        }
    }
    return draft_finish(draft, &text);
}

void draft_add_starter(struct draft *draft, const char *path, const char *text) {
    draft_add_file(draft, path, text);
    draft_add_note(draft, draft_format(draft, "make %s call your own code", path));
}

void draft_add_note(struct draft *draft, const char *note) {
    draft_add(draft, &draft->plan->notes, note);
}
