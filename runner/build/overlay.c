#include "runner/build/overlay.h"

#include "core/base/text.h"
#include "runner/build/kit.h"
#include "runner/suite.h"
#include "runner/survey/inventory.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum match { MATCH_NONE, MATCH_BELOW /* a folder that may hold a match */, MATCH_FULL };

/* Copies the first part of a path, and returns the rest. */
static const char *split_part(const char *path, char part[NAME_MAX + 1]) {
    size_t length = strcspn(path, "/");
    snprintf(part, NAME_MAX + 1, "%.*s", (int)length, path);
    return path + length + strspn(path + length, "/");
}

/* A pattern matches a path, or a folder above it. `**` stands for any number of folders. */
static enum match match_path(const char *pattern, const char *path) {
    char wanted[NAME_MAX + 1], name[NAME_MAX + 1];
    if (!*pattern)
        return MATCH_FULL;
    if (!*path)
        return MATCH_BELOW;
    const char *pattern_rest = split_part(pattern, wanted), *path_rest = split_part(path, name);
    if (text_equal(wanted, "."))
        return match_path(pattern_rest, path);
    if (text_equal(wanted, "**"))
        return match_path(pattern_rest, path) == MATCH_FULL ? MATCH_FULL
                                                            : match_path(pattern, path_rest);
    return text_matches(wanted, name) ? match_path(pattern_rest, path_rest) : MATCH_NONE;
}

static bool may_match(const char *name, const void *pattern) {
    return !text_equal(name, ".git") && !text_ends_with(name, "/.git") &&
           match_path(pattern, name) != MATCH_NONE;
}

static bool find_beside_config(struct arena *arena, const char *directory, const char *pattern,
                               struct source_files *found, struct error *err) {
    struct walk walk = {.root = directory, .wanted = may_match, .context = pattern};
    if (!walk_folder(arena, &walk, err))
        return false;
    for (size_t i = 0; i < walk.count; i++) {
        const struct found_file *file = &walk.files[i];
        if (match_path(pattern, file->name) != MATCH_FULL)
            continue;
        /* A link would lead nowhere from the checkout, so its file is taken. */
        char real[PATH_MAX];
        if (!realpath(file->path, real))
            return fail_errno(err, "cannot read the overlay file '%s'", file->path);
        if (!source_files_add_from_disk(arena, found, file->name, arena_text(arena, real), err))
            return false;
    }
    return true;
}

static bool find_in_list(struct arena *arena, const struct source_files *files, const char *pattern,
                         struct source_files *found, struct error *err) {
    for (size_t i = 0; i < files->count; i++)
        if (match_path(pattern, files->items[i].path) == MATCH_FULL &&
            !source_files_add(arena, found, files->items[i], err))
            return false;
    return true;
}

/* Whether a file of the overlay has this file's place, or that of a folder above it. */
static bool is_covered(const struct source_files *overlay, const char *path) {
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        if (source_files_find(overlay, path, (size_t)(slash - path)))
            return true;
    return source_files_find(overlay, path, strlen(path));
}

static int by_folder(const void *folder, const void *file) {
    return strncmp(folder, ((const struct source_file *)file)->path, strlen(folder));
}

/* Whether the overlay needs a folder where this file is. A submodule is one. */
static bool is_in_the_way(const struct source_files *overlay, const struct source_file *file) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/", file->path);
    return file->kind != FILE_SUBMODULE && overlay->count &&
           bsearch(folder, overlay->items, overlay->count, sizeof *overlay->items, by_folder);
}

/* Files that match `dropped` (may be NULL) go, even where the overlay has none in their place. */
static bool lay_over(struct arena *arena, const struct source_files *overlay, const char *dropped,
                     struct source_files *files, struct error *err) {
    struct source_files merged = {0};
    for (size_t i = 0; i < files->count; i++) {
        const struct source_file *file = &files->items[i];
        bool goes = (dropped && match_path(dropped, file->path) == MATCH_FULL) ||
                    is_covered(overlay, file->path) || is_in_the_way(overlay, file);
        if (!goes && !source_files_add(arena, &merged, *file, err))
            return false;
    }
    for (size_t i = 0; i < overlay->count; i++)
        if (!source_files_add(arena, &merged, overlay->items[i], err))
            return false;
    source_files_sort(&merged);
    *files = merged;
    return true;
}

