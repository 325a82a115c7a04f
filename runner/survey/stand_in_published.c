/* Benchmarks in a Go module or a crate of their own, which takes the project's published release in
 * place of the code above it. That is compiled in, so only the manifest tells. So it is with a
 * copy that `go mod vendor` has made, which Go takes in spite of a `replace`. */
#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/survey/elf_file.h"
#include "runner/survey/likeness.h"
#include "runner/survey/stand_in.h"

#include <stdio.h>
#include <string.h>

enum { LARGEST_MANIFEST = 1 << 20 };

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
     "*=>*./* *=>*..*",
     "go.work",
     '@',
     "add a 'replace' to its go.mod, with the path of that module"},
    {"Cargo.toml",
     folder_crate,
     {"[%*[a-z-].%4095[^]]", "%4095[^ =.]"},
     "*path*=*[\"']..*",
     NULL,
     '-',
     "give that dependency a 'path' in its Cargo.toml"},
};

static bool names_package(const struct ecosystem *ecosystem, const char *line,
                          const char *package) {
    struct path name;
    for (size_t i = 0; i < COUNT_OF(ecosystem->requirements); i++)
        if (sscanf(line, ecosystem->requirements[i], name.text) == 1 &&
            text_equal(name.text, package))
            return true;
    return false;
}

/* Whether the manifest needs that package. Sets `*has_local` if it takes anything by a path, or
 * that package from its workspace. */
static bool needs(const struct ecosystem *ecosystem, const char *manifest, const char *package,
                  bool *has_local) {
    struct buffer text = {0};
    bool does = false, is_in_its_table = false;
    char *cursor =
        file_read(manifest, LARGEST_MANIFEST, &text, &(struct error){0}) ? text.data : NULL;
    for (char *line; cursor && (line = text_next_line(&cursor));) {
        line = text_trim(line);
        bool names_it = names_package(ecosystem, line, package);
        does |= names_it;
        is_in_its_table = *line == '[' ? names_it : is_in_its_table;
        *has_local |= !strchr("#/", *line) &&
                      (name_matches(ecosystem->local_use, line) ||
                       ((names_it || is_in_its_table) && text_matches("*workspace*=*", line)));
    }
    buffer_release(&text);
    return does;
}

static bool is_in_workspace(const struct lookup *lookup, const struct ecosystem *ecosystem,
                            const char *manifest) {
    for (struct path folder = path_above(manifest);
         ecosystem->workspace && path_within(lookup->inventory->root, folder.text);
         folder = path_above(folder.text))
        if (folder_has(folder.text, ecosystem->workspace))
            return true;
    return false;
}

/* Cargo reads every manifest of a workspace, but Go only those that it builds with. Beside each
 * program, Cargo lists its sources. */
static bool comes_from(const struct lookup *lookup, const struct ecosystem *ecosystem,
                       const char *own, const char *package) {
    const struct use *use = lookup->use;
    if (use->kind == RECORD_READ)
        return text_equal(use->own, own);
    struct path folder = path_before_name(own);
    return text_starts_with(use->own, folder.text) ||
           file_mentions(path_format("%s.d", path_without_layout(use->path).text).text,
                         folder.text) ||
           file_mentions(use->path, path_format("%s%c", package, ecosystem->before_version).text);
}

/* The manifest of one of the project's packages that `asker` takes as published, if it takes none
 * from the checkout; else NULL. */
static const char *find_published(const struct lookup *lookup, const struct ecosystem *ecosystem,
                                  struct strings all, const char *asker) {
    const char *published = NULL;
    bool has_local = false;
    for (size_t i = 0; !has_local && i < all.count; i++) {
        struct path manifest = lookup_path(lookup, all.items[i]);
        struct path package = ecosystem->package_in(path_above(manifest.text).text);
        has_local = file_mentions(manifest.text, "[patch");
        if (*package.text && !path_is_aside(all.items[i]) &&
            needs(ecosystem, lookup_path(lookup, asker).text, package.text, &has_local) &&
            comes_from(lookup, ecosystem, asker, package.text))
            published = all.items[i];
    }
    return has_local ? NULL : published;
}

