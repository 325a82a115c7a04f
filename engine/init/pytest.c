/* pytest-benchmark: a suite for each project, of the files whose tests take the `benchmark`
 * fixture. Each side imports its own checkout, since an installed copy would make the two the same.
 */
#include "core/base/text.h"
#include "engine/init/project.h"

#include <string.h>

#define OUTPUT "wick-pytest.json"
#define SITE "wick-site"
#define MANIFESTS "pyproject.toml", "setup.py", "setup.cfg"
#define IS_NO_PART "(^|/)(tests?|testing|docs?|examples?|bench[a-z]*|scripts|tools)/"
#define VENV "\"$RUNNER_TEMP/venv/bin/"

static const char TAKES_FIXTURE[] =
    "def +test[A-Za-z0-9_]* *\\((([^)]|\n)*[ ,\n\t])?benchmark[,:) \n]";

/* The project's addopts may hold --benchmark-skip, coverage or parallel workers. */
static const char RUN[] = "python3 -m pytest -q -o addopts= -p no:cacheprovider --benchmark-only "
                          "--benchmark-max-time=0.02 --benchmark-json=" OUTPUT;

struct package {
    struct draft *draft;
    const char *folder;
    const char *manifests; /* the text of them all */
    struct strings roots;  /* folders to import from, as seen from `folder` */
    struct strings names;  /* to import */
    bool needs_build;
};

/* The root is `src`, which may hold a namespace, or else what holds the outermost package. */
static void add_module(struct package *package, const char *path) {
    struct draft *draft = package->draft;
    bool is_package = text_equal(basename(path), "__init__.py");
    const char *module = is_package ? draft_folder(draft, path) : path;
    const char *parent = draft_folder(draft, module);
    if (text_equal(module, ".") ||
        draft_has(draft, draft_path(draft, package->folder, parent), "__init__.py"))
        return;
    const char *root = draft_first(draft, "^((.*/)?src)(/|$)", parent, is_package ? parent : NULL);
    if (!root && (!text_equal(parent, ".") ||
                  pattern_matches("^(setup|conftest|noxfile|tasks|test|bench)", path)))
        return;
    draft_add(draft, &package->roots, root ? root : ".");
    struct buffer name = {0};
    for (const char *at = rest_in_folder(root ? root : ".", module); *at && *at != '.'; at++)
        buffer_add_char(&name, (char)(*at == '/' ? '.' : *at));
    draft_add(draft, &package->names, draft_finish(draft, &name));
}

static struct package read_package(struct draft *draft, const char *folder) {
    struct package package = {.draft = draft, .folder = folder, .manifests = ""};
    for (const char *const *name = ARGUMENTS(MANIFESTS); *name; name++)
        package.manifests = draft_format(draft, "%s\n%s", package.manifests,
                                         draft_read(draft, draft_path(draft, folder, *name)));
    struct strings sources = draft_search(draft, "\\.py$", NULL);
    struct strings askers = draft_search(draft, "(^|/)_[a-z_]*\\.py$",
                                         "importlib.metadata|from importlib import metadata");
    bool asks_version = false;
    /* Packages come first, so that the starter imports one. */
    for (int is_package = 1; is_package >= 0; is_package--) {
        for (size_t i = 0; i < sources.count; i++) {
            const char *path = rest_in_folder(folder, sources.items[i]);
            if (!path || pattern_matches(IS_NO_PART, path) ||
                text_equal(basename(path), "__init__.py") != is_package)
                continue;
            add_module(&package, path);
            asks_version |= strings_contain_sorted(&askers, sources.items[i]);
        }
    }
    package.needs_build =
        (asks_version &&
         pattern_matches("^\\[(project|metadata|tool\\.poetry)\\]|setup\\(", package.manifests)) ||
        pattern_matches("ext[_-]modules|cffi_modules|rust_extensions|setuptools-rust|maturin|"
                        "scikit[_-]build|mesonpy|(write_to|version[_-]file) *=",
                        package.manifests);
    return package;
}

/* pip works out what the project needs, and all of that is installed but the project itself. */
static void add_setup(const struct package *package) {
    struct draft *draft = package->draft;
    struct strings *setup = &draft->plan->setup;
    const char *folder = package->folder, *wanted = "pytest-benchmark";
    struct strings lists = draft_search(draft, "requirements[^/]*(/[^/]+)?\\.txt$", NULL);
    for (size_t i = 0; i < lists.count; i++) {
        const char *path = rest_in_folder(folder, lists.items[i]);
        if (path && pattern_matches("^requirements\\.txt$|test|bench", path) &&
            !pattern_matches("/.*/", path))
            wanted = draft_format(draft, "%s -r %s", wanted, draft_quote(draft, path));
    }
    if (draft_has(draft, folder, "setup.py") ||
        pattern_matches("^\\[(project|build-system)\\]", package->manifests)) {
        struct strings found = draft_collect(
                           draft,
                           "^[ \t]*[\"']?(tests?|testing|bench|benchmarks?)[\"']? *[=:] *(\\[|$)",
                           package->manifests),
                       extras = {0};
        draft_merge(draft, &extras, &found);
        wanted = extras.count
                     ? draft_format(draft, "%s '.[%s]'", wanted, draft_join(draft, &extras, ","))
                     : draft_format(draft, "%s .", wanted);
    }
    if (package->needs_build) {
        const char *table = strstr(package->manifests, "[build-system]");
        const char *array =
            draft_first(draft, "^requires *= *\\[(([^]\"'#]|\"[^\"]*\"|'[^']*'|#.*|\n)*)",
                        table ? table : "", "'setuptools'");
        struct strings tools = draft_collect(draft, "(\"[^\"]*\"|'[^']*'|#.*)", array);
        for (size_t i = 0; i < tools.count; i++)
            if (*tools.items[i] != '#')
                wanted = draft_format(
                    draft, "%s %s", wanted,
                    draft_quote(draft, draft_first(draft, "^.(.*).$", tools.items[i], "")));
    }
    draft_add(draft, setup, "python3 -m venv \"$RUNNER_TEMP/venv\"");
    draft_add(draft, setup, "echo \"$RUNNER_TEMP/venv/bin\" >> \"$GITHUB_PATH\"");
    draft_add(draft, setup, "# Only the dependencies: each side imports its own checkout.");
    draft_append(draft, setup,
                 draft_in_subshell(draft, folder,
                                   draft_format(draft,
                                                VENV "pip\" install --quiet --dry-run "
                                                     "--ignore-installed --report "
                                                     "\"$RUNNER_TEMP/needed.json\" %s",
                                                wanted)));
    draft_append(
        draft, setup,
        "jq -r '.install[] | select(.download_info.dir_info | not) | .download_info as $from"
        " | if $from.vcs_info then \"git+\\($from.url)@\\($from.vcs_info.commit_id)\""
        " else $from.url end' \"$RUNNER_TEMP/needed.json\" |");
    draft_append(draft, setup, "  xargs " VENV "pip\" install --no-deps");
}

