/* A build's folder in the cache holds the checkout, and an empty file for each fact about it. */
#include "runner/build/build.h"

#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "runner/build/kit.h"

#include <string.h>

#define CHECKOUT "checkout"
#define HAS_LAYOUTS "has-layouts"
#define HAS_SHARED_LIBRARIES "has-shared-libraries"

struct plan {
    struct arena arena; /* for what the build does not keep */
    const struct build_request *request;
    const char *title;
    struct source_files files;
    struct toolchain toolchain;
    struct kit kit;
    struct strings environment;
};

/* The causes that a log does not name, since they lie in how wick builds. */
static void add_advice(const struct plan *plan, const char *log, struct error *err) {
    if (plan->kit.problem && (strstr(log, "wick.h") || strstr(log, "-lwick")))
        error_set(err, "libwick could not be compiled: %s", plan->kit.problem);
    else if (strstr(log, "not a git repository"))
        error_prefix(err, "a checkout has its submodules but no .git, so git cannot run in it");
}

static bool run_command(struct plan *plan, const char *directory, const char *checkout,
                        const char *layouts, struct error *err) {
    struct arena *arena = &plan->arena;
    const struct config *config = plan->request->config;
    struct strings environment = {0};
    /* The ceiling hides any repository that the cache happens to lie in. */
    if (!strings_add_all(arena, &environment, git_location_variables, err) ||
        !strings_add_all(arena, &environment, plan->environment.items, err) ||
        !strings_add(arena, &environment,
                     arena_format(arena, "GIT_CEILING_DIRECTORIES=%s", directory), err) ||
        !strings_add(arena, &environment, arena_format(arena, "WICK_LAYOUTS=%s", layouts), err))
        return false;

    struct process_options options = {
        .argv = (const char *[]){USER_SHELL, config->build, NULL},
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
    return ok;
}

static bool record_fact(struct arena *arena, const char *directory, const char *name, bool holds,
                        struct error *err) {
    const char *path = path_join(arena, directory, name);
    if (!path)
        return fail_memory(err);
    return !holds || file_write(path, "", 0, err);
}

static bool has_shared_libraries(const struct walk *checkout) {
    for (size_t i = 0; i < checkout->count; i++) {
        const struct found_file *file = &checkout->files[i];
        if (S_ISREG(file->status.st_mode) &&
            (text_ends_with(file->name, ".so") || text_matches("*.so.[0-9]*", file->name)))
            return true;
    }
    return false;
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
        return true;

    bool placed;
    progress_end();
    log_info("building %s", plan->title);
    return directory_create(layouts, err) &&
           run_command(plan, directory, checkout.root, layouts, err) &&
           walk_folder(arena, &checkout, err) &&
           layouts_place(arena, layouts, &checkout, &placed, err) && path_remove(layouts, err) &&
           record_fact(arena, directory, HAS_LAYOUTS, placed, err) &&
           record_fact(arena, directory, HAS_SHARED_LIBRARIES, has_shared_libraries(&checkout),
                       err);
}

/* It does not matter where the files come from: a commit, an overlay or the working tree. */
static struct digest make_key(const struct plan *plan) {
    struct hash hash;
    hash_begin(&hash);
    hash_add_text(&hash, plan->request->config->build);
    hash_add_text(&hash, plan->toolchain.whole.hex);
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

static bool wants_libwick(const struct config *config) {
    for (size_t i = 0; i < config->suite_count; i++)
        if (strstr(config->suites[i].command, "WICK_LIBS"))
            return true;
    return config->build != NULL;
}

static bool make_plan(struct arena *arena, struct plan *plan, struct error *err) {
    const struct build_request *request = plan->request;
    const struct variant *variant = request->variant;
    return repo_list_files(request->repo, &plan->arena, request->sha, &plan->files, err) &&
           overlay_apply(&plan->arena, request, &plan->files, err) &&
           toolchain_find(arena, request->config->build, variant, &plan->toolchain, err) &&
           kit_open(arena, &plan->toolchain, variant, wants_libwick(request->config), &plan->kit,
                    err) &&
           strings_add_all(arena, &plan->environment, variant->environment.items, err) &&
           kit_add_variables(arena, &plan->kit, &plan->environment, err);
}

static bool describe(struct arena *arena, const struct plan *plan, struct build *build,
                     struct error *err) {
    const char *directory = build->lease->directory;
    const char *layouts = path_join(arena, directory, HAS_LAYOUTS);
    const char *shared_libraries = path_join(arena, directory, HAS_SHARED_LIBRARIES);
    build->directory = path_join(arena, directory, CHECKOUT);
    build->kit = arena_text(arena, plan->kit.lease->directory);
    if (!layouts || !shared_libraries || !build->directory || !build->kit)
        return fail_memory(err);
    build->environment = plan->environment;
    build->compiler = plan->toolchain.version;
    build->flags = plan->toolchain.flags;
    build->heap_counter = plan->kit.heap_counter;
    build->layout_count = file_exists(layouts) ? LAYOUT_COUNT : 0;
    build->has_shared_libraries = file_exists(shared_libraries);
    build->was_cached = build->lease->was_cached;
    return true;
}

bool build_open(struct arena *arena, const struct build_request *request, struct build *build,
                struct error *err) {
    const char *variant = request->variant->name;
    struct plan plan = {.request = request};
    *build = (struct build){0};
    plan.title = arena_format(arena, "%s%s%s",
                              request->sha ? sha_shorten(request->sha).text : "the working tree",
                              variant ? " as " : "", variant ? variant : "");
    if (!plan.title)
        return fail_memory(err);

    bool ok =
        make_plan(arena, &plan, err) &&
        cache_open(&(struct cache_order){make_key(&plan), request->rebuild, fill_build, &plan},
                   &build->lease, err) &&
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
