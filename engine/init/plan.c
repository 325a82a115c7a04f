#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "engine/init/project.h"

#include <regex.h>
#include <string.h>

/* The first is the one to start when no other fits. */
static const struct project_kind *const kinds[] = {
    &native_project, &go_project,   &cargo_project,  &pytest_project,
    &node_project,   &java_project, &dotnet_project, &codec_library_project};

/* A manifest at the root counts for more than sources that may only serve another language. */
enum { ROOT_WEIGHT = 4 };

static const char FOREIGN_FOLDER[] = "(^|/)(vendor|third[_-]?party|3rd[_-]?party|extern|external|"
                                     "_?deps|subprojects|node_modules|site-packages|testdata|"
                                     "\\.[^/]+)/";
/* These give away a copy of a framework, whatever its folder is called. */
static const char *const FRAMEWORK_FILES[] = {"/include/benchmark/benchmark.h",
                                              "/include/gtest/gtest.h", "/src/catch2/catch_all.hpp",
                                              "/single_include/catch2/catch.hpp"};

static const char ABOUT_BUILD[] =
    "# Shell commands, run in a clean checkout of each commit. $WICK_CFLAGS and $WICK_LIBS bring\n"
    "# in libwick, and let wick tell a slowdown from code that only moved in memory.\n";
static const char ABOUT_OVERLAY[] =
    "# Both sides are built with the newer side's copy of these files, so that a commit from\n"
    "# before them can be measured. List only benchmarks here, not code under test.\n";
static const char ABOUT_SUITES[] =
    "# worker:  a program that uses wick.h\n"
    "# harness: another tool's benchmarks. It is run many times, so keep each run short.\n"
    "# command: any program, timed whole\n";
static const char GATE[] =
    "\ngate:\n"
    "  threshold: 2% # the smallest slowdown that blocks\n"
    "  budget: 10m # what is still in doubt after this long is inconclusive\n";
static const char MATRIX[] = "\n# Build variants, as environment variables:\n"
                             "# matrix:\n"
                             "#   gcc: {CC: gcc, CXX: g++}\n"
                             "#   clang: {CC: clang, CXX: clang++}\n";

static void write_build(struct buffer *out, const struct draft *draft) {
    buffer_add_text(out, ABOUT_BUILD);
    buffer_add_text(out, draft->build.count ? "build: |\n" : "# build: make\n");
    for (size_t i = 0; i < draft->build.count; i++)
        buffer_format(out, "  %s\n", draft->build.items[i]);
}

/* From the repository's root. */
static const char *own_folder(const struct draft *draft) {
    return *repo_folder(draft->repo) ? repo_folder(draft->repo) : ".";
}

static void write_overlay(struct buffer *out, struct draft *draft,
                          const struct source_files *baseline) {
    bool has_begun = false;
    for (size_t i = 0; i < draft->benchmarks.count; i++) {
        const char *path = draft->benchmarks.items[i];
        const char *whole = draft_path(draft, own_folder(draft), path);
        if (source_files_find(baseline, whole, strlen(whole)))
            continue;
        if (!has_begun)
            buffer_format(out, "\n%soverlay:\n", ABOUT_OVERLAY);
        has_begun = true;
        buffer_add_text(out, "  - ");
        yaml_add_text(out, path);
        buffer_add_char(out, '\n');
    }
}

static const char *write_config(struct draft *draft, const struct source_files *baseline,
                                const char *tags) {
    struct buffer out = {0};
    buffer_add_text(&out, "# What wick measures, and what it lets through.\n\n");
    write_build(&out, draft);
    write_overlay(&out, draft, baseline);
    buffer_format(&out, "\n%ssuites:\n", ABOUT_SUITES);
    for (size_t i = 0; i < draft->suites.count; i++)
        buffer_add_text(&out, draft->suites.items[i]);
    buffer_format(&out, "%s  # anchor: '%s' # also compare with the latest tag that matches\n%s",
                  GATE, tags, MATRIX);
    return draft_finish(draft, &out);
}

