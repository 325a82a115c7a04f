/* Cargo: a suite for each target that uses Criterion, #[bench] or the bencher crate. */
#include "core/base/files.h"
#include "core/base/text.h"
#include "engine/init/project.h"

#include <string.h>

#define MANIFEST "(^|/)Cargo\\.toml$"
#define PACKAGE "^\\[package\\]"
#define LIBTEST "^[ \t]*#\\[bench\\]"

/* Without --target-dir, $CARGO_TARGET_DIR could make both sides run one program. */
#define TARGET_DIR "--target-dir target"

static const char CRITERION_FLAGS[] = " -- --noplot --warm-up-time 0.02 --measurement-time 0.05 "
                                      "--sample-size 10 --nresamples 1001 \"$WICK_FILTER\"";

/* The folder of the nearest Cargo.toml above the file, or NULL. */
static const char *crate_of(struct draft *draft, const char *path) {
    while (path && !text_equal(path, ".")) {
        path = path_parent(draft->arena, path);
        const char *manifest = draft_path(draft, path, "Cargo.toml");
        if (manifest && strings_contain(&draft->paths, manifest))
            return path;
    }
    return NULL;
}

/* `path` is from the crate. A [[bench]] section may give the file another name. */
static const char *bench_name(struct draft *draft, const char *crate, const char *path) {
    const char *manifest = draft_path(draft, crate, "Cargo.toml");
    const char *quoted = arena_format(draft->arena, "\"%s\"", path);
    if (!manifest || !quoted)
        return NULL;
    const char *section = draft_read(draft, manifest);
    while ((section = strstr(section, "[[bench]]"))) {
        const char *end = strstr(++section, "\n[");
        const char *text =
            end ? arena_slice(draft->arena, section, (size_t)(end - section)) : section;
        struct strings names = {0};
        struct error ignored;
        if (text && strstr(text, quoted) &&
            pattern_collect(draft->arena, "^name *= *\"([^\"]+)\"", text, &names, &ignored) &&
            names.count)
            return names.items[0];
    }
    bool is_folder = text_ends_with(path, "/main.rs");
    return draft_stem(draft, is_folder ? path_parent(draft->arena, path) : path);
}

static bool add_target(struct draft *draft, const char *crate, const char *file,
                       struct error *err) {
    const char *path = text_equal(crate, ".") ? file : file + strlen(crate) + 1;
    const char *text = draft_read(draft, file);
    bool is_libtest = pattern_matches(LIBTEST, text);
    bool is_library = is_libtest && text_starts_with(path, "src/");
    if (!is_library && !pattern_matches("^benches/([^/]+|[^/]+/main\\.rs)$", path))
        return true;

    const char *name = is_library ? "lib" : bench_name(draft, crate, path);
    const char *quoted = draft_quote(draft, name);
    /* #[bench] is unstable; the variable lets a stable compiler take it. */
    const char *cargo = quoted ? arena_format(draft->arena, "%scargo bench " TARGET_DIR " --%s%s",
                                              is_libtest ? "RUSTC_BOOTSTRAP=1 " : "",
                                              is_library ? "" : "bench ", quoted)
                               : NULL;
    if (!cargo)
        return fail_memory(err);
    const char *run = arena_format(draft->arena, "%s%s", cargo,
                                   strstr(text, "criterion_main!") ? CRITERION_FLAGS : "");
    bool is_new;
    return draft_add_build(draft, crate, arena_format(draft->arena, "%s --no-run", cargo), &is_new,
                           err) &&
           (!is_new ||
            draft_add_suite(draft, name,
                            (const char *[]){"harness", draft_in_folder(draft, crate, run), NULL},
                            err));
}

static bool find(struct draft *draft, struct error *err) {
    struct strings files = {0};
    if (!draft_search(draft, "\\.rs$", LIBTEST "|^[a-z:]*(criterion|benchmark)_main!", &files, err))
        return false;
    for (size_t i = 0; i < files.count; i++) {
        const char *crate = crate_of(draft, files.items[i]);
        if (crate && !add_target(draft, crate, files.items[i], err))
            return false;
    }
    return true;
}

static bool start(struct draft *draft, struct error *err) {
    struct strings manifests = {0};
    if (!draft_search(draft, MANIFEST, PACKAGE, &manifests, err))
        return false;
    bool is_root = !manifests.count || strings_contain(&manifests, "Cargo.toml");
    const char *crate = is_root ? "." : path_parent(draft->arena, manifests.items[0]);
    bool is_new;
    return draft_add_starter(draft, draft_path(draft, crate, "examples/wick_bench.rs"), "", err) &&
           draft_add_build(draft, crate,
                           "cargo build --release " TARGET_DIR " --example wick_bench", &is_new,
                           err) &&
           draft_add_suite(draft, "bench",
                           (const char *[]){"harness",
                                            draft_in_folder(draft, crate,
                                                            "./target/release/examples/wick_bench"),
                                            NULL},
                           err);
}

const struct project_kind cargo_project = {
    .name = "Cargo", .manifest = MANIFEST, .sources = "\\.rs$", .find = find, .start = start};
