/* Trying the project's build systems, until one gives what is wanted. */
#include "core/base/files.h"
#include "core/base/json.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "engine/init/native/native.h"
#include "runner/config.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { CONFIGURE_SECONDS = 600, LARGEST_REPLY = 1 << 26 };

static const struct build_system *const systems[] = {&cmake_system, &meson_system,
                                                     &autotools_system, &make_system};

bool c_project_run(const struct c_project *project, const char *line, char **output,
                   struct error *err) {
    struct draft *draft = project->draft;
    struct strings environment = {0};
    struct process_options options = {.argv = ARGUMENTS(USER_SHELL, line),
                                      .directory = project->copy,
                                      .output = output ? OUTPUT_CAPTURE : OUTPUT_LOG,
                                      .timeout = CONFIGURE_SECONDS};
    if (!strings_add_all(draft->arena, &environment, git_location_variables, err) ||
        !strings_add_all(draft->arena, &environment, ARGUMENTS("LC_ALL=C.UTF-8", "LANGUAGE"), err))
        return false;
    options.environment = environment.items;
    return process_capture(draft->arena, &options, project->system->name, output, err);
}

const char *c_project_path(const struct c_project *project, const char *folder, const char *path) {
    path = draft_path(project->draft, folder, path);
    return rest_in_folder(project->scratch, path)
               ? draft_relative(project->draft, project->copy, path)
               : path;
}

bool c_project_read_json(const struct c_project *project, const char *path, cJSON **document,
                         struct error *err) {
    return json_read_file(draft_path(project->draft, project->copy, path), LARGEST_REPLY, document,
                          err);
}

enum option_wish option_wish_for(const char *option, enum tests tests) {
    if (pattern_matches("^BENCHMARK_|DISABLE|SKIP|(^|_)NO_|SYSTEM|disable|skip|system", option))
        return LEAVE;
    if (pattern_matches("BENCH|[Bb]ench", option))
        return TURN_ON;
    if (tests == TESTS_AS_THEY_ARE ||
        !pattern_matches("(^|[_-])(UNIT_?|unit_?|Build)?(TEST(S|ING)?|[Tt]est(s|ing)?)$", option))
        return LEAVE;
    return tests == TESTS_ON ? TURN_ON : TURN_OFF;
}

void targets_add(struct draft *draft, struct targets *targets, const struct target *target) {
    struct target *added = ARENA_APPEND(draft->arena, targets->items, targets->count);
    draft->failed |= !added;
    if (added)
        *added = *target;
}

void target_add_flag(const struct c_project *project, struct target *target, const char *folder,
                     const char *flag) {
    struct draft *draft = project->draft;
    if (flag[0] != '-' || !flag[1])
        return;
    if (flag[1] == 'I') {
        draft_add(draft, &target->folders, c_project_path(project, folder, flag + 2));
    } else if (flag[1] == 'L') {
        draft_add(draft, &target->links,
                  draft_format(draft, "-L%s", c_project_path(project, folder, flag + 2)));
    } else if (flag[1] == 'l' || text_equal(flag, "-pthread") || text_equal(flag, "-fopenmp")) {
        draft_add(draft, &target->links, flag);
    } else if ((strchr("DOm", flag[1]) || text_starts_with(flag, "-std=")) &&
               !strpbrk(flag, "\"'\\ $`()<>;&|*?")) {
        draft_add(draft, &target->flags, flag);
    }
}

const struct target *c_project_program(const struct c_project *project, const char *source) {
    for (size_t i = 0; i < project->targets.count; i++) {
        const struct target *target = &project->targets.items[i];
        if (target->kind == TARGET_PROGRAM && strings_contain(&target->sources, source))
            return target;
    }
    return NULL;
}

void c_project_close(struct c_project *project) {
    struct error err;
    if (project->scratch && !path_remove(project->scratch, &err))
        log_warning("%s", err.message);
    project->scratch = NULL;
}

/* Tools print paths with their links resolved. */
static bool make_copy(struct c_project *project, struct error *err) {
    struct draft *draft = project->draft;
    struct source_files files = {0};
    struct digest history;
    char resolved[PATH_MAX];
    bool as_listed;
    if (!directory_create_temporary(draft->arena, &project->scratch, err))
        return false;
    if (!realpath(project->scratch, resolved))
        return fail_errno(err, "cannot find '%s'", project->scratch);
    if (!arena_keep_text(draft->arena, resolved, &project->scratch, err))
        return false;
    const char *checkout = draft_path(draft, resolved, "copy");
    project->copy = draft_path(draft, checkout, repo_folder(draft->repo));
    return (!draft->failed || fail_memory(err)) &&
           repo_list_files(draft->repo, draft->arena, NULL, &files, err) &&
           repo_checkout(draft->repo, &files, checkout, &as_listed, err) &&
           repo_lend_history(draft->repo, NULL, checkout, &history, err);
}

