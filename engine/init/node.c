/* Node.js: vitest and tinybench. */
#include "core/base/json.h"
#include "core/base/text.h"
#include "engine/init/project.h"

#include <string.h>

#define MANIFEST "(^|/)package\\.json$"
#define SOURCE "\\.[cm]?[jt]sx?$"
#define IMPORT "(from|require\\(|import\\(?)[ \t]*[\"']"

static const char USES_VITEST[] =
    "[{, \n]bench[, \n]([^}]|\n)*\\} *from *[\"']vitest[\"']|[{, ]bench\\} *from *[\"']vitest[\"']";

struct package {
    struct draft *draft;
    const char *folder;
    const char *name;
    const char *entry; /* the file that its users get */
    bool has_build, has_dependencies, has_vitest;
};

/* Of "exports", which may nest conditions. */
static const char *export_of(const cJSON *exports) {
    static const char *const keys[] = {".", "import", "node", "default", "require"};
    const char *path = cJSON_GetStringValue(exports);
    for (size_t i = 0; !path && cJSON_IsObject(exports) && i < COUNT_OF(keys); i++)
        path = export_of(json_get(exports, keys[i]));
    return path;
}

static struct package read_package(struct draft *draft, const char *folder) {
    const char *path = draft_path(draft, folder, "package.json"), *text = draft_read(draft, path);
    cJSON *json = NULL;
    struct error err;
    if (!json_parse(text, strlen(text), path, &json, &err))
        draft_add_note(draft, draft_format(draft, "mend %s", err.message));
    const char *name = json_get_text(json, "name"), *entry = export_of(json_get(json, "exports"));
    entry = entry ? entry : json_get_text(json, "main");
    struct package package = {.draft = draft,
                              .folder = folder,
                              .name = draft_format(draft, "%s", name ? name : ""),
                              .entry = draft_path(draft, folder, entry ? entry : "index.js"),
                              .has_build = json_get(json_get(json, "scripts"), "build"),
                              .has_dependencies =
                                  cJSON_GetArraySize(json_get(json, "dependencies")) ||
                                  cJSON_GetArraySize(json_get(json, "peerDependencies")),
                              .has_vitest = json_get(json_get(json, "devDependencies"), "vitest")};
    cJSON_Delete(json);
    return package;
}

/* The file that an import of `path` gets, or NULL. TypeScript names its sources as .js. */
static const char *resolve(struct draft *draft, const char *path) {
    static const char *const ends[] = {"",     ".js",  ".ts",   ".mjs",      ".mts",
                                       ".cjs", ".tsx", ".json", "/index.js", "/index.ts"};
    const char *const starts[] = {path, draft_first(draft, "(.*)\\.m?js$", path, path)};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        for (size_t k = 0; k < COUNT_OF(ends); k++) {
            const char *file = draft_format(draft, "%s%s", starts[i], ends[k]);
            if (draft_has(draft, ".", file))
                return file;
        }
    }
    return NULL;
}

/* A package may commit what it builds, and then that lags behind its sources. */
static bool is_output(const struct package *package, const char *file) {
    struct draft *draft = package->draft;
    const char *inner = rest_in_folder(package->folder, file);
    const char *source = draft_format(draft, "src/%s", draft_stem(draft, file));
    bool is_bundle = text_equal(file, package->entry) &&
                     resolve(draft, draft_path(draft, package->folder, "src/index"));
    return inner && !pattern_matches("^src/|(^|[/_.-])(bench|perf[/_.]|tests?[/_.])", inner) &&
           (is_bundle || pattern_matches("^(dist|build)/", inner) ||
            resolve(draft, draft_path(draft, package->folder, source)));
}

/* Whether the file leads to such a one, or to one that is not in the repository. */
static bool needs_build(const struct package *package, const char *file, struct strings *seen) {
    struct draft *draft = package->draft;
    if (strings_contain(seen, file) || draft->failed)
        return false;
    draft_append(draft, seen, file);
    struct strings imports = draft_collect(draft, "(" IMPORT "[^\"']+)", draft_read(draft, file));
    for (size_t i = 0; i < imports.count; i++) {
        const char *name = strpbrk(imports.items[i], "\"'");
        bool is_own = name && rest_in_folder(package->name, name + 1);
        if (!is_own && (!name || name[1] != '.'))
            continue;
        const char *path =
            is_own ? package->entry : draft_path(draft, draft_folder(draft, file), name + 1);
        const char *found =
            resolve(draft, text_equal(path, package->folder) ? package->entry : path);
        if (!found || is_output(package, found) || needs_build(package, found, seen))
            return true;
    }
    return false;
}