static struct strings list_frameworks(struct draft *draft) {
    struct strings folders = {0};
    for (size_t i = 0; i < draft->paths.count; i++) {
        const char *path = draft->paths.items[i];
        for (size_t k = 0; k < COUNT_OF(FRAMEWORK_FILES); k++) {
            if (!text_ends_with(path, FRAMEWORK_FILES[k]))
                continue;
            int length = (int)(strlen(path) - strlen(FRAMEWORK_FILES[k]));
            const char *folder = draft_format(draft, "%.*s", length, path);
            /* Otherwise the headers alone were copied, to lie among the project's benchmarks. */
            if (draft_has(draft, folder, "src/CMakeLists.txt") ||
                draft_has(draft, folder, "src/gtest.cc") ||
                draft_has(draft, folder, "CMake/Catch2Config.cmake.in"))
                draft_add(draft, &folders, folder);
        }
    }
    return folders;
}

static bool list_paths(struct draft *draft, struct error *err) {
    struct source_files files = {0};
    if (!repo_list_files(draft->repo, draft->arena, NULL, &files, err))
        return false;
    for (size_t i = 0; i < files.count; i++) {
        const struct source_file *file = &files.items[i];
        const char *path = rest_in_folder(own_folder(draft), file->path);
        /* A line of wick.yml cannot hold a control character. */
        if (path && (file->kind == FILE_REGULAR || file->kind == FILE_EXECUTABLE) &&
            !strpbrk(path, "\n\r\t\x1b"))
            draft_append(draft, &draft->paths, path);
    }

    struct strings frameworks = list_frameworks(draft);
    regex_t foreign;
    if (regcomp(&foreign, FOREIGN_FOLDER, REG_EXTENDED | REG_NOSUB) != 0)
        return fail_memory(err);
    for (size_t i = 0; i < draft->paths.count; i++) {
        const char *path = draft->paths.items[i];
        bool is_own = regexec(&foreign, path, 0, NULL, 0) != 0;
        for (size_t k = 0; k < frameworks.count; k++)
            is_own &= !rest_in_folder(frameworks.items[k], path);
        if (is_own)
            draft_append(draft, &draft->own, path);
    }
    regfree(&foreign);
    return true;
}

static void find_benchmarks(struct draft *draft) {
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        size_t before = draft->suites.count;
        kinds[i]->find(draft);
        if (draft->suites.count > before)
            log_info("found benchmarks for %s", kinds[i]->name);
    }
}

static void add_starter(struct draft *draft) {
    const struct project_kind *best = kinds[0];
    size_t most = 0;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!kinds[i]->start)
            continue;
        struct strings manifests = draft_search(draft, kinds[i]->manifest, NULL);
        const char *manifest = paths_topmost(&manifests);
        size_t weight = manifest ? (strchr(manifest, '/') ? 1 : ROOT_WEIGHT) : i == 0;
        size_t score = weight * draft_search(draft, kinds[i]->sources, NULL).count;
        if (score > most) {
            best = kinds[i];
            most = score;
        }
    }
    log_info("found no benchmarks, so starting one for %s", best->name);
    best->start(draft);
}

static void install_packages_first(struct draft *draft) {
    struct strings setup = {0};
    if (draft->packages.count)
        draft_append(draft, &setup,
                     draft_format(draft, "sudo apt-get update && sudo apt-get install -y %s",
                                  draft_join(draft, &draft->packages, " ")));
    for (size_t i = 0; i < draft->plan->setup.count; i++)
        draft_append(draft, &setup, draft->plan->setup.items[i]);
    draft->plan->setup = setup;
}

bool init_plan(struct arena *arena, struct repo *repo, const char *baseline, const char *tags,
               struct init_plan *plan, struct error *err) {
    struct draft draft = {.arena = arena, .repo = repo, .plan = plan};
    struct source_files baseline_files = {0};
    *plan = (struct init_plan){0};
    if (!list_paths(&draft, err) ||
        (baseline && !repo_list_files(repo, arena, baseline, &baseline_files, err)))
        return false;
    find_benchmarks(&draft);
    if (!draft.suites.count)
        add_starter(&draft);
    install_packages_first(&draft);
    plan->config = write_config(&draft, &baseline_files, tags);
    return interrupt_check(err) && (!draft.failed || fail_memory(err));
}
