#include "runner/build/kit.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/build/recipe.h"
#include "runner/survey/elf_file.h"
#include "runner/survey/inventory.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Where in its bytes a file has the folders that it seeks libraries in. */
struct search_path {
    size_t offset;
    const char *text; /* "" if it has none */
};

static bool is_search_path(const Elf64_Dyn *tag) {
    return tag->d_tag == DT_RPATH || tag->d_tag == DT_RUNPATH;
}

static struct elf_table dynamic_tags(const struct elf *elf) {
    return elf_table(elf, elf_section(elf, ".dynamic"), sizeof(Elf64_Dyn));
}

static struct search_path find_search_path(const struct elf *elf) {
    struct elf_table table = dynamic_tags(elf);
    const Elf64_Dyn *tags = table.items;
    for (size_t i = 0; i < table.count && tags[i].d_tag != DT_NULL; i++) {
        const char *text =
            is_search_path(&tags[i]) ? elf_text(elf, table.link, tags[i].d_un.d_val) : "";
        if (*text)
            return (struct search_path){(size_t)(text - (const char *)elf->bytes), text};
    }
    return (struct search_path){0, ""};
}

static bool have_same_tags(const struct elf *linked, const struct elf *file) {
    struct elf_table one = dynamic_tags(linked), other = dynamic_tags(file);
    const Elf64_Dyn *old = one.items, *new = other.items;
    for (size_t i = 0, k = 0; i < one.count && k < other.count; i++) {
        if (old[i].d_tag == new[k].d_tag && old[i].d_un.d_val == new[k].d_un.d_val)
            k++;
        else if (!is_search_path(&old[i]))
            return false;
    }
    return true;
}

/* Apart from the search path. */
static bool have_same_section(const struct elf *linked, const struct elf *file,
                              const Elf64_Shdr *section) {
    const char *name = elf_section_name(file, section);
    const Elf64_Shdr *old = elf_section(linked, name);
    if (!(section->sh_flags & SHF_ALLOC))
        return old || text_equal(name, ".gnu_debuglink");
    if (!old || old->sh_type != section->sh_type || old->sh_addr != section->sh_addr ||
        old->sh_size != section->sh_size)
        return false;
    if (section->sh_type == SHT_DYNAMIC)
        return have_same_tags(linked, file);
    /* Go writes its build's id after the link. */
    if (section->sh_type == SHT_NOTE)
        return true;
    struct search_path path = find_search_path(linked);
    size_t length = strlen(path.text);
    for (size_t i = 0; section->sh_type != SHT_NOBITS && i < section->sh_size; i++)
        if (linked->bytes[old->sh_offset + i] != file->bytes[section->sh_offset + i] &&
            old->sh_offset + i - path.offset >= length)
            return false;
    return true;
}

/* Whether `file` is what was linked, at most stripped or given another search path in the room of
 * the old, as installing does. That one is then in `*search_path`. A file to which anything was
 * added may read it, and its layouts could not. */
static bool is_same_program(struct mapped_file linked, struct mapped_file file,
                            const char **search_path) {
    struct elf old, new;
    *search_path = NULL;
    if (linked.size == file.size && memcmp(linked.bytes, file.bytes, file.size) == 0)
        return true;
    if (!elf_read(linked, &old) || !elf_read(file, &new) ||
        (file.size != linked.size &&
         file.size != new.header->e_shoff + new.section_count * sizeof(Elf64_Shdr)) ||
        old.header->e_entry != new.header->e_entry || !elf_section(&new, ".text"))
        return false;
    for (size_t i = 0; i < new.section_count; i++)
        if (!have_same_section(&old, &new, &new.sections[i]))
            return false;
    const char *before = find_search_path(&old).text, *after = find_search_path(&new).text;
    *search_path = text_equal(before, after) ? NULL : after;
    return strlen(after) <= strlen(before);
}

static bool copy_with_search_path(const char *from, const char *to, const char *search_path) {
    struct mapped_file file;
    struct elf elf;
    struct error unwritable;
    bool ok = mapped_file_open(from, &file) && elf_read(file, &elf);
    struct search_path old = ok ? find_search_path(&elf) : (struct search_path){0, ""};
    ok = *old.text && strlen(search_path) <= strlen(old.text);
    if (ok)
        memcpy(file.bytes + old.offset, search_path, strlen(search_path) + 1);
    ok = ok && file_write_executable(to, file.bytes, file.size, &unwritable);
    mapped_file_close(&file);
    return ok;
}

