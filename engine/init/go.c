/* Go: a suite for each package with benchmarks. wick compiles a `go test` line once, by itself. */
#include "core/base/text.h"
#include "engine/init/project.h"

#include <string.h>

#define MANIFEST "(^|/)go\\.mod$"
#define SYSTEMS                                                                               \
    "aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris|" \
    "wasip1|windows"
#define PROCESSORS "386|amd64|arm|arm64|loong64|mips[a-z0-9]*|ppc64|ppc64le|riscv64|s390x|wasm"
#ifdef __aarch64__
#define PROCESSOR "arm64"
#else
#define PROCESSOR "amd64"
#endif

enum { MOST_TAGS = 8 };

static const char IS_SET[] = "^(linux|unix|gc|cgo|go1\\.[0-9]+|" PROCESSOR ")$";
static const char IS_RESERVED[] = "^(ignore|race|[am]san|gccgo|tinygo|" SYSTEMS "|" PROCESSORS ")$";

/* A build constraint is evaluated as it is read. */
struct constraint {
    const char *const *token;
    const char *const *end;
    const struct strings *tags;
};

static bool accept(struct constraint *constraint, const char *token) {
    bool is_next = constraint->token < constraint->end && text_equal(*constraint->token, token);
    constraint->token += is_next;
    return is_next;
}

static bool read_alternatives(struct constraint *constraint);

static bool read_operand(struct constraint *constraint) {
    if (accept(constraint, "!"))
        return !read_operand(constraint);
    if (accept(constraint, "("))
        return read_alternatives(constraint);
    if (constraint->token == constraint->end)
        return true;
    const char *tag = *constraint->token++;
    return pattern_matches(IS_SET, tag) || strings_contain(constraint->tags, tag);
}

/* In the older "+build" lines, a comma means and, and a space means or. */
static bool read_alternatives(struct constraint *constraint) {
    bool any = false;
    do {
        accept(constraint, "||");
        bool all = read_operand(constraint);
        while (accept(constraint, "&&") || accept(constraint, ","))
            all &= read_operand(constraint);
        any |= all;
    } while (constraint->token < constraint->end && !accept(constraint, ")"));
    return any;
}

/* The fewest tags with which the file is compiled, as a list for -tags. NULL if none will do. */
static const char *tags_for(struct draft *draft, const char *path) {
    const char *text = draft_read(draft, path), *package = strstr(text, "\npackage ");
    const char *head = draft_format(draft, "%.*s", package ? (int)(package - text) : 0, text);
    struct strings lines = draft_collect(draft, "^//go:build (.*)", head), custom = {0};
    if (!lines.count)
        lines = draft_collect(draft, "^// ?\\+build (.*)", head);
    struct strings suffixes =
        draft_collect(draft, "_(" SYSTEMS "|" PROCESSORS ")(_(" PROCESSORS "))?_test\\.go$", path);
    draft_merge(draft, &lines, &suffixes);
    if (!lines.count)
        return "";
    const char *whole = draft_format(draft, "(%s)", draft_join(draft, &lines, ") && ("));
    struct strings tokens = draft_collect(draft, "([[:alnum:]_.]+|&&|\\|\\||[!(),])", whole);
    for (size_t i = 0; i < tokens.count && custom.count < MOST_TAGS; i++)
        if (pattern_matches("^[[:alnum:]_.]", tokens.items[i]) &&
            !pattern_matches(IS_RESERVED, tokens.items[i]))
            draft_add(draft, &custom, tokens.items[i]);

    const char *best = NULL;
    size_t fewest = SIZE_MAX;
    for (unsigned choice = 0; tokens.count && choice < 1U << custom.count; choice++) {
        struct strings tags = {0};
        for (size_t i = 0; i < custom.count; i++)
            if (choice >> i & 1)
                draft_append(draft, &tags, custom.items[i]);
        struct constraint constraint = {tokens.items, tokens.items + tokens.count, &tags};
        if (tags.count < fewest && read_alternatives(&constraint)) {
            best = draft_join(draft, &tags, ",");
            fewest = tags.count;
        }
    }
    return best;
}