/* setuptools builds in place, so that tests inside the package find the compiled parts too. Other
 * tools install into the checkout. Returns the variables that lead Python there. */
static const char *add_build(const struct package *package) {
    struct draft *draft = package->draft;
    const char *backend =
        draft_first(draft, "^build-backend *= *[\"']([^\"']+)", package->manifests, "setuptools");
    if (package->needs_build && !text_starts_with(backend, "setuptools")) {
        draft_add_build(draft, package->folder,
                        "python3 -m pip install --no-deps --no-build-isolation --target " SITE
                        " .");
        return "PYTHONSAFEPATH=1 PYTHONPATH=" SITE " ";
    }
    if (package->needs_build)
        draft_add_build(draft, package->folder,
                        draft_format(draft, "python3 %s egg_info build_ext --inplace",
                                     draft_has(draft, package->folder, "setup.py")
                                         ? "setup.py"
                                         : "-c 'import setuptools; setuptools.setup()'"));
    const char *roots = draft_join(draft, &package->roots, ":");
    return *roots && !text_equal(roots, ".")
               ? draft_format(draft, "PYTHONPATH=%s ", draft_quote(draft, roots))
               : "";
}

static void add_suite(const struct package *package, const struct strings *files) {
    struct draft *draft = package->draft;
    struct strings paths = {0};
    for (size_t i = 0; i < files->count; i++)
        draft_append(draft, &paths, draft_relative(draft, package->folder, files->items[i]));
    const char *line =
        draft_format(draft, "%s%s%s", add_build(package), RUN, draft_quote_all(draft, " ", &paths));
    draft_merge(draft, &draft->benchmarks, files);
    draft_add_suite(draft, text_equal(package->folder, ".") ? "python" : package->folder,
                    ARGUMENTS("harness", draft_in_folder(draft, package->folder, line), "output",
                              draft_path(draft, package->folder, OUTPUT)));
    add_setup(package);
}

/* For files outside every project, the topmost one. */
static const char *project_of(struct draft *draft, const char *folder) {
    const char *nearest = draft_nearest(draft, folder, ARGUMENTS(MANIFESTS));
    if (nearest)
        return nearest;
    struct strings manifests =
        draft_search(draft, "(^|/)(pyproject\\.toml|setup\\.(py|cfg))$", NULL);
    return manifests.count ? draft_folder(draft, paths_topmost(&manifests)) : ".";
}

static void find(struct draft *draft) {
    struct strings files = draft_search(draft, "\\.py$", TAKES_FIXTURE), homes = {0}, folders = {0};
    for (size_t i = 0; i < files.count; i++)
        draft_append(draft, &homes, project_of(draft, draft_folder(draft, files.items[i])));
    draft_merge(draft, &folders, &homes);
    for (size_t i = 0; i < folders.count && !draft->failed; i++) {
        struct strings own = {0};
        for (size_t k = 0; k < files.count; k++)
            if (text_equal(homes.items[k], folders.items[i]))
                draft_append(draft, &own, files.items[k]);
        struct package package = read_package(draft, folders.items[i]);
        add_suite(&package, &own);
    }
}

static void start(struct draft *draft) {
    struct package package = read_package(draft, project_of(draft, "."));
    const char *path = draft_path(draft, package.folder, "benchmarks/test_wick_bench.py");
    const char *import = "";
    for (size_t i = 0; !*import && i < package.names.count; i++)
        if (pattern_matches("^[A-Za-z_][A-Za-z0-9_.]*$", package.names.items[i]))
            import = draft_format(draft, "\nimport %s\n", package.names.items[i]);
    draft_add_starter(draft, path,
                      draft_template(draft, "test_wick_bench.py", ARGUMENTS("IMPORT", import)));
    add_suite(&package, &(struct strings){&path, 1});
}

const struct project_kind pytest_project = {
    .name = "pytest-benchmark",
    .manifest = "(^|/)(pyproject\\.toml|setup\\.(py|cfg)|(pytest|tox)\\.ini|requirements\\.txt|"
                "conftest\\.py|test_[^/]*\\.py)$",
    .sources = "\\.pyx?$",
    .find = find,
    .start = start};