/* Installs by the nearest lock file. Returns the package manager's command. */
static const char *add_install(const struct package *package) {
    struct draft *draft = package->draft;
    const char *root = draft_nearest(
        draft, package->folder,
        ARGUMENTS("package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock"));
    const char *manager = "npm", *verb = root ? "ci" : "install";
    root = root ? root : package->folder;
    const char *manifest = draft_read(draft, draft_path(draft, root, "package.json"));
    const char *named =
        draft_first(draft, "\"packageManager\" *: *\"([a-z]+@[0-9.]+)", manifest, "");
    if (draft_has(draft, root, "pnpm-lock.yaml")) {
        const char *lock = draft_read(draft, draft_path(draft, root, "pnpm-lock.yaml"));
        const char *suiting = pattern_matches("^lockfileVersion: '?5", lock)   ? "pnpm@7"
                              : pattern_matches("^lockfileVersion: '?6", lock) ? "pnpm@8"
                                                                               : "pnpm@10";
        manager =
            draft_format(draft, "npx --yes %s", text_starts_with(named, "pnpm") ? named : suiting);
        verb = "install --frozen-lockfile";
    } else if (draft_has(draft, root, "yarn.lock")) {
        bool is_classic = !pattern_matches("^yarn@[2-9]", named);
        manager = is_classic ? "npx --yes yarn@1" : "corepack yarn";
        verb = is_classic ? "install --frozen-lockfile" : "install --immutable";
    }
    draft_add_build(draft, root, draft_format(draft, "%s %s", manager, verb));
    return manager;
}

static void add_build(const struct package *package, const char *file, bool needs_packages) {
    bool builds = package->has_build && needs_build(package, file, &(struct strings){0});
    const char *manager = builds || needs_packages ? add_install(package) : NULL;
    if (builds)
        draft_add_build(package->draft, package->folder,
                        draft_format(package->draft, "%s run build", manager));
}

static void add_suite(const struct package *package, const char *name, const char *line) {
    draft_add_suite(package->draft, name,
                    ARGUMENTS("harness", draft_in_folder(package->draft, package->folder, line)));
}

static void add_vitest(const struct package *package) {
    add_suite(package, text_equal(package->folder, ".") ? "vitest" : package->folder,
              "npx vitest bench --run");
}

static void add_script(const struct package *package, const char *name, const char *file) {
    struct draft *draft = package->draft;
    add_suite(package, name,
              draft_format(draft, "%s %s",
                           pattern_matches("\\.[cm]?js$", file) ? "node" : "npx --yes tsx",
                           draft_quote(draft, draft_relative(draft, package->folder, file))));
}

static void find(struct draft *draft) {
    struct strings files = draft_search(draft, SOURCE, USES_VITEST), folders = {0};
    struct strings named =
        draft_search(draft, "\\.bench(mark)?" SOURCE, "(^|[ \t(])bench(\\.compare)?\\(");
    struct strings scripts = draft_search(draft, SOURCE, IMPORT "tinybench[\"']");
    draft_merge(draft, &files, &named);
    size_t vitest_count = files.count;
    for (size_t i = 0; i < scripts.count; i++)
        if (pattern_matches("\\.run(Sync)?\\(", draft_read(draft, scripts.items[i])))
            draft_add(draft, &files, scripts.items[i]);
    for (size_t i = 0; i < files.count; i++) {
        const char *file = files.items[i];
        const char *folder =
            draft_nearest(draft, draft_folder(draft, file), ARGUMENTS("package.json"));
        if (!folder)
            continue;
        struct package package = read_package(draft, folder);
        /* Benchmarks with a package.json of their own measure the package around them. */
        const char *outer =
            text_equal(folder, ".")
                ? NULL
                : draft_nearest(draft, draft_folder(draft, folder), ARGUMENTS("package.json"));
        if (outer && pattern_matches("bench|perf", folder)) {
            struct package measured = read_package(draft, outer);
            add_build(&measured, file, measured.has_dependencies);
        }
        add_build(&package, file, true);
        draft_add(draft, &draft->benchmarks, file);
        if (i >= vitest_count) {
            add_script(&package, draft_stem(draft, file), file);
        } else if (!strings_contain(&folders, folder)) {
            draft_append(draft, &folders, folder);
            add_vitest(&package);
        }
    }
}

/* The topmost that has code to import, which the root of a workspace has not. */
static struct package choose_package(struct draft *draft) {
    struct strings manifests = draft_search(draft, MANIFEST, "\"(main|exports)\" *:");
    if (!manifests.count)
        manifests = draft_search(draft, MANIFEST, NULL);
    return read_package(draft,
                        manifests.count ? draft_folder(draft, paths_topmost(&manifests)) : ".");
}

/* vitest can run the sources as they are. tinybench goes into a folder of its own, so that the
 * project's lock file stays as it is. */
static void start(struct draft *draft) {
    struct package package = choose_package(draft);
    const char *folder = draft_path(draft, package.folder, "benchmarks");
    const char *source = resolve(draft, draft_path(draft, package.folder, "src/index"));
    const char *entry = package.has_vitest && source ? source : resolve(draft, package.entry);
    if (!entry && package.has_build)
        entry = package.entry;
    const char *import = "";
    if (entry && !strpbrk(entry, "\"\\"))
        import = draft_format(draft, "import * as library from \"%s\";\n",
                              draft_relative(draft, folder, entry));
    const char *name = package.has_vitest ? "wick.bench.mjs" : "wick_bench.mjs";
    const char *path = draft_path(draft, folder, name);
    draft_add_starter(draft, path, draft_template(draft, name, ARGUMENTS("IMPORT", import)));
    add_build(&package, path, package.has_vitest || package.has_dependencies);
    if (package.has_vitest) {
        add_vitest(&package);
    } else {
        draft_add_build(draft, package.folder,
                        "npm install --no-save --prefix benchmarks tinybench@6");
        add_script(&package, "bench", path);
    }
}

const struct project_kind node_project = {
    .name = "Node.js", .manifest = MANIFEST, .sources = SOURCE, .find = find, .start = start};
