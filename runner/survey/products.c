/* A list has a line "DIGEST PATH" for each file. */
#include "runner/survey/products.h"

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/build/overlay.h"
#include "runner/survey/elf_file.h"
#include "runner/survey/image.h"
#include "runner/survey/likeness.h"
#include "runner/survey/stand_in.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* When the last builds of this process ran. What changed at other times is the work of a suite. */
static struct span { double start, end; } builds[256];

void products_note_build(const struct ingredients *ingredients) {
    static size_t count;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    builds[count++ % COUNT_OF(builds)] =
        (struct span){in_seconds(ingredients->report.started), in_seconds(now)};
}

static struct path list_of(const char *checkout) {
    return path_format("%s/products", path_above(checkout).text);
}

static struct path cache_of(const char *checkout) {
    return path_above(path_above(checkout).text);
}

static bool holds_code(const char *path, const struct stat *status) {
    return status->st_mode & S_IXUSR || is_code_name(path_name(path)) ||
           file_may_be_code(&(struct source_file){.path = path}) || elf_path_is_linked(path);
}

/* A folder in which nothing has come or gone is searched only if it `is_named`, or is a usual one
 * to install into. */
static bool visit(struct arena *arena, const struct ingredients *ingredients, const char *path,
                  bool is_named, struct buffer *list, struct error *err) {
    const char *cache = ingredients->cache, *name = path_name(path);
    struct stat status;
    struct path target;
    if (path_within(cache, path) || !record_is_of_interest(path) || lstat(path, &status) != 0)
        return true;
    bool is_new = in_seconds(status.st_ctim) >= in_seconds(ingredients->report.started);
    if (!S_ISDIR(status.st_mode)) {
        bool is_code = S_ISLNK(status.st_mode)
                           ? realpath(path, target.text) && path_within(cache, target.text)
                           : S_ISREG(status.st_mode) && is_new && holds_code(path, &status);
        if (is_new && is_code)
            buffer_format(list, "%s %s\n", image_digest(path, cache).hex, path);
        return buffer_check(list, err);
    }
    struct strings names = {0};
    if (is_new || is_named || name_matches("bin sbin lib lib64 python3* *-packages", name))
        directory_list(arena, path, &names, &(struct error){0});
    for (size_t i = 0; i < names.count; i++) {
        const char *inner = path_join(arena, path, names.items[i]);
        if (!(inner || fail_memory(err)) || !visit(arena, ingredients, inner, false, list, err))
            return false;
    }
    return true;
}

/* Nothing is seen of what Go or sudo writes. It is sought where such programs install, and at the
 * paths that any program was given. */
static bool list_places(struct arena *arena, const struct ingredients *ingredients,
                        struct strings *places, struct error *err) {
    const struct trace_log *report = &ingredients->report;
    const char *home = getenv("HOME");
    bool ok = !ingredients->has_unseen ||
              (strings_add_all(arena, places, (const char *[]){"/usr", "/usr/local", NULL}, err) &&
               (!home || strings_add(arena, places, path_join(arena, home, "go"), err)));
    for (size_t i = 0; ok && i < report->count; i++) {
        const struct trace_entry *entry = &report->entries[i];
        bool is_named = entry->kind == RECORD_LOOKED && ingredients->has_unseen;
        struct path real;
        if (!(is_named || entry->kind == RECORD_EMPTIED) || !realpath(entry->path, real.text) ||
            text_equal(real.text, "/"))
            continue;
        /* What leads into a checkout may be a link that lies outside. */
        const char *place = path_within(ingredients->cache, real.text) ? entry->path : real.text;
        ok = strings_add(arena, places, arena_text(arena, place), err);
    }
    strings_sort(places);
    return ok;
}

bool products_list(const struct ingredients *ingredients, struct error *err) {
    struct arena arena = {0};
    struct strings places = {0};
    struct buffer list = {0};
    bool ok = list_places(&arena, ingredients, &places, err);
    for (size_t i = 0; ok && i < places.count; i++)
        if (!i || !text_equal(places.items[i], places.items[i - 1]))
            ok = visit(&arena, ingredients, places.items[i], true, &list, err);
    ok = ok && file_write(list_of(ingredients->checkout).text, buffer_text(&list), list.size, err);
    buffer_release(&list);
    arena_release(&arena);
    return ok;
}

bool products_are_none(const char *checkout) {
    struct stat status;
    return stat(list_of(checkout).text, &status) == 0 && status.st_size == 0;
}

bool path_was_installed(const char *checkout, const char *path) {
    double written = path_within(cache_of(checkout).text, path) ? 0 : path_changed_at(path);
    for (const struct span *build = builds; build < builds + COUNT_OF(builds); build++)
        if (written && build->start <= written && written <= build->end)
            return true;
    return false;
}

static bool is_program_or_library(const struct use *use) {
    return use->kind == RECORD_EXECUTED || (use->kind == RECORD_READ && is_library_name(use->name));
}

/* What is only named like code, and has no source here, may be a generated input. */
static bool is_code(const struct lookup *lookup) {
    const struct use *use = lookup->use;
    return use_is_code(lookup->trace, use) || elf_path_is_linked(use->path) ||
           inventory_named(lookup->inventory, use->name).count;
}

bool stand_in_is_product(const struct lookup *lookup, struct stand_in *found) {
    const struct use *use = lookup->use;
    const char *checkout = lookup->inventory->root;
    struct path list = list_of(checkout);
    if (use->own || !file_exists(list.text) ||
        path_changed_at(use->path) <= path_changed_at(list.text) ||
        !path_was_installed(checkout, use->path) || !is_code(lookup))
        return false;
    found->origin = "as the last build left it";
    found->advice = "have 'build' put it inside the checkout, and name it by that path";
    if (!file_mentions(list.text, path_format(" %s\n", use->path).text))
        return is_program_or_library(use);
    struct digest now = image_digest(use->path, cache_of(checkout).text);
    return !file_mentions(list.text, path_format("%s %s\n", now.hex, use->path).text);
}

bool trace_has_product(const char *checkout, const struct trace *trace) {
    for (const struct use *use = trace->uses; use < trace->uses + trace->count; use++)
        if (is_program_or_library(use) && path_was_installed(checkout, use->path))
            return true;
    return false;
}