enum merit { MAKES_NOTHING, MAKES_LIBRARY, MAKES_SOME, MAKES_ALL };

struct search {
    struct c_project *best;
    enum merit merit;
    bool wants_programs;
    struct strings tried;
    const char *problem; /* the first */
};

static enum merit merit_of(const struct search *search, const struct c_project *project) {
    size_t made = 0;
    for (size_t i = 0; i < project->wanted->count; i++)
        made += c_project_program(project, project->wanted->items[i]) != NULL;
    if (made)
        return made == project->wanted->count ? MAKES_ALL : MAKES_SOME;
    if (!library_choose(project))
        return MAKES_NOTHING;
    return search->wants_programs ? MAKES_LIBRARY : MAKES_ALL;
}

static void try_once(struct search *search, const struct build_system *system, const char *folder,
                     enum tests tests) {
    struct draft *draft = search->best->draft;
    struct c_project project = {
        .draft = draft, .system = system, .folder = folder, .wanted = search->best->wanted};
    if (system->configure)
        system->configure(&project, tests);
    const char *key = draft_format(draft, "%s %s %s", system->name, folder,
                                   draft_join(draft, &project.configure, "\n"));
    if (strings_contain(&search->tried, key))
        return;
    draft_append(draft, &search->tried, key);

    struct error err;
    log_info("asking %s what the project builds", system->name);
    bool is_listed = make_copy(&project, &err) && system->list(&project, &err);
    progress_end();
    if (!is_listed && !search->problem)
        search->problem = draft_format(draft, "%s", err.message);
    enum merit merit = is_listed ? merit_of(search, &project) : MAKES_NOTHING;
    c_project_close(merit > search->merit ? search->best : &project);
    if (merit > search->merit) {
        *search->best = project;
        search->merit = merit;
    }
}

/* A library needs no tests, but benchmarks may share their helpers or be among them. */
static void try_folder(struct search *search, const struct build_system *system,
                       const char *folder) {
    static const enum tests for_programs[] = {TESTS_AS_THEY_ARE, TESTS_ON, TESTS_OFF};
    static const enum tests for_library[] = {TESTS_OFF, TESTS_AS_THEY_ARE, TESTS_ON};
    const enum tests *order = search->wants_programs ? for_programs : for_library;
    bool may_go_on = search->merit < MAKES_SOME;
    for (size_t i = 0; may_go_on && search->merit < MAKES_ALL && i < COUNT_OF(for_library); i++)
        try_once(search, system, folder, order[i]);
}

/* Those that declare a project. */
static struct strings list_manifests(struct draft *draft, const struct build_system *system) {
    struct strings found = {0};
    for (const char *const *name = system->manifests; *name; name++) {
        struct strings paths =
            draft_search(draft, draft_format(draft, "(^|/)%s$", *name), system->declaration);
        draft_merge(draft, &found, &paths);
    }
    return found;
}

enum place { AT_ROOT, BY_WANTED, ELSEWHERE };

static void try_place(struct search *search, const struct build_system *system, enum place place) {
    struct draft *draft = search->best->draft;
    const struct strings *wanted = search->best->wanted;
    struct strings manifests = list_manifests(draft, system), parts = {0};
    for (size_t i = 0; i < manifests.count; i++) {
        const char *folder = draft_folder(draft, manifests.items[i]);
        bool is_root = text_equal(folder, "."), holds_wanted = false;
        for (size_t k = 0; k < wanted->count; k++)
            holds_wanted |= rest_in_folder(folder, wanted->items[k]) != NULL;
        if (place == AT_ROOT ? is_root : place == BY_WANTED && holds_wanted)
            try_folder(search, system, folder);
        if (!pattern_matches(IS_NO_PART, manifests.items[i]))
            draft_append(draft, &parts, manifests.items[i]);
    }
    if (place == ELSEWHERE && search->merit == MAKES_NOTHING && parts.count)
        try_folder(search, system, draft_folder(draft, paths_topmost(&parts)));
}

void c_project_open(struct draft *draft, const struct strings *wanted, bool wants_programs,
                    struct c_project *project) {
    struct search search = {.best = project, .wants_programs = wants_programs};
    *project = (struct c_project){.draft = draft, .folder = ".", .wanted = wanted};
    for (enum place place = AT_ROOT; place <= ELSEWHERE; place++)
        for (size_t i = 0; i < COUNT_OF(systems); i++)
            try_place(&search, systems[i], place);
    if (search.problem && search.merit < MAKES_SOME)
        draft_add_note(draft, draft_format(draft,
                                           "`build` is a guess. To have it use your own build, "
                                           "mend this, delete wick.yml and run 'wick init' "
                                           "again: %s",
                                           search.problem));
}
