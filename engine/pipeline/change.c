#include "engine/pipeline/change.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/build/overlay.h"
#include "runner/survey/inventory.h"

#include <ctype.h>
#include <string.h>

enum { OLD, NEW, LARGEST_SOURCE = 16 << 20 };

static const struct source_file *find_file(const struct change *change, size_t side,
                                           const char *path) {
    return source_files_find(&change->files[side], path, strlen(path));
}

static bool add_names(struct arena *arena, const char *text, struct strings *names,
                      struct error *err) {
    for (const char *end = text; *text; text = end + (end == text)) {
        for (end = text; isalnum((unsigned char)*end) || *end == '_';)
            end++;
        if (word_is_name(text) &&
            !strings_add(arena, names, arena_slice(arena, text, (size_t)(end - text)), err))
            return false;
    }
    return true;
}

/* Those in the paths and texts of the code that the other side does not have like that. */
static bool list_names(struct change *change, size_t side, struct strings *names,
                       struct error *err) {
    bool ok = true;
    for (size_t i = 0; ok && i < change->files[side].count; i++) {
        const struct source_file *file = &change->files[side].items[i];
        const struct source_file *twin = find_file(change, !side, file->path);
        if ((twin && text_equal(twin->id, file->id)) || !file_may_be_code(file) ||
            strings_contain_sorted(&change->workloads, file->path))
            continue;
        struct buffer text = {0};
        struct error unreadable; /* it then explains no rename */
        if (file->disk_path)
            (void)file_read(file->disk_path, LARGEST_SOURCE, &text, &unreadable);
        else
            (void)repo_read_file(change->repo, file->commit, file->path, &text, &(bool){0},
                                 &unreadable);
        ok = add_names(change->arena, file->path, names, err) &&
             add_names(change->arena, buffer_text(&text), names, err);
        buffer_release(&text);
    }
    strings_sort(names);
    return ok;
}

/* Of two sorted lists, what each has more often than the other. */
static bool list_surplus(struct arena *arena, const struct strings names[2], struct strings *fewer,
                         struct strings *more, struct error *err) {
    const struct strings *old = &names[OLD], *new = &names[NEW];
    bool ok = true;
    for (size_t i = 0, k = 0; ok && (i < old->count || k < new->count);) {
        int order = i == old->count   ? 1
                    : k == new->count ? -1
                                      : strcmp(old->items[i], new->items[k]);
        if (order < 0)
            ok = strings_add(arena, fewer, old->items[i], err);
        else if (order > 0)
            ok = strings_add(arena, more, new->items[k], err);
        i += order <= 0;
        k += order >= 0;
    }
    return ok;
}

static bool is_lone_data(const struct change *change, size_t side, const struct source_file *file) {
    return !find_file(change, !side, file->path) && !file_may_be_code(file);
}

static bool is_moved_data(const struct change *change, size_t side,
                          const struct source_file *file) {
    return is_lone_data(change, side, file) &&
           strings_contain_sorted(&change->lone_data[!side], file->id);
}

static bool read_moves(struct change *change, struct error *err) {
    struct strings names[2] = {0};
    bool ok = true;
    for (size_t side = OLD; side <= NEW; side++) {
        const struct source_files *files = &change->files[side];
        for (size_t i = 0; ok && i < files->count; i++)
            ok = !is_lone_data(change, side, &files->items[i]) ||
                 strings_add(change->arena, &change->lone_data[side], files->items[i].id, err);
        strings_sort(&change->lone_data[side]);
    }
    for (size_t side = OLD; side <= NEW; side++) {
        const struct source_files *files = &change->files[side];
        for (size_t i = 0; ok && i < files->count; i++)
            ok = !is_moved_data(change, side, &files->items[i]) ||
                 add_names(change->arena, files->items[i].path, &names[side], err);
        strings_sort(&names[side]);
    }
    return ok && list_surplus(change->arena, names, &change->moved_from, &change->moved_to, err);
}

static bool read_change(struct change *change, struct error *err) {
    struct arena *arena = change->arena;
    struct strings names[2] = {0};
    if (change->is_read)
        return true;
    change->is_read = true;
    return repo_list_files(change->repo, arena, change->shas[OLD], &change->files[OLD], err) &&
           repo_list_files(change->repo, arena, change->shas[NEW], &change->files[NEW], err) &&
           list_names(change, OLD, &names[OLD], err) && list_names(change, NEW, &names[NEW], err) &&
           list_surplus(arena, names, &change->fewer, &change->more, err) &&
           read_moves(change, err);
}

bool change_moves_data(struct change *change, size_t side, const struct source_file *file,
                       bool *moves, struct error *err) {
    if (!read_change(change, err))
        return false;
    *moves = is_moved_data(change, side, file);
    return true;
}