static bool find_in(const struct lookup *lookup, const struct ecosystem *ecosystem,
                    struct stand_in *found) {
    struct strings all = inventory_named(lookup->inventory, ecosystem->manifest);
    for (size_t i = 0; i < all.count; i++) {
        const char *asker = all.items[i];
        if (path_lies_in("*bench* perf*", asker) &&
            !is_in_workspace(lookup, ecosystem, lookup_path(lookup, asker).text) &&
            (found->own = find_published(lookup, ecosystem, all, asker))) {
            found->asker = asker;
            found->origin = "a published release";
            found->advice = ecosystem->advice;
            return true;
        }
    }
    return false;
}

/* The source of the module in `folder` that differs from its copy in `vendored`; else NULL. Both
 * are from the root, and empty or end with a slash. */
static const char *find_outdated(const struct lookup *lookup, const char *folder,
                                 const char *vendored) {
    const struct strings *files = &lookup->inventory->files;
    for (size_t i = 0; i < files->count; i++) {
        const char *own = files->items[i];
        if (!text_starts_with(own, folder) || !name_matches("*.go *.s *.[ch]", own))
            continue;
        struct path copy =
            lookup_path(lookup, path_format("%s%s", vendored, own + strlen(folder)).text);
        if (file_exists(copy.text) && !files_are_equal(copy.text, lookup_path(lookup, own).text))
            return own;
    }
    return NULL;
}

/* Of a program that is built already, only the names of its modules tell. */
static bool takes_copy(const struct lookup *lookup, const char *asker, const char *vendored,
                       const char *module) {
    const struct trace *trace = lookup->trace;
    if (lookup->use->kind == RECORD_EXECUTED)
        return file_mentions(lookup->use->path, path_format("%s@", module).text) ||
               file_mentions(lookup->use->path, path_format("dep\t%s\t", module).text) ||
               file_mentions(lookup->use->path, vendored);
    for (const struct use *use = trace->uses; use < trace->uses + trace->count; use++)
        if (use->own && use->kind == RECORD_READ && text_starts_with(use->own, vendored))
            return text_equal(lookup->use->own, asker);
    return false;
}

static bool find_vendored(const struct lookup *lookup, struct stand_in *found) {
    struct strings all = inventory_named(lookup->inventory, "go.mod");
    for (size_t i = 0; i < all.count; i++) {
        struct path vendor = path_format("%svendor", path_before_name(all.items[i]).text);
        for (size_t k = 0; k < all.count && directory_exists(lookup_path(lookup, vendor.text).text);
             k++) {
            struct path folder = path_before_name(all.items[k]);
            struct path module = folder_go_module(lookup_path(lookup, folder.text).text);
            struct path copy = path_format("%s/%s/", vendor.text, module.text);
            struct path listing =
                lookup_path(lookup, path_format("%s/modules.txt", vendor.text).text);
            if (*module.text &&
                file_mentions(listing.text, path_format("# %s => .", module.text).text) &&
                takes_copy(lookup, all.items[i], copy.text, module.text) &&
                (found->own = find_outdated(lookup, folder.text, copy.text))) {
                found->asker = all.items[i];
                found->origin = "an older copy from its folder 'vendor'";
                found->advice = "run 'go mod vendor' there under 'build'";
                return true;
            }
        }
    }
    return false;
}

bool stand_in_is_published(const struct lookup *lookup, struct stand_in *found) {
    const struct use *use = lookup->use;
    bool is_program = use->own && use->kind == RECORD_EXECUTED && elf_path_is_linked(use->path);
    bool is_go_mod =
        use->own && text_equal(use->name, "go.mod") && text_equal(path_name(use->program), "go");
    if (!is_program && !is_go_mod)
        return false;
    for (size_t i = 0; i < COUNT_OF(ecosystems); i++)
        if (find_in(lookup, &ecosystems[i], found))
            return true;
    return find_vendored(lookup, found);
}
