/* Go: a suite for each package with benchmarks, compiled once so that a round only runs it. */
#include "core/base/files.h"
#include "core/base/text.h"
#include "engine/init/project.h"

#define MANIFEST "(^|/)go\\.mod$"

static const char COMPILE[] = "go test -c -o wick.test";
static const char RUN[] = "./wick.test -test.run=NONE -test.bench=. -test.benchtime=20ms "
                          "-test.benchmem";

static bool add_package(struct draft *draft, const char *folder, struct error *err) {
    bool is_new;
    if (!draft_add_build(draft, folder, COMPILE, &is_new, err))
        return false;
    return !is_new ||
           draft_add_suite(draft, text_equal(folder, ".") ? "go" : folder,
                           (const char *[]){"harness", draft_in_folder(draft, folder, RUN), NULL},
                           err);
}

static bool find(struct draft *draft, struct error *err) {
    struct strings modules = {0}, files = {0};
    if (!draft_search(draft, MANIFEST, NULL, &modules, err) ||
        (modules.count &&
         !draft_search(draft, "_test\\.go$", "^func Benchmark.*testing\\.B\\)", &files, err)))
        return false;
    for (size_t i = 0; i < files.count; i++)
        if (!add_package(draft, path_parent(draft->arena, files.items[i]), err) ||
            !draft_add(draft, &draft->benchmarks, files.items[i], err))
            return false;
    return true;
}

static size_t depth_of(const char *path) {
    size_t depth = 0;
    for (; *path; path++)
        depth += *path == '/';
    return depth;
}

/* In the topmost package, and in a library if there is one. */
static bool start(struct draft *draft, struct error *err) {
    struct strings sources = {0};
    const char *chosen = "main.go", *package = "main";
    size_t best = SIZE_MAX;
    if (!draft_search(draft, "\\.go$", NULL, &sources, err))
        return false;
    for (size_t i = 0; i < sources.count; i++) {
        const char *source = sources.items[i], *text = draft_read(draft, source);
        struct strings names = {0};
        if (!pattern_collect(draft->arena, "^package +([A-Za-z0-9_]+)", text, &names, err))
            return false;
        if (!names.count || pattern_matches("^//(go:| \\+)build ignore", text))
            continue;
        size_t rank = depth_of(source) + (text_equal(names.items[0], "main") ? 100 : 0);
        if (rank < best) {
            best = rank;
            chosen = source;
            package = names.items[0];
        }
    }
    const char *folder = path_parent(draft->arena, chosen);
    return draft_add_starter(draft, draft_path(draft, folder, "wick_bench_test.go"),
                             arena_format(draft->arena, "package %s\n\n", package), err) &&
           add_package(draft, folder, err);
}

const struct project_kind go_project = {
    .name = "Go", .manifest = MANIFEST, .sources = "\\.go$", .find = find, .start = start};