/* Source files. */

struct edit {
    const struct change *change;
    const struct outline *old, *new;
};

/* Another name is the same thing only if its definition was renamed too: elsewhere in the change,
 * or in this very file. */
static bool is_same_token(const struct edit *edit, const char *old, const char *new) {
    return text_equal(old, new) ||
           (strings_contain_sorted(&edit->change->fewer, old) &&
            strings_contain_sorted(&edit->change->more, new)) ||
           (word_is_name(old) && word_is_name(new) &&
            strings_contain_sorted(&edit->old->declared, old) &&
            strings_contain_sorted(&edit->new->declared, new) &&
            !strings_contain_sorted(&edit->new->words, old) &&
            !strings_contain_sorted(&edit->old->words, new));
}

/* The place of the comma or bracket that ends the argument at `start`; 0 if that has a size. */
static size_t skip_argument(const struct definition *call, size_t start) {
    int depth = 0;
    for (size_t i = start; i < call->count; i++) {
        if (!depth && definition_has(call, i, ", )"))
            return i;
        if (isdigit((unsigned char)*call->tokens[i].text) && !definition_has(call, i, "0 1"))
            break;
        depth += definition_has(call, i, "( [ {") - definition_has(call, i, ") ] }");
    }
    return 0;
}

/* Whether the token may have come or gone with the path of some data. */
static bool follows_move(const struct change *change, const struct strings *names,
                         struct token token) {
    return token.is_quoted && change->moved_from.count + change->moved_to.count > 0 &&
           (strchr("/.-", *token.text) || strings_contain_sorted(names, token.text));
}

static bool does_the_same(const struct edit *edit, const struct definition *old,
                          const struct definition *new) {
    size_t i = 0, k = 0;
    while (i < old->count && k < new->count) {
        if (is_same_token(edit, old->tokens[i].text, new->tokens[k].text) &&
            old->tokens[i].indent == new->tokens[k].indent) {
            i++;
            k++;
            continue;
        }
        if (follows_move(edit->change, &edit->change->moved_from, old->tokens[i])) {
            i++;
            continue;
        }
        if (follows_move(edit->change, &edit->change->moved_to, new->tokens[k])) {
            k++;
            continue;
        }
        bool is_last = definition_has(old, i, ")");
        if (!definition_has(new, k - 1, "( ,") && !(is_last && definition_has(new, k, ",")))
            return false;
        size_t end = skip_argument(new, k + definition_has(new, k, ","));
        if (end <= k || (!is_last && !definition_has(new, end, ",")))
            return false;
        k = end + !is_last;
    }
    return i == old->count && k == new->count;
}

/* A list of imports may grow and be sorted anew. */
static bool is_kept_import(const struct edit *edit, const struct definition *old) {
    bool is_kept = definition_has(old, 0, "import from use") || definition_has(old, 1, "include");
    for (size_t i = 0; is_kept && i < old->count; i++)
        is_kept =
            !(word_is_name(old->tokens[i].text) || isdigit((unsigned char)*old->tokens[i].text)) ||
            strings_contain_sorted(&edit->new->words, old->tokens[i].text) ||
            strings_contain_sorted(&edit->change->fewer, old->tokens[i].text);
    return is_kept;
}

bool change_keeps_source(struct change *change, const struct outline *old,
                         const struct outline *new, bool *keeps, struct error *err) {
    const struct edit edit = {change, old, new};
    bool *is_old = arena_alloc(change->arena, new->count + 1, sizeof *is_old);
    if (!is_old)
        return fail_memory(err);
    if (!read_change(change, err))
        return false;
    for (size_t i = 0, next = 0; *keeps && i < old->count; i++) {
        size_t tries = new->count;
        while (tries &&
               (is_old[next] || !does_the_same(&edit, &old->items[i], &new->items[next]))) {
            next = (next + 1) % new->count;
            tries--;
        }
        is_old[next] |= tries > 0;
        *keeps = tries || is_kept_import(&edit, &old->items[i]);
    }
    /* In a script, a further line can give an old variable another value. */
    for (size_t k = 0; k < new->count; k++)
        *keeps &= is_old[k] || !strings_contain_sorted(&old->assigned, new->items[k].tokens->text);
    return true;
}

/* Shell lines. */

static const char BUILD_TOOLS[] = "*cc *++ *cc-* *++-* clang* $CC $CXX ${CC* ${CXX* ar make cmake "
                                  "ninja meson *configure mkdir cargo rustc go javac npm pip pip3";
static const char TOOL_VARIABLES[] = "CC=* CXX=* *FLAGS=* LDLIBS=* LIBS=*";

/* What a line says about the work. */
struct script {
    size_t side;
    bool is_build;
    struct buffer words;
    struct strings sources; /* that build tools are given, and that both sides have */
    bool names_sources;
};