static bool is_repository_root(const struct build_request *request, const char *directory) {
    char real[PATH_MAX];
    return realpath(directory, real) && text_equal(real, repo_root(request->repo));
}

static bool fail_unmatched(const struct build_request *request, const char *pattern,
                           struct error *err) {
    const char *directory = request->config->directory;
    return fail(err, "overlay '%s' matches no file in %s%s%s: give a path from %s", pattern,
                directory ? directory : "", directory ? " or in " : "",
                request->overlay_from ? sha_shorten(request->overlay_from).text
                                      : "the working tree",
                *repo_folder(request->repo) ? "the folder of wick.yml" : "the repository's root");
}

static bool apply_pattern(struct arena *arena, const struct build_request *request,
                          const struct source_files *newer, const char *pattern,
                          struct source_files *files, struct error *err) {
    const char *directory = request->config->directory;
    struct source_files from_newer = {0}, from_outside = {0};
    if (!(pattern = repo_from_root(request->repo, arena, pattern)))
        return fail_memory(err);
    if (!find_in_list(arena, newer, pattern, &from_newer, err))
        return false;
    /* A config in the root has the working tree beside it, which must not stand in for a commit. */
    if (directory && !(from_newer.count && is_repository_root(request, directory)) &&
        !find_beside_config(arena, directory, pattern, &from_outside, err))
        return false;
    source_files_sort(&from_outside);
    if (from_outside.count)
        return lay_over(arena, &from_outside, NULL, files, err);
    if (!from_newer.count)
        return request->config->borrowing != BORROW_OVERLAY ||
               fail_unmatched(request, pattern, err);
    return request->config->borrowing > BORROW_ALL ||
           lay_over(arena, &from_newer, pattern, files, err);
}

static const char GO_TESTDATA[] = "**/testdata";
/* What lies with the benchmarks and is no code is their data, whether `inputs` says so or not. */
static const char *const BENCHMARK_FOLDERS[] = {"**/bench/*", "**/benches/*", "**/benchmark/*",
                                                "**/benchmarks/*", NULL};

bool file_may_be_code(const struct source_file *file) {
    static const char *const names[] = {
        "*.[chsSmR]",     "*.cc",          "*.hh",        "*.[ch]pp",       "*.[ch]xx",
        "*.inc",          "*.asm",         "*.cu",        "*.f90",          "*.rs",
        "*.go",           "*.zig",         "*.swift",     "*.py",           "*.pyx",
        "*.[jt]s",        "*.[jt]sx",      "*.[cm][jt]s", "*.java",         "*.kt",
        "*.scala",        "*.[cfh]s",      "*.[mjp]l",    "*.rb",           "*.lua",
        "*.php",          "*.sh",          "*.bash",      "*.awk",          "*.tcl",
        "*.p[ml]",        "*.[dlyv]",      "*.nim",       "*.dart",         "*.ex",
        "*.exs",          "*.[eh]rl",      "*.clj",       "*.cr",           "*.mm",
        "*.[it]pp",       "*.inl",         "*.cuh",       "*.[ch].in",      "*.px[di]",
        "*.cmake",        "*.mk",          "[Mm]akefile", "CMakeLists.txt", "meson.build",
        "Cargo.*",        "go.mod",        "go.sum",      "package.json",   "package-lock.json",
        "pyproject.toml", "WickLists.txt", "Makefile.*",  "BUILD",          "*.bazel",
        "pom.xml",        "*.gradle",      "*.kts",       "*.[cf]sproj",    "requirements*.txt"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_matches(names[i], basename(file->path)))
            return true;
    return file->kind == FILE_EXECUTABLE;
}

