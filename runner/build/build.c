/* A build's folder in the cache holds the checkout, and a file for each fact about it. */
#include "runner/build/build.h"

#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "core/model/history.h"
#include "runner/build/kit.h"
#include "runner/build/objects.h"
#include "runner/build/recipe.h"
#include "runner/build/variables.h"
#include "runner/suite.h"
#include "runner/survey/ingredients.h"
#include "runner/survey/inventory.h"
#include "runner/survey/products.h"

#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#define CHECKOUT "checkout"
#define HAS_LAYOUTS "has-layouts"
#define HAS_VARIED_LIBRARIES "has-varied-libraries"
#define HAS_FIXED_LIBRARIES "has-fixed-libraries"
#define ASKED_GIT "asked-git" /* holds the digest of the history that it saw */
#define VARIABLES "variables" /* the digest of the passing ones that its scripts mention */
#define INGREDIENTS "ingredients"
#define REPORT "report" /* the tracer's, until the build has been checked */
#define TOOLS "tools"

struct plan {
    struct arena arena; /* for what the build does not keep */
    const struct build_request *request;
    const char *title;
    struct source_files files;
    struct toolchain toolchain;
    struct kit kit;
    struct strings environment;
    const char *measured; /* see layouts_list_measured */
    struct strings suite_words;
};

/* The causes that a log does not name, since they lie in how wick builds. */
static void add_advice(const struct plan *plan, const char *log, struct error *err) {
    if (plan->kit.problem && (strstr(log, "wick.h") || strstr(log, "-lwick")))
        error_set(err, "libwick could not be compiled: %s", plan->kit.problem);
    else if (repo_is_shallow(plan->request->repo) &&
             (strstr(log, "No names found") || strstr(log, "No tags can describe")))
        error_prefix(err, "this clone is shallow, so git finds no tag: fetch them, with "
                          "`fetch-depth: 0` on actions/checkout");
}

/* The linkers' stand-ins come after any folder of the user's. */
static bool add_layout_variables(struct plan *plan, const char *layouts,
                                 struct strings *environment, struct error *err) {
    struct arena *arena = &plan->arena;
    const char *own =
        recipe_variable(&(struct recipe){.variant = plan->request->variant}, "COMPILER_PATH");
    return strings_add(arena, environment, arena_format(arena, "WICK_LAYOUTS=%s", layouts), err) &&
           strings_add(arena, environment, arena_format(arena, "WICK_MEASURED=%s", plan->measured),
                       err) &&
           (!*plan->measured ||
            strings_add(arena, environment,
                        arena_format(arena, "COMPILER_PATH=%s%s%s/linkers", own ? own : "",
                                     own ? ":" : "", plan->kit.lease->directory),
                        err));
}

static bool run_command(struct plan *plan, const char *directory, const char *checkout,
                        const char *layouts, struct error *err) {
    struct arena *arena = &plan->arena;
    const struct config *config = plan->request->config;
    const struct cache_lease *kit = plan->kit.lease;
    struct objects_order objects = {config->build, &plan->files, plan->toolchain.whole,
                                    plan->request->rebuild};
    const char *reuse = path_join(arena, kit->directory, "scripts/reuse.sh");
    const char *tools = path_join(arena, directory, TOOLS);
    const char *tracer = path_join(arena, kit->directory, "programs/tracer");
    const char *report = path_join(arena, directory, REPORT);
    struct strings environment = {0};
    if (!reuse || !tools || !tracer || !report)
        return fail_memory(err);
    /* The ceiling hides any repository that the cache happens to lie in. A suite that runs go
     * would compile everything again, if the build's flags were not its own. */
    if (!strings_add_all(arena, &environment, git_location_variables, err) ||
        !strings_add_all(arena, &environment, plan->environment.items, err) ||
        !strings_add(arena, &environment,
                     arena_format(arena, "GIT_CEILING_DIRECTORIES=%s", directory), err) ||
        !strings_add(arena, &environment,
                     strings_contain(&plan->suite_words, "go") ? "WICK_SUITES_RUN_GO=1"
                                                               : "WICK_SUITES_RUN_GO",
                     err) ||
        !add_layout_variables(plan, layouts, &environment, err) ||
        !objects_add_variables(arena, &kit->home, &objects, &environment, err))
        return false;

    struct process_options options = {
        .argv = (const char *[]){tracer, "--preload", report, "bash", "--norc", reuse, tools,
                                 repo_folder(plan->request->repo), USER_SHELL, config->build, NULL},
        .directory = checkout,
        .environment = environment.items,
        .output = OUTPUT_LOG,
        .timeout = config->build_timeout,
    };
    struct process_result result;
    bool ok = process_run(&options, &result, err);
    if (ok && !process_check(&result, "the build", err)) {
        add_advice(plan, buffer_text(&result.log), err);
        ok = false;
    }
    process_result_release(&result);
    objects_trim(&kit->home);
    return ok;
}

