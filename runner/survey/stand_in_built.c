/* Installed copies of headers and static libraries, which leave no sign when a benchmark runs. */
#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/survey/build_steps.h"
#include "runner/survey/inventory.h"
#include "runner/survey/likeness.h"
#include "runner/survey/spare_headers.h"

#include <string.h>

struct audit {
    struct build_steps steps;
    const struct step *end; /* of those */
    struct inventory inventory;
    bool has_other_code; /* of the checkout's, besides the benchmarks and what they would test */
    struct spare_headers spares;
};

static size_t stem_length(const char *name) {
    return strcspn(name, ".");
}

static bool find_other_code(const struct audit *audit) {
    const char *first = NULL;
    bool has_several = false, has_plain = false;
    for (const struct step *step = audit->steps.items; step < audit->end; step++) {
        if (step->links)
            continue;
        first = first ? first : step->subject;
        has_several |= !text_equal(first, step->subject);
        has_plain |= !step->is_benchmark && !path_is_aside(step->subject);
        for (const struct trace_entry *entry = step->first; entry < step->end; entry++) {
            const char *own = build_steps_own_path(&audit->steps, entry);
            if (own && !text_equal(own, step->subject) &&
                (name_matches(C_HEADERS, own) || name_matches(C_SOURCES, own)) &&
                !path_is_aside(own) && !name_matches(BENCHMARK_NAMES, own))
                return true;
        }
    }
    return has_several && has_plain;
}

/* The library itself and its tests may get the checkout's copy, and the benchmarks another. */
static bool may_be_measured(const struct step *step, const char *name) {
    const char *subject = step->subject;
    return step->is_benchmark ||
           !(path_is_aside(subject) ||
             name_matches("*test* *example* *.so *.so.*", path_name(subject)) ||
             (!step->links && (name_matches("src/* */src/* lib* */lib*", subject) ||
                               strncmp(path_name(subject), name, stem_length(name)) == 0)));
}

/* Whether a step read a file of the checkout's that stands for `own`: one with its stem or, for an
 * archive, a member. With `beside`, only a step that may be measured if that one may. */
static bool was_used(const struct audit *audit, const char *own, const char *endings,
                     const struct step *beside) {
    const char *name = path_name(own);
    struct path path = path_format("%s/%s", audit->inventory.root, own);
    for (const struct step *step = audit->steps.items; step < audit->end; step++) {
        if (beside && (step->links != beside->links ||
                       may_be_measured(step, name) < may_be_measured(beside, name)))
            continue;
        for (const struct trace_entry *entry = step->first; entry < step->end; entry++) {
            const char *read = path_name(entry->path);
            if (entry->kind == RECORD_READ && build_steps_own_path(&audit->steps, entry) &&
                ((strncmp(read, name, stem_length(name) + 1) == 0 && name_matches(endings, read)) ||
                 (text_ends_with(name, ".a") && text_ends_with(read, ".o") &&
                  file_mentions(path.text, path_format("%s/", read).text))))
                return true;
        }
    }
    return false;
}

/* The files that are named `prefix`, then as `name` up to its first dot. */
static struct strings find_kin(const struct audit *audit, const char *prefix, const char *name) {
    struct path start = path_format("%s%.*s.", prefix, (int)stem_length(name), name);
    return inventory_find(&audit->inventory, start.text, strlen(start.text));
}

static bool is_borrowed(const char *own) {
    return path_is_aside(own) ||
           name_matches("*compat*/* *contrib/* *bundled/* *vendored/* *thirdparty/* *fallback*/* "
                        "*missing/* *gnulib/* port/* */port/* *[Ww]in32/* *windows/* *msvc/*",
                        own);
}

/* Projects keep copies of these for systems that lack them. */
static bool is_of_system(const char *header) {
    return name_matches("*/sys/* */bits/* */include/linux/* */asm*/* */lib/gcc/* */lib/clang/* "
                        "*/include/c++/*",
                        header) ||
           file_mentions(header, "part of the GNU C Library");
}

/* Whether the build makes a library of that header's name, or compiles a source of its name that
 * includes it. */
static bool is_implemented(const struct audit *audit, const char *own) {
    const char *name = path_name(own);
    struct strings libraries = find_kin(audit, "lib", name);
    for (size_t i = 0; i < libraries.count; i++)
        if (name_matches("*.a *.so *.so.*", libraries.items[i]) && !is_borrowed(libraries.items[i]))
            return true;
    for (const struct step *step = audit->steps.items; step < audit->end; step++)
        if (strncmp(path_name(step->subject), name, stem_length(name) + 1) == 0)
            for (const struct trace_entry *entry = step->first; entry < step->end; entry++)
                if (text_equal(build_steps_own_path(&audit->steps, entry), own))
                    return true;
    return false;
}

static bool compiles_only_benchmarks(const struct audit *audit) {
    for (const struct step *step = audit->steps.items; step < audit->end; step++)
        if (!step->links && !step->is_benchmark)
            return false;
    return !audit->has_other_code;
}

/* Sets `*found` if the header is plainly the project's. Any other that the checkout has and does
 * not need may be somebody else's, and goes among the spare ones. */