bool name_is_document(const char *name) {
    return name_matches(
        "*.json *.jsonl *.ndjson *.geojson *.xml *.svg *.html *.md *.txt *.log *.[ct]sv *.dat "
        "*.bin *.pb *.msgpack *.cbor *.parquet *.gz *.bz2 *.xz *.zst *.zip *.tar *.png *.jpg "
        "*.jpeg *.gif *.pdf *.wav *.mp[34] *.pcap *.fasta *.fastq",
        name);
}

/* A project may well be its own input, as a compiler's or a compressor's is. Given the head's code,
 * the base would be the head. */
static bool is_data(const struct strings *patterns, const struct source_file *file) {
    for (size_t i = 0; i < patterns->count; i++)
        if (match_path(patterns->items[i], file->path) == MATCH_FULL &&
            (patterns->items[i] == GO_TESTDATA || !file_may_be_code(file)))
            return true;
    return false;
}

/* The documents that a command names, but for those that it gives as settings. Other kinds of suite
 * report their own results, which may well come from such a file. */
static bool add_named_data(struct arena *arena, const struct repo *repo, const struct suite *suite,
                           struct strings *patterns, struct error *err) {
    static const char BREAKS[] = " \t\n'\"<>|;&()=";
    const char *line = suite->command;
    bool follows_option = false;
    if (!text_equal(suite->kind->key, "command") || strstr(line, "$("))
        return true;
    for (size_t length; line += strspn(line, BREAKS), length = strcspn(line, BREAKS);
         line += length) {
        const char *word = arena_slice(arena, line, length);
        if (!word)
            return fail_memory(err);
        bool is_about_settings = name_matches("*conf* *settings* *rules* *schema*", word);
        if (name_is_document(word) && !is_about_settings && !follows_option &&
            !strings_add(arena, patterns, repo_from_root(repo, arena, word), err))
            return false;
        follows_option = is_about_settings && *word == '-';
    }
    return true;
}

static bool borrows_data(const struct config *config) {
    return config->borrowing == BORROW_ALL || config->borrowing == BORROW_DATA;
}

static bool list_data_patterns(struct arena *arena, const struct build_request *request,
                               const struct source_files *files, struct strings *patterns,
                               struct error *err) {
    const struct config *config = request->config;
    if (!borrows_data(config))
        return true;
    if (!strings_add_all(arena, patterns, BENCHMARK_FOLDERS, err))
        return false;
    for (size_t i = 0; i < config->suite_count; i++) {
        const struct strings *inputs = &config->suites[i].inputs;
        if (!add_named_data(arena, request->repo, &config->suites[i], patterns, err))
            return false;
        for (size_t k = 0; k < inputs->count; k++)
            if (!strings_add(arena, patterns,
                             repo_from_root(request->repo, arena, inputs->items[k]), err))
                return false;
    }
    for (size_t i = 0; i < files->count; i++)
        if (text_ends_with(files->items[i].path, "_test.go"))
            return strings_add(arena, patterns, GO_TESTDATA, err);
    return true;
}

/* Makes the chosen files what they are in that commit, which may lack some and have more. */
static bool take_from(struct arena *arena, struct repo *repo, const char *sha,
                      bool (*is_chosen)(const struct strings *, const struct source_file *),
                      const struct strings *choice, struct source_files *files, struct error *err) {
    struct source_files other = {0}, taken = {0}, rest = {0};
    if (!choice->count)
        return true;
    if (!repo_list_files(repo, arena, sha, &other, err))
        return false;
    for (size_t i = 0; i < other.count; i++)
        if (is_chosen(choice, &other.items[i]) &&
            !source_files_add(arena, &taken, other.items[i], err))
            return false;
    for (size_t i = 0; i < files->count; i++)
        if (!is_chosen(choice, &files->items[i]) &&
            !source_files_add(arena, &rest, files->items[i], err))
            return false;
    *files = rest;
    return lay_over(arena, &taken, NULL, files, err);
}