/* All of them or none. They share the program's folder, so that $ORIGIN holds for them too. */
static bool place_beside(struct arena *arena, const char *folder, const char *program,
                         const char *search_path) {
    const char *made[LAYOUT_COUNT];
    for (unsigned count = 0; count < LAYOUT_COUNT; count++) {
        const char *layout = arena_format(arena, "%s/%u", folder, count);
        made[count] = arena_format(arena, "%s.wick-%u", program, count);
        if (!layout || !made[count] || file_exists(made[count]) ||
            !(search_path ? copy_with_search_path(layout, made[count], search_path)
                          : link(layout, made[count]) == 0)) {
            while (count > 0)
                unlink(made[--count]);
            return false;
        }
    }
    return true;
}

static bool place_one_link(struct arena *arena, const char *folder, struct mapped_file linked,
                           const struct walk *checkout) {
    bool placed = false;
    for (size_t i = 0; i < checkout->count; i++) {
        const struct found_file *found = &checkout->files[i];
        bool may_be_code = found->status.st_mode & S_IXUSR || strstr(found->name, ".so");
        struct mapped_file file;
        if (!S_ISREG(found->status.st_mode) || !may_be_code ||
            !mapped_file_open(found->path, &file))
            continue;
        const char *search_path;
        placed |= is_same_program(linked, file, &search_path) &&
                  place_beside(arena, folder, found->path, search_path);
        mapped_file_close(&file);
    }
    return placed;
}

/* A symbolic link gets one to each layout, so that a program still finds its own folder. */
static bool follow_symlink(const char *path, struct error *err) {
    char real[PATH_MAX], target[PATH_MAX] = "";
    if (!realpath(path, real) || !file_exists(path_format("%s.wick-0", real).text) ||
        readlink(path, target, sizeof target - 1) < 0)
        return true;
    for (unsigned i = 0; i < LAYOUT_COUNT; i++) {
        struct path made = path_format("%s.wick-%u", path, i);
        if (symlink(path_format("%s.wick-%u", target, i).text, made.text) != 0 && errno != EEXIST)
            return fail_errno(err, "cannot create '%s'", made.text);
    }
    return true;
}

bool layouts_place(struct arena *arena, const char *store, const struct walk *checkout,
                   bool *placed, struct error *err) {
    struct strings names = {0};
    *placed = false;
    if (!directory_list(arena, store, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        const char *folder = path_join(arena, store, names.items[i]);
        if (!folder)
            return fail_memory(err);
        struct mapped_file linked;
        if (mapped_file_open(path_format("%s/original", folder).text, &linked))
            *placed |= place_one_link(arena, folder, linked, checkout);
        mapped_file_close(&linked);
    }
    for (size_t i = 0; *placed && i < checkout->count; i++)
        if (S_ISLNK(checkout->files[i].status.st_mode) &&
            !follow_symlink(checkout->files[i].path, err))
            return false;
    return true;
}

bool layouts_list_measured(struct arena *arena, const struct config *config, const char **names,
                           struct error *err) {
    struct strings words = {0};
    *names = "";
    for (size_t i = 0; i < config->suite_count; i++) {
        const struct suite *suite = &config->suites[i];
        if (*suite->command)
            *names = "/";
        if (!recipe_split(arena, suite->command, &words, err))
            return false;
    }
    for (size_t i = 0; *names && i < words.count; i++) {
        const char *word = words.items[i], *slash = strrchr(word, '/');
        if (slash || (isalpha((unsigned char)*word) && !strchr(word, '=')))
            *names = arena_format(arena, "%s%s/", *names, slash ? slash + 1 : word);
    }
    return *names || fail_memory(err);
}

void layouts_survey_libraries(const struct walk *checkout, bool *some_varied, bool *some_fixed) {
    *some_varied = *some_fixed = false;
    for (size_t i = 0; i < checkout->count; i++) {
        const struct found_file *file = &checkout->files[i];
        if (!S_ISREG(file->status.st_mode) ||
            !(text_ends_with(file->name, ".so") || text_matches("*.so.[0-9]*", file->name)))
            continue;
        char layout[PATH_MAX + sizeof ".wick-0"];
        snprintf(layout, sizeof layout, "%s.wick-0", file->path);
        *(file_exists(layout) ? some_varied : some_fixed) = true;
    }
}