/* Whoever asks about the history opens HEAD, be it git, a library or a script. Where that cannot be
 * watched, the build is taken to have asked. */
static bool run_with_history(struct plan *plan, const char *directory, const char *checkout,
                             const char *layouts, struct error *err) {
    const struct build_request *request = plan->request;
    const char *head = path_join(&plan->arena, checkout, ".git/HEAD");
    const char *fact = path_join(&plan->arena, directory, ASKED_GIT);
    struct digest history;
    if (!head || !fact)
        return fail_memory(err);
    if (!repo_lend_history(request->repo, request->sha, checkout, &history, err))
        return false;
    int events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    bool watched = events >= 0 && inotify_add_watch(events, head, IN_OPEN) >= 0;
    bool ok = run_command(plan, directory, checkout, layouts, err);
    struct inotify_event event;
    bool asked = !watched || read(events, &event, sizeof event) > 0;
    if (events >= 0)
        close(events);
    return ok && (!asked || file_write(fact, history.hex, strlen(history.hex), err));
}

static bool run_and_check(struct plan *plan, const char *directory, const char *checkout,
                          const char *layouts, struct error *err) {
    struct ingredients ingredients = {checkout, .cache = plan->kit.lease->home.directory};
    struct path report = path_format("%s/" REPORT, directory);
    if (!trace_log_create(report.text, &ingredients.report, err))
        return false;
    bool ok = run_with_history(plan, directory, checkout, layouts, err);
    products_note_build(&ingredients);
    return ok && ingredients_read(&plan->arena, report.text, &ingredients, err) &&
           path_remove(report.text, err) && ingredients_check(&ingredients, err) &&
           ingredients_list(&ingredients, path_format("%s/" INGREDIENTS, directory).text, err) &&
           products_list(&ingredients, err);
}

static bool is_current(const char *directory) {
    return products_are_none(path_format("%s/" CHECKOUT, directory).text) &&
           ingredients_are_current(path_format("%s/" INGREDIENTS, directory).text);
}

static bool record_fact(struct arena *arena, const char *directory, const char *name, bool holds,
                        struct error *err) {
    const char *path = path_join(arena, directory, name);
    if (!path)
        return fail_memory(err);
    return !holds || file_write(path, "", 0, err);
}

static bool place_layouts(struct arena *arena, const char *directory, const char *layouts,
                          struct walk *checkout, struct error *err) {
    bool placed, varied, fixed;
    if (!walk_folder(arena, checkout, err) ||
        !layouts_place(arena, layouts, checkout, &placed, err))
        return false;
    layouts_survey_libraries(checkout, &varied, &fixed);
    return path_remove(layouts, err) && record_fact(arena, directory, HAS_LAYOUTS, placed, err) &&
           record_fact(arena, directory, HAS_VARIED_LIBRARIES, varied, err) &&
           record_fact(arena, directory, HAS_FIXED_LIBRARIES, fixed, err);
}

static bool digest_variables(struct plan *plan, const char *directory, struct digest *digest,
                             struct error *err) {
    const char *checkout = path_join(&plan->arena, directory, CHECKOUT);
    return (checkout || fail_memory(err)) &&
           variables_digest(plan->request->config->build, checkout, &plan->files, digest, err);
}

static bool record_variables(struct plan *plan, const char *directory, struct error *err) {
    const char *fact = path_join(&plan->arena, directory, VARIABLES);
    struct digest variables;
    return (fact || fail_memory(err)) && digest_variables(plan, directory, &variables, err) &&
           file_write(fact, variables.hex, strlen(variables.hex), err);
}

static bool fill_build(void *context, const char *directory, bool *reusable, struct error *err) {
    struct plan *plan = context;
    struct arena *arena = &plan->arena;
    struct walk checkout = {.root = path_join(arena, directory, CHECKOUT)};
    const char *layouts = path_join(arena, directory, "layouts");
    if (!checkout.root || !layouts)
        return fail_memory(err);
    progress_update(0, 0, "checking out %s", plan->title);
    if (!repo_checkout(plan->request->repo, &plan->files, checkout.root, reusable, err))
        return false;
    if (!plan->request->config->build)
        return repo_lend_history(plan->request->repo, plan->request->sha, checkout.root,
                                 &(struct digest){0}, err);

    progress_end();
    log_info("building %s", plan->title);
    return directory_create(layouts, err) &&
           run_and_check(plan, directory, checkout.root, layouts, err) &&
           record_variables(plan, directory, err) &&
           place_layouts(arena, directory, layouts, &checkout, err);
}