static bool is_listed(const struct strings *sorted, const struct source_file *file) {
    return strings_contain_sorted(sorted, file->path);
}

static bool apply_data(struct arena *arena, const struct build_request *request,
                       struct source_files *files, struct error *err) {
    const struct config *config = request->config;
    struct strings patterns = {0};
    return !borrows_data(config) ||
           (list_data_patterns(arena, request, files, &patterns, err) &&
            take_from(arena, request->repo, config->data_from, is_data, &patterns, files, err) &&
            take_from(arena, request->repo, config->data_from, is_listed, &config->found_data,
                      files, err));
}

bool overlay_apply(struct arena *arena, const struct build_request *request,
                   struct source_files *files, struct error *err) {
    const struct strings *patterns = &request->config->overlay;
    struct source_files newer = *files;
    if (!apply_data(arena, request, files, err) ||
        (patterns->count && !text_equal(request->sha, request->overlay_from) &&
         !repo_list_files(request->repo, arena, request->overlay_from, &newer, err)))
        return false;
    for (size_t i = 0; i < patterns->count; i++)
        if (!apply_pattern(arena, request, &newer, patterns->items[i], files, err))
            return false;
    return take_from(arena, request->repo, request->taken_from, is_listed, &request->taken, files,
                     err);
}

bool overlay_set_borrowing(struct arena *arena, struct build_request *request,
                           enum borrowing borrowing, const char *data_from, struct error *err) {
    struct config *config = arena_copy(arena, request->config, 1, sizeof *config);
    if (!config)
        return fail_memory(err);
    config->borrowing = borrowing;
    config->data_from = data_from;
    request->config = config;
    return true;
}

static const struct source_file *find_twin(const struct source_files *files,
                                           const struct source_file *file) {
    return source_files_find(files, file->path, strlen(file->path));
}

static bool add_borrowed(struct arena *arena, const struct config *config,
                         const struct strings *data_patterns, const struct source_file *file,
                         bool is_own, struct borrowed *borrowed, struct error *err) {
    struct strings *kind = is_data(data_patterns, file) || is_listed(&config->found_data, file)
                               ? &borrowed->data
                           : is_own ? &borrowed->replaced
                                    : NULL;
    return strings_add(arena, &borrowed->paths, file->path, err) &&
           (!kind || strings_add(arena, kind, file->path, err)) &&
           (kind != &borrowed->replaced || !file_may_be_code(file) ||
            strings_add(arena, &borrowed->code, file->path, err));
}

bool overlay_list_borrowed(struct arena *arena, const struct build_request *request,
                           struct borrowed *borrowed, struct error *err) {
    struct build_request plain = *request;
    struct source_files own;
    struct strings patterns = {0};
    *borrowed = (struct borrowed){0};
    if (request->config->borrowing == BORROW_NOTHING)
        return true;
    if (!overlay_set_borrowing(arena, &plain, BORROW_NOTHING, NULL, err) ||
        !repo_list_files(request->repo, arena, request->sha, &own, err))
        return false;
    struct source_files built = own;
    if (!list_data_patterns(arena, request, &own, &patterns, err) ||
        !overlay_apply(arena, request, &built, err) || !overlay_apply(arena, &plain, &own, err))
        return false;
    for (size_t i = 0; i < own.count; i++) {
        const struct source_file *used = find_twin(&built, &own.items[i]);
        if (!(used && text_equal(used->id, own.items[i].id)) &&
            !add_borrowed(arena, request->config, &patterns, &own.items[i], true, borrowed, err))
            return false;
    }
    for (size_t i = 0; i < built.count; i++)
        if (!find_twin(&own, &built.items[i]) &&
            !add_borrowed(arena, request->config, &patterns, &built.items[i], false, borrowed, err))
            return false;
    return true;
}