/* Of a build tool's words, those that reach the program. */
static bool is_value(const char *word, const char *previous) {
    return name_matches("-D --features -tags -include", previous) ||
           name_matches("*=-D* --features=* -tags=*", word) ||
           (name_matches("-D* [A-Za-z]*=*", word) && !text_starts_with(word, "-DCMAKE_") &&
            !name_matches(TOOL_VARIABLES, word));
}

static bool add_word(struct change *change, struct script *script, const char *word, bool counts,
                     struct error *err) {
    const char *path = *word == '/'
                           ? word
                           : repo_from_root(change->repo, change->arena,
                                            text_starts_with(word, "./") ? word + 2 : word);
    if (!path)
        return fail_memory(err);
    const struct source_file *file = find_file(change, script->side, path);
    bool is_shared = file && find_file(change, !script->side, path);
    if (file && !file_may_be_code(file)) {
        buffer_format(&script->words, "%s ", is_shared ? word : file->id);
    } else if (file && !counts) {
        script->names_sources = true;
        return !is_shared || strings_add(change->arena, &script->sources, path, err);
    } else if (counts && (!file || is_shared)) {
        buffer_format(&script->words, "%s ", word);
    }
    return true;
}

static bool read_script(struct change *change, const char *text, struct script *script,
                        struct error *err) {
    const char *previous = "";
    bool has_program = false, is_for_tool = false;
    for (size_t length; text && *text; text += length ? length : 1) {
        length = text_starts_with(text, "\\\n") ? 2 : strcspn(text, " \t\n\"';&|<>\\");
        if (*text == '#')
            length = strcspn(text, "\n");
        if (strchr("\n;|", *text) || text_starts_with(text, "&&"))
            has_program = is_for_tool = false;
        if (!length || strchr("#\\", *text))
            continue;
        const char *word = arena_slice(change->arena, text, length);
        if (!word)
            return fail_memory(err);
        bool is_program = !has_program && *word != '-' && !strchr(word, '=');
        has_program |= is_program;
        is_for_tool = is_program ? script->is_build && name_matches(BUILD_TOOLS, word)
                                 : is_for_tool && !text_equal(word, "run");
        bool counts =
            !(is_for_tool || (script->is_build && !has_program)) || is_value(word, previous);
        /* What the build has made is the code under test, by whatever name. */
        if (is_program && !script->is_build && strchr(word, '/'))
            counts = false;
        if (!add_word(change, script, word, counts, err))
            return false;
        previous = word;
    }
    return true;
}

static bool compare_scripts(struct change *change, const char *const texts[2], bool is_build,
                            bool *keeps, struct error *err) {
    if (text_equal(texts[OLD], texts[NEW]))
        return true;
    struct script scripts[] = {{.side = OLD, .is_build = is_build},
                               {.side = NEW, .is_build = is_build}};
    struct outline lines[2];
    bool ok = read_change(change, err);
    for (size_t side = OLD; side <= NEW; side++) {
        struct buffer *words = &scripts[side].words;
        buffer_add_text(words, "sh ");
        ok = ok && read_script(change, texts[side], &scripts[side], err) &&
             buffer_check(words, err) &&
             outline_read(change->arena, "line.sh", buffer_text(words), &lines[side], err);
        buffer_release(words);
    }
    if (!ok)
        return false;
    for (size_t i = 0; scripts[NEW].names_sources && i < scripts[OLD].sources.count; i++)
        *keeps &= strings_contain(&scripts[NEW].sources, scripts[OLD].sources.items[i]);
    /* A line defines no names of its own. */
    const struct edit edit = {change, &(struct outline){0}, &(struct outline){0}};
    *keeps &= does_the_same(&edit, lines[OLD].items, lines[NEW].items);
    return true;
}

bool change_keeps_line(struct change *change, const char *old, const char *new, bool *keeps,
                       struct error *err) {
    return compare_scripts(change, (const char *const[]){old, new}, false, keeps, err);
}

bool change_keeps_recipe(struct change *change, const struct config *const configs[2],
                         const struct variant *const variants[2], bool *keeps, struct error *err) {
    const char *texts[2];
    for (size_t side = OLD; side <= NEW; side++) {
        const struct strings *variables = &variants[side]->environment;
        struct buffer text = {0};
        for (size_t i = 0; i < variables->count; i++)
            buffer_format(&text, "%s\n", variables->items[i]);
        buffer_format(&text, "%s\n", configs[side]->build ? configs[side]->build : "");
        if (!(texts[side] = buffer_finish(&text, change->arena)))
            return fail_memory(err);
    }
    return compare_scripts(change, texts, true, keeps, err);
}