/* It does not matter where the files come from: a commit, an overlay or the working tree. */
static struct digest make_key(const struct plan *plan, const char *circumstances) {
    struct hash hash;
    hash_begin(&hash);
    hash_add_text(&hash, circumstances);
    hash_add_text(&hash, repo_folder(plan->request->repo));
    hash_add_text(&hash, plan->measured);
    hash_add_text(&hash, plan->request->config->build);
    hash_add_text(&hash, plan->toolchain.whole.hex);
    hash_add_text(&hash, plan->request->config->build ? variables_digest_lasting().hex : NULL);
    /* The kit's path stands for wick's own sources, and for the place of the cache. */
    for (size_t i = 0; i < plan->environment.count; i++)
        hash_add_text(&hash, plan->environment.items[i]);
    for (size_t i = 0; i < plan->files.count; i++) {
        const struct source_file *file = &plan->files.items[i];
        hash_add_text(&hash, file->path);
        hash_add(&hash, &file->kind, sizeof file->kind);
        hash_add_text(&hash, file->id);
    }
    return hash_end(&hash);
}

static bool lease_build(struct plan *plan, const char *circumstances, struct cache_lease **lease,
                        struct error *err) {
    struct cache_order order = {make_key(plan, circumstances), plan->request->rebuild, fill_build,
                                plan, plan->request->config->build ? is_current : NULL};
    return cache_open(&order, lease, err);
}

static bool fact_holds(const char *path, const struct digest *expected) {
    struct buffer seen = {0};
    struct error absent;
    bool holds = file_read(path, sizeof *expected, &seen, &absent) &&
                 text_equal(buffer_text(&seen), expected->hex);
    buffer_release(&seen);
    return holds;
}

/* Commits with the same files share a build, unless it has asked git which commit it is, or its
 * scripts saw other variables. Neither shows before there is a checkout. */
static bool find_build(struct plan *plan, struct cache_lease **lease, struct error *err) {
    const struct build_request *request = plan->request;
    if (!lease_build(plan, NULL, lease, err))
        return false;
    if (!(*lease)->was_cached || !request->config->build)
        return true;
    const char *asked_git = path_join(&plan->arena, (*lease)->directory, ASKED_GIT);
    const char *saw = path_join(&plan->arena, (*lease)->directory, VARIABLES);
    struct digest variables, history;
    if (!asked_git || !saw)
        return fail_memory(err);
    if (!digest_variables(plan, (*lease)->directory, &variables, err))
        return false;
    bool saw_same = fact_holds(saw, &variables);
    if (saw_same && !file_exists(asked_git))
        return true;
    if (!repo_history_digest(request->repo, request->sha, &history, err))
        return false;
    if (saw_same && fact_holds(asked_git, &history))
        return true;
    const char *circumstances = arena_format(&plan->arena, "%s %s", history.hex, variables.hex);
    if (!circumstances)
        return fail_memory(err);
    cache_close(*lease);
    return lease_build(plan, circumstances, lease, err);
}

/* A project with no worker, no C and no Rust need not wait for a C compiler. */
static bool wants_libwick(const struct plan *plan) {
    const struct config *config = plan->request->config;
    bool has_worker = false;
    for (size_t i = 0; i < config->suite_count; i++)
        has_worker |= text_equal(config->suites[i].kind->key, "worker");
    return strings_contain(&plan->suite_words, "WICK_LIBS") ||
           (config->build && (has_worker || strstr(config->build, "WICK_") ||
                              strstr(config->build, "cargo") || has_c_sources(&plan->files)));
}

static bool make_plan(struct arena *arena, struct plan *plan, struct error *err) {
    const struct build_request *request = plan->request;
    const struct variant *variant = request->variant;
    for (size_t i = 0; i < request->config->suite_count; i++)
        if (!recipe_split(&plan->arena, request->config->suites[i].command, &plan->suite_words,
                          err))
            return false;
    return layouts_list_measured(&plan->arena, request->config, &plan->measured, err) &&
           repo_list_files(request->repo, arena, request->sha, &plan->files, err) &&
           overlay_apply(arena, request, &plan->files, err) &&
           toolchain_find(arena, request->config->build, variant, &plan->toolchain, err) &&
           kit_open(arena, &plan->toolchain, variant, wants_libwick(plan), &plan->kit, err) &&
           strings_add_all(arena, &plan->environment, variant->environment.items, err) &&
           kit_add_variables(arena, &plan->kit, &plan->environment, err);
}