/* Go takes a vendored copy of the repository's own code in spite of a `replace`. */
static void refresh_vendor(struct draft *draft, const char *folder) {
    const char *module = draft_nearest(draft, folder, ARGUMENTS("go.mod"));
    if (module && draft_has(draft, module, "vendor/modules.txt") &&
        pattern_matches("=> \\.",
                        draft_read(draft, draft_path(draft, module, "vendor/modules.txt"))))
        draft_add_build(draft, module, "go mod vendor");
}

/* A tag may also switch the code under test, so each set of tags has a suite of its own, which runs
 * only the benchmarks that need it. */
static void add_package(struct draft *draft, const char *folder, const char *tags,
                        const struct strings *names) {
    const char *name = text_equal(folder, ".") ? "go" : folder;
    const char *line = "go test -vet=off -run=NONE -benchmem -bench=.";
    if (*tags) {
        name = draft_format(draft, "%s-%s", name, tags);
        line = draft_format(draft, "go test -vet=off -run=NONE -benchmem -tags=%s -bench='^(%s)$'",
                            tags, draft_join(draft, names, "|"));
    }
    refresh_vendor(draft, folder);
    draft_add_suite(draft, name, ARGUMENTS("harness", draft_in_folder(draft, folder, line)));
}

static void find(struct draft *draft) {
    static const char benchmark[] = "^func (Benchmark[[:alnum:]_]*).*testing\\.B\\)";
    struct strings all = draft_search(draft, "_test\\.go$", benchmark), files = {0}, tags = {0};
    for (size_t i = 0; i < all.count; i++) {
        const char *file = all.items[i], *needed = tags_for(draft, file);
        if (needed && !pattern_matches("(^|/)_", file) &&
            draft_nearest(draft, draft_folder(draft, file), ARGUMENTS("go.mod"))) {
            draft_append(draft, &files, file);
            draft_append(draft, &tags, needed);
        }
    }
    struct strings done = {0};
    for (size_t i = 0; i < files.count && !draft->failed; i++) {
        const char *folder = draft_folder(draft, files.items[i]);
        const char *key = draft_format(draft, "%s %s", tags.items[i], folder);
        struct strings names = {0};
        if (strings_contain(&done, key))
            continue;
        draft_append(draft, &done, key);
        for (size_t k = i; *tags.items[i] && k < files.count; k++) {
            if (!text_equal(tags.items[k], tags.items[i]) ||
                !text_equal(draft_folder(draft, files.items[k]), folder))
                continue;
            struct strings more =
                draft_collect(draft, benchmark, draft_read(draft, files.items[k]));
            draft_merge(draft, &names, &more);
        }
        add_package(draft, folder, tags.items[i], &names);
    }
    draft_merge(draft, &draft->benchmarks, &files);
}

static const char *package_of(struct draft *draft, const char *source) {
    return draft_first(draft, "^package +([A-Za-z0-9_]+)", draft_read(draft, source), "main");
}

/* In the topmost package, and in a library if there is one. */
static void start(struct draft *draft) {
    struct strings sources = draft_search(draft, "\\.go$", NULL), libraries = {0}, commands = {0};
    for (size_t i = 0; i < sources.count; i++) {
        const char *source = sources.items[i];
        if (!text_ends_with(source, "_test.go") && text_equal(tags_for(draft, source), ""))
            draft_append(draft,
                         text_equal(package_of(draft, source), "main") ? &commands : &libraries,
                         source);
    }
    const char *chosen = paths_topmost(libraries.count ? &libraries : &commands);
    chosen = chosen ? chosen : "main.go";
    const char *folder = draft_folder(draft, chosen);
    draft_add_starter(draft, draft_path(draft, folder, "wick_bench_test.go"),
                      draft_template(draft, "wick_bench_test.go",
                                     ARGUMENTS("PACKAGE", package_of(draft, chosen))));
    add_package(draft, folder, "", NULL);
}

const struct project_kind go_project = {
    .name = "Go", .manifest = MANIFEST, .sources = "\\.go$", .find = find, .start = start};
