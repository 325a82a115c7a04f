/* Benchmarks in a Go module or a crate of their own, which takes the project's published release in
 * place of the code above it. That is compiled in, so only the manifest tells. */
#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/survey/elf_file.h"
#include "runner/survey/likeness.h"
#include "runner/survey/stand_in.h"

#include <stdio.h>
#include <string.h>

enum { LARGEST_MANIFEST = 1 << 20 };

/* Later names are those of targets. Empty if there is none. */
static struct path folder_crate(const char *folder) {
    struct path name = {""}, manifest = path_format("%s/Cargo.toml", folder);
    struct buffer text = {0};
    char *cursor =
        file_read(manifest.text, LARGEST_MANIFEST, &text, &(struct error){0}) ? text.data : NULL;
    for (char *line; cursor && (line = text_next_line(&cursor));)
        if (sscanf(line, " name = \"%4095[^\"]", name.text) == 1)
            break;
    buffer_release(&text);
    return name;
}

static const struct ecosystem {
    const char *manifest;
    struct path (*package_in)(const char *folder);
    const char *requirements[2]; /* for sscanf: a line that names a package which it needs */
    const char *local_use;       /* patterns of a line that takes something from the checkout */
    const char *workspace;       /* a file that may do so instead; or NULL */
    char before_version;         /* in the paths that a program has compiled in */
    const char *advice;
} ecosystems[] = {
    {"go.mod",
     folder_go_module,
     {"require %4095s", "%4095s"},
     "*=>*./* *=>*..",
     "go.work",
     '@',
     "add a 'replace' to its go.mod, with the path of that module"},
    {"Cargo.toml",
     folder_crate,
     {"[%*[a-z-].%4095[^]]", "%4095[^ =.]"},
     "*path*=*[\"']..* *workspace*=*true*",
     NULL,
     '-',
     "give that dependency a 'path' in its Cargo.toml"},
};

static bool takes_only_published(const struct ecosystem *ecosystem, const char *manifest,
                                 const char *package) {
    struct buffer text = {0};
    bool needs_it = false, has_local = false;
    char *cursor =
        file_read(manifest, LARGEST_MANIFEST, &text, &(struct error){0}) ? text.data : NULL;
    for (char *line; cursor && (line = text_next_line(&cursor));) {
        struct path name;
        line = text_trim(line);
        has_local |= !strchr("#/", *line) && name_matches(ecosystem->local_use, line);
        for (size_t i = 0; i < COUNT_OF(ecosystem->requirements); i++)
            needs_it |= sscanf(line, ecosystem->requirements[i], name.text) == 1 &&
                        text_equal(name.text, package);
    }
    buffer_release(&text);
    return needs_it && !has_local;
}

static struct strings files_named(const struct inventory *inventory, const char *name) {
    return inventory_find(inventory, name, strlen(name) + 1);
}

/* Cargo reads every manifest of a workspace, but Go only those that it builds with. */
static bool comes_from(const struct inquiry *inquiry, const struct ecosystem *ecosystem,
                       const char *manifest, const char *package) {
    const struct use *use = inquiry->use;
    if (use->kind == RECORD_READ)
        return text_equal(use->path, manifest);
    return path_within(path_above(manifest).text, use->path) ||
           file_mentions(use->path, path_format("%s%c", package, ecosystem->before_version).text);
}

static bool find_in(const struct inquiry *inquiry, const struct ecosystem *ecosystem,
                    struct stand_in *found) {
    struct strings all = files_named(inquiry->inventory, ecosystem->manifest);
    if (ecosystem->workspace && files_named(inquiry->inventory, ecosystem->workspace).count)
        return false;
    for (size_t i = 0; i < all.count; i++) {
        struct path manifest = inquiry_path(inquiry, all.items[i]);
        for (size_t k = 0; path_lies_in("*bench* perf", all.items[i]) && k < all.count; k++) {
            struct path other = inquiry_path(inquiry, all.items[k]);
            struct path package = ecosystem->package_in(path_above(other.text).text);
            if (path_is_aside(all.items[k]) || !*package.text ||
                file_mentions(other.text, "[patch") ||
                !takes_only_published(ecosystem, manifest.text, package.text) ||
                !comes_from(inquiry, ecosystem, manifest.text, package.text))
                continue;
            found->own = all.items[k];
            found->asker = all.items[i];
            found->advice = ecosystem->advice;
            return true;
        }
    }
    return false;
}

bool stand_in_is_published(const struct inquiry *inquiry, struct stand_in *found) {
    const struct use *use = inquiry->use;
    bool is_program = use->own && use->kind == RECORD_EXECUTED && elf_path_is_linked(use->path);
    bool is_go_mod =
        use->own && text_equal(use->name, "go.mod") && text_equal(path_name(use->program), "go");
    for (size_t i = 0; (is_program || is_go_mod) && i < COUNT_OF(ecosystems); i++)
        if (find_in(inquiry, &ecosystems[i], found))
            return true;
    return false;
}