/* Cargo runs build scripts again when it sees another PATH than the build had. */
static bool keep_search_path(struct arena *arena, const struct plan *plan, struct build *build,
                             struct error *err) {
    const char *tools = path_join(arena, build->lease->directory, TOOLS);
    const char *path = recipe_variable(&(struct recipe){.variant = plan->request->variant}, "PATH");
    if (!tools)
        return fail_memory(err);
    return !path || !strings_contain(&plan->suite_words, "cargo") || !directory_exists(tools) ||
           strings_add(arena, &build->environment, arena_format(arena, "PATH=%s:%s", tools, path),
                       err);
}

static bool describe(struct arena *arena, const struct plan *plan, struct build *build,
                     struct error *err) {
    const char *directory = build->lease->directory;
    const char *layouts = path_join(arena, directory, HAS_LAYOUTS);
    const char *varied = path_join(arena, directory, HAS_VARIED_LIBRARIES);
    const char *fixed = path_join(arena, directory, HAS_FIXED_LIBRARIES);
    build->directory = path_join(arena, directory, CHECKOUT);
    const char *folder = repo_folder(plan->request->repo);
    build->project =
        arena_format(arena, "%s/" CHECKOUT "%s%s", directory, *folder ? "/" : "", folder);
    build->kit = arena_text(arena, plan->kit.lease->directory);
    if (!layouts || !varied || !fixed || !build->directory || !build->project || !build->kit)
        return fail_memory(err);
    build->files = plan->files;
    build->environment = plan->environment;
    build->compiler = plan->toolchain.version;
    build->flags = plan->toolchain.flags;
    build->heap_counter = plan->kit.heap_counter;
    build->layout_count = file_exists(layouts) ? LAYOUT_COUNT : 0;
    build->layout_loader = file_exists(varied) ? plan->kit.layout_loader : NULL;
    build->has_fixed_libraries = file_exists(fixed);
    build->was_cached = build->lease->was_cached;
    return keep_search_path(arena, plan, build, err);
}

bool build_open(struct arena *arena, const struct build_request *request, struct build *build,
                struct error *err) {
    const char *variant = request->variant->name;
    struct plan plan = {.request = request};
    *build = (struct build){0};
    struct commit commit;
    struct short_sha room;
    if (request->sha && !repo_commit(request->repo, arena, request->sha, &commit, err))
        return false;
    plan.title = arena_format(arena, "%s%s%s",
                              request->sha ? commit_label(&commit, &room) : "the working tree",
                              variant ? " as " : "", variant ? variant : "");
    if (!plan.title)
        return fail_memory(err);

    bool ok = make_plan(arena, &plan, err) && find_build(&plan, &build->lease, err) &&
              describe(arena, &plan, build, err);
    progress_end();
    build->kit_lease = plan.kit.lease;
    arena_release(&plan.arena);
    if (ok)
        return true;
    build_close(build);
    return interrupt_check(err) && fail_within(err, "cannot build %s", plan.title);
}

void build_close(struct build *build) {
    cache_close(build->lease);
    cache_close(build->kit_lease);
    *build = (struct build){0};
}

bool build_list_changed(struct arena *arena, const struct build *build, struct strings *paths,
                        struct error *err) {
    struct strings names = {0};
    if (!seal_list_changed(arena, build->lease->directory, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        if (!text_starts_with(names.items[i], CHECKOUT "/"))
            continue;
        const char *path = names.items[i] + strlen(CHECKOUT "/");
        const struct source_file *before = source_files_find(&build->files, path, strlen(path));
        struct source_files now = {0};
        if (before && !source_files_add_from_disk(arena, &now, path,
                                                  path_join(arena, build->directory, path), err))
            return false;
        bool is_same = before && now.count && text_equal(now.items->id, before->id);
        if (!is_same && !strings_add(arena, paths, path, err))
            return false;
    }
    return true;
}

const char *build_path_within(const char *path, const char *checkout) {
    size_t length = strlen(checkout), tail = strlen("/" CHECKOUT);
    if (strlen(path) <= length || path[length] != '/')
        return NULL;
    bool is_in_cache = text_ends_with(checkout, "/" CHECKOUT) && length > tail + CACHE_NAME_LENGTH;
    size_t home = is_in_cache ? length - tail - CACHE_NAME_LENGTH : length;
    bool matches = strncmp(path, checkout, home) == 0 &&
                   (!is_in_cache || text_starts_with(path + length - tail, "/" CHECKOUT));
    return matches ? path + length + 1 : NULL;
}
