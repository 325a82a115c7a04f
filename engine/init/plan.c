#include "core/base/log.h"
#include "core/base/text.h"
#include "engine/init/project.h"

#include <string.h>

/* The first is the one to start when no other fits. */
static const struct project_kind *const kinds[] = {&libwick_project, &cmake_project,
                                                   &go_project,      &cargo_project,
                                                   &pytest_project,  &codec_library_project};

static const char ABOUT_BUILD[] =
    "# Shell commands, run in a clean checkout of each commit. $WICK_CFLAGS and $WICK_LIBS bring\n"
    "# in libwick, and let wick tell a slowdown from code that only moved in memory.\n";
static const char ABOUT_OVERLAY[] =
    "# Both sides are built with the newer side's copy of these files, so that a commit from\n"
    "# before them can be measured. A slowdown inside these files cannot show.\n";
static const char ABOUT_SUITES[] =
    "# worker:  a program that uses wick.h\n"
    "# harness: another tool's benchmarks. It is run many times, so keep each run short.\n"
    "# command: any program, timed whole\n";
static const char ENDING[] =
    "\ngate:\n"
    "  threshold: 2% # the smallest slowdown that blocks\n"
    "  budget: 10m # what is still in doubt after this long is inconclusive\n"
    "  # anchor: v* # also compare with the latest tag that matches\n"
    "\n# Build variants, as environment variables:\n"
    "# matrix:\n"
    "#   gcc: {CC: gcc, CXX: g++}\n"
    "#   clang: {CC: clang, CXX: clang++}\n";

static void write_build(struct buffer *out, const struct draft *draft) {
    buffer_add_text(out, ABOUT_BUILD);
    buffer_add_text(out, draft->build.count ? "build: |\n" : "# build: make\n");
    for (size_t i = 0; i < draft->build.count; i++)
        buffer_format(out, "  %s\n", draft->build.items[i]);
}

static void write_overlay(struct buffer *out, const struct draft *draft,
                          const struct source_files *baseline) {
    bool has_begun = false;
    for (size_t i = 0; i < draft->benchmarks.count; i++) {
        const char *path = draft->benchmarks.items[i];
        if (source_files_find(baseline, path, strlen(path)))
            continue;
        if (!has_begun)
            buffer_format(out, "\n%soverlay:\n", ABOUT_OVERLAY);
        has_begun = true;
        buffer_add_text(out, "  - ");
        yaml_add_text(out, path);
        buffer_add_char(out, '\n');
    }
}

static const char *write_config(const struct draft *draft, const struct source_files *baseline) {
    struct buffer out = {0};
    buffer_add_text(&out, "# What wick measures, and what it lets through.\n\n");
    write_build(&out, draft);
    write_overlay(&out, draft, baseline);
    buffer_format(&out, "\n%ssuites:\n", ABOUT_SUITES);
    for (size_t i = 0; i < draft->suites.count; i++)
        buffer_add_text(&out, draft->suites.items[i]);
    buffer_add_text(&out, ENDING);
    return buffer_finish(&out, draft->arena);
}

static bool list_paths(struct draft *draft, struct error *err) {
    struct source_files files = {0};
    if (!repo_list_files(draft->repo, draft->arena, NULL, &files, err))
        return false;
    for (size_t i = 0; i < files.count; i++) {
        const struct source_file *file = &files.items[i];
        /* A line of wick.yml cannot hold a control character. */
        if ((file->kind == FILE_REGULAR || file->kind == FILE_EXECUTABLE) &&
            !strpbrk(file->path, "\n\r\t\x1b") &&
            !strings_add(draft->arena, &draft->paths, file->path, err))
            return false;
    }
    return true;
}

static bool find_benchmarks(struct draft *draft, struct error *err) {
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        size_t before = draft->suites.count;
        if (!kinds[i]->find(draft, err))
            return false;
        if (draft->suites.count > before)
            log_info("found benchmarks for %s", kinds[i]->name);
    }
    return true;
}

static bool add_starter(struct draft *draft, struct error *err) {
    const struct project_kind *best = kinds[0];
    size_t most = 0;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct strings manifests = {0}, sources = {0};
        if (!kinds[i]->start)
            continue;
        if (!draft_search(draft, kinds[i]->manifest, NULL, &manifests, err) ||
            !draft_search(draft, kinds[i]->sources, NULL, &sources, err))
            return false;
        if (manifests.count && sources.count > most) {
            best = kinds[i];
            most = sources.count;
        }
    }
    log_info("found no benchmarks, so starting one for %s", best->name);
    return best->start(draft, err);
}

bool init_plan(struct arena *arena, struct repo *repo, const char *baseline, struct init_plan *plan,
               struct error *err) {
    struct draft draft = {.arena = arena, .repo = repo, .plan = plan};
    struct source_files baseline_files = {0};
    *plan = (struct init_plan){0};
    if (!list_paths(&draft, err) || !find_benchmarks(&draft, err) ||
        (!draft.suites.count && !add_starter(&draft, err)) ||
        (baseline && !repo_list_files(repo, arena, baseline, &baseline_files, err)))
        return false;
    plan->config = write_config(&draft, &baseline_files);
    return plan->config || fail_memory(err);
}
