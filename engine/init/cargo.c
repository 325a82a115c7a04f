/* Cargo: a suite for each target that uses Criterion, #[bench] or the bencher crate. */
#include "core/base/text.h"
#include "engine/init/project.h"

#include <string.h>

#define MANIFEST "(^|/)Cargo\\.toml$"
#define LIBTEST "^[ \t]*#\\[bench\\]"
#define QUOTED "[\"']([^\"']+)[\"']"

/* Without --target-dir, $CARGO_TARGET_DIR could make both sides run one program. */
#define TARGET_DIR "--target-dir target"

/* The [[bench]] section for the file at `path` from the crate, whose usual name is given; or "". */
static const char *find_section(struct draft *draft, const char *crate, const char *path,
                                const char *name) {
    const char *section = draft_read(draft, draft_path(draft, crate, "Cargo.toml"));
    while ((section = strstr(section, "[[bench]]"))) {
        const char *end = strstr(++section, "\n[");
        const char *text =
            end ? draft_format(draft, "%.*s", (int)(end - section), section) : section;
        const char *file = draft_first(draft, "^[ \t]*path *= *" QUOTED, text, NULL);
        if (file ? text_equal(draft_path(draft, ".", file), path)
                 : text_starts_with(path, "benches/") &&
                       text_equal(draft_first(draft, "^[ \t]*name *= *" QUOTED, text, ""), name))
            return text;
    }
    return "";
}

/* Criterion gets no flags: its versions differ in them, and wick chooses how long it runs. */
static void add_target(struct draft *draft, const char *crate, const char *file) {
    const char *path = rest_in_folder(crate, file);
    const char *name =
        draft_stem(draft, text_ends_with(path, "/main.rs") ? draft_folder(draft, path) : path);
    const char *section = find_section(draft, crate, path, name);
    bool is_libtest = pattern_matches(LIBTEST, draft_read(draft, file));
    bool is_library = is_libtest && !*section && text_starts_with(path, "src/");
    if (!is_library && !*section && !pattern_matches("^benches/([^/]+|[^/]+/main\\.rs)$", path))
        return;

    name = is_library ? "lib" : draft_first(draft, "^[ \t]*name *= *" QUOTED, section, name);
    struct strings features = draft_collect(
        draft, QUOTED,
        draft_first(draft, "^[ \t]*required-features *= *\\[(([^]]|\n)*)", section, ""));
    /* #[bench] is unstable; the variable lets a stable compiler take it. */
    const char *cargo =
        draft_format(draft, "%scargo bench " TARGET_DIR " --%s%s%s",
                     is_libtest ? "RUSTC_BOOTSTRAP=1 " : "", is_library ? "" : "bench ",
                     draft_quote(draft, name), draft_quote_all(draft, " --features ", &features));
    if (draft_add_build(draft, crate, draft_format(draft, "%s --no-run", cargo)))
        draft_add_suite(draft, name, ARGUMENTS("harness", draft_in_folder(draft, crate, cargo)));
}

static void find(struct draft *draft) {
    struct strings files = draft_search(
        draft, "\\.rs$", LIBTEST "|^[a-z:]*(criterion|benchmark)_main!|\\.configure_from_args\\(");
    for (size_t i = 0; i < files.count; i++) {
        const char *crate =
            draft_nearest(draft, draft_folder(draft, files.items[i]), ARGUMENTS("Cargo.toml"));
        if (crate)
            add_target(draft, crate, files.items[i]);
    }
}

static void start(struct draft *draft) {
    struct strings manifests = draft_search(draft, MANIFEST, "^\\[package\\]");
    const char *crate = manifests.count ? draft_folder(draft, paths_topmost(&manifests)) : ".";
    draft_add_starter(draft, draft_path(draft, crate, "examples/wick_bench.rs"),
                      draft_template(draft, "wick_bench.rs", NULL));
    draft_add_build(draft, crate, "cargo build --release " TARGET_DIR " --example wick_bench");
    draft_add_suite(draft, "bench",
                    ARGUMENTS("harness", draft_in_folder(draft, crate,
                                                         "./target/release/examples/wick_bench")));
}

const struct project_kind cargo_project = {
    .name = "Cargo", .manifest = MANIFEST, .sources = "\\.rs$", .find = find, .start = start};