static bool find_own_header(struct arena *arena, struct audit *audit, const struct step *step,
                            const char *installed, const char **found, struct error *err) {
    const char *name = path_name(installed);
    struct strings files = inventory_named(&audit->inventory, name);
    bool is_spare = false;
    for (size_t i = 0; i < files.count; i++) {
        const char *own = files.items[i];
        struct path path = path_format("%s/%s", audit->inventory.root, own);
        if (is_borrowed(own) || is_of_system(installed) ||
            !headers_are_alike(path.text, installed) || was_used(audit, own, C_HEADERS, step))
            continue;
        is_spare = true;
        /* Elsewhere, an equal file may have been installed from the other side. */
        if (path_within("/usr/include", installed) && files_are_equal(path.text, installed))
            break;
        audit->spares.are_all_code |= compiles_only_benchmarks(audit);
        if (!*found && is_implemented(audit, own))
            *found = own;
    }
    /* With its namesakes, from which a single header may be made. */
    for (size_t i = 0; is_spare && i < files.count; i++)
        if (!is_borrowed(files.items[i]) &&
            !spare_headers_add(arena, &audit->spares,
                               (struct spare_header){files.items[i], installed}, err))
            return false;
    return true;
}

static const char *find_own_library(const struct audit *audit, const struct step *step,
                                    const char *installed) {
    const char *name = path_name(installed);
    struct strings files = find_kin(audit, "", name);
    const char *found = NULL;
    for (size_t i = 0; i < files.count; i++) {
        const char *own = files.items[i];
        if (!name_matches("*.a *.so *.so.*", own) ||
            !libraries_are_alike(path_format("%s/%s", audit->inventory.root, own).text, installed))
            continue;
        if (was_used(audit, own, "*.a *.so *.so.*", step))
            return NULL;
        found = found || is_borrowed(own) ? found : own;
    }
    /* The build may not have made the library at all. */
    files = find_kin(audit, "", name + strlen("lib"));
    for (size_t i = 0; !found && !audit->has_other_code && i < files.count; i++) {
        const char *own = files.items[i];
        if (name_matches(C_SOURCES, own) && !is_borrowed(own) &&
            !was_used(audit, own, C_SOURCES, NULL) &&
            file_mentions(
                installed,
                path_format("%.*s.", (int)stem_length(path_name(own)), path_name(own)).text))
            found = own;
    }
    return found;
}

/* `cleared` spares the same question for each step that reads a file. */
static bool check_step(struct arena *arena, struct audit *audit, const struct step *step,
                       struct strings *cleared, struct error *err) {
    for (const struct trace_entry *entry = step->first; entry < step->end; entry++) {
        const char *name = path_name(entry->path);
        bool has_kin = step->links ? text_matches("lib*.a", name)
                                   : inventory_named(&audit->inventory, name).count &&
                                         name_matches(C_HEADERS, name);
        if (!has_kin || entry->kind != RECORD_READ)
            continue;
        struct strings *known = &cleared[may_be_measured(step, name)];
        if (strings_contain(known, entry->path) ||
            !ingredient_is_foreign(audit->steps.ingredients, entry->path))
            continue;
        const char *own = step->links ? find_own_library(audit, step, entry->path) : NULL;
        if (!step->links && !find_own_header(arena, audit, step, entry->path, &own, err))
            return false;
        if (own)
            return fail(err,
                        "'%s' gets '%s' in place of the checkout's '%s', whatever the commit: %s, "
                        "or move that to a folder 'vendor' if it is not yours",
                        step->subject, entry->path, own,
                        step->links ? "link with the checkout's, by its path"
                                    : "put the checkout's first with -I");
        if (!strings_add(arena, known, entry->path, err))
            return false;
    }
    return true;
}

static bool list_spares(struct arena *arena, struct audit *audit, struct error *err) {
    struct strings used = {0};
    if (!build_steps_list_used(arena, &audit->steps, true, &used, err))
        return false;
    /* The installed library may be taken too, in place of sources that are never compiled. */
    const struct strings *files = &audit->inventory.files;
    for (size_t i = 0; !audit->has_other_code && i < files->count; i++) {
        struct spare_header source = {files->items[i], audit->spares.items->installed};
        if (name_matches(C_SOURCES, source.own) && !is_borrowed(source.own) &&
            !name_matches("*test* *example* *[Bb]ench*", source.own) &&
            !strings_contain_sorted(&used, source.own) &&
            !spare_headers_add(arena, &audit->spares, source, err))
            return false;
    }
    return spare_headers_list(arena, &audit->spares, &audit->inventory, &used,
                              audit->steps.ingredients->cache, err);
}

bool ingredients_check(const struct ingredients *ingredients, struct error *err) {
    struct arena arena = {0};
    struct audit audit = {.steps.ingredients = ingredients};
    struct strings cleared[2] = {0};
    bool ok = build_steps_list(&arena, &audit.steps, err) &&
              (!audit.steps.count ||
               inventory_take(&arena, ingredients->checkout, NULL, &audit.inventory, err));
    audit.end = audit.steps.count ? audit.steps.items + audit.steps.count : NULL;
    audit.has_other_code = ok && audit.steps.count && find_other_code(&audit);
    for (size_t i = 0; ok && i < audit.steps.count; i++)
        ok = check_step(&arena, &audit, &audit.steps.items[i], cleared, err);
    ok = ok && build_steps_write_compiled(&arena, &audit.steps, err) &&
         (!audit.spares.count || list_spares(&arena, &audit, err));
    arena_release(&arena);
    return ok;
}
