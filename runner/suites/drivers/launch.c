/* `go test` and `cargo bench` are told to start a recorder in place of each program. */
#include "runner/suites/drivers/program.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/build/kit.h"

#include <string.h>

#define CARGO_FLAG "--config=target.'cfg(all())'.runner=['bash', '--norc', '-c', " RECORD ", '-']"

enum { FILE_LIMIT = 1 << 30 };

struct launch {
    struct site *site;
    struct arena *arena;
    const struct program *launcher;
    size_t verb; /* its place among the launcher's words */
    bool is_go;

    /* For Go. */
    unsigned layout;
    bool has_layouts;
    struct strings packages; /* the folders of those with benchmarks, after the first layout */
};

/* The place of the verb if the program is `name verb ...`; otherwise 0. */
static size_t find_verb(const struct program *program, const char *name, const char *verb) {
    const char *const *words = program->argv.items;
    const char *slash = strrchr(words[0], '/');
    size_t place = words[1] && *words[1] == '+' ? 2 : 1; /* cargo +nightly bench */
    bool is_it = text_equal(slash ? slash + 1 : words[0], name) && text_equal(words[place], verb);
    return is_it ? place : 0;
}

/* `options` are the launcher's. */
static bool add_go_flags(struct launch *launch, struct process_options options, const char *scratch,
                         struct strings *argv, struct error *err) {
    struct arena *arena = launch->arena;
    const char *script = path_join(arena, launch->site->build->kit, "scripts/go-clock.sh");
    const char *mover = arena_format(arena, GO_LAYOUT_FLAG, launch->site->build->kit);
    if (!script || !mover)
        return fail_memory(err);
    options.argv = (const char *[]){script, scratch, launch->launcher->argv.items[0], NULL};
    options.measured = false;
    options.tally = NULL;
    options.output = OUTPUT_CAPTURE;
    char *overlay;
    if (!process_capture(arena, &options, "go-clock.sh", &overlay, err))
        return false;
    bool has_clock = *overlay && !program_flag(launch->launcher, "overlay");
    const char *users = program_variable(launch->site, launch->launcher, "GOFLAGS");
    launch->has_layouts =
        !program_flag(launch->launcher, "toolexec") && !(users && strstr(users, "toolexec"));
    /* Symbols and DWARF are for naming causes. */
    const char *symbols = users && strstr(users, "ldflags") ? NULL : "-ldflags=-s=false -w=false";
    const char *flags[] = {"-exec=" RECORDER, "-work", symbols, NULL};
    return strings_add_all(arena, argv, flags, err) &&
           (!launch->has_layouts || strings_add(arena, argv, mover, err)) &&
           (!has_clock || strings_add(arena, argv, text_trim(overlay), err)) &&
           (!launch->layout || strings_add(arena, argv, "-vet=off", err));
}

/* Our flags follow the verb. The user's own runner overrides ours, and then nothing is recorded. */
static bool record(struct launch *launch, const char *scratch, struct programs *found,
                   struct error *err) {
    struct arena *arena = launch->arena;
    const struct program *launcher = launch->launcher;
    struct process_options options;
    if (!site_prepare_steady(launch->site, arena, "true", &options, err) ||
        !site_set_variable(arena, &options, arena_format(arena, "GOTMPDIR=%s", scratch), err) ||
        (launch->is_go &&
         !site_set_variable(arena, &options,
                            arena_format(arena, GO_LAYOUT_VARIABLE "=%u", launch->layout), err)))
        return false;
    options.directory = launcher->directory;
    for (size_t i = 0; i < launcher->environment.count; i++)
        if (!site_set_variable(arena, &options, launcher->environment.items[i], err))
            return false;
    struct strings argv = {0};
    for (size_t i = 0; i < launcher->argv.count; i++) {
        const char *word = launcher->argv.items[i];
        bool is_narrowed = launch->layout && *word != '-' && text_ends_with(word, "/...");
        if (is_narrowed ? !strings_add_all(arena, &argv, launch->packages.items, err)
                        : !strings_add(arena, &argv, word, err))
            return false;
        if (i == launch->verb &&
            (launch->is_go ? !add_go_flags(launch, options, scratch, &argv, err)
                           : !strings_add(arena, &argv, CARGO_FLAG, err)))
            return false;
    }
    options.argv = argv.items;
    return programs_record(launch->site, arena, options, scratch, found, err);
}

/* Go links its tests in a temporary folder. Their copies go when the build is next opened. */
static bool keep(const struct launch *launch, struct program *program, struct error *err) {
    struct hash hash;
    hash_begin(&hash);
    hash_add_text(&hash, launch->site->suite->name);
    hash_add_text(&hash, program->directory);
    const char *copy = arena_format(launch->arena, "%s/.wick-%.16s.test",
                                    launch->site->build->project, hash_end(&hash).hex);
    if (copy && launch->layout)
        copy = arena_format(launch->arena, "%s.wick-%u", copy, launch->layout);
    struct buffer bytes = {0};
    bool ok = (copy || fail_memory(err)) &&
              file_read(program->argv.items[0], FILE_LIMIT, &bytes, err) &&
              file_write_executable(copy, bytes.data, bytes.size, err);
    buffer_release(&bytes);
    program->argv.items[0] = copy;
    program->layout_count = GO_LAYOUTS;
    return ok;
}

static bool run(struct launch *launch, struct programs *found, struct error *err) {
    const char *scratch;
    if (!directory_create_temporary(launch->arena, &scratch, err))
        return false;
    bool ok = record(launch, scratch, found, err);
    for (size_t i = 0; ok && i < found->count; i++)
        if (text_starts_with(found->items[i].argv.items[0], scratch))
            ok = keep(launch, &found->items[i], err);
    struct error later;
    return path_remove(scratch, ok ? err : &later) && ok;
}

static bool note_package(struct launch *launch, const char *folder, struct error *err) {
    struct strings names = {0};
    bool ok = directory_list(launch->arena, folder, &names, err), has_benchmarks = false;
    for (size_t i = 0; ok && !has_benchmarks && i < names.count; i++) {
        if (!text_ends_with(names.items[i], "_test.go"))
            continue;
        const char *path = path_join(launch->arena, folder, names.items[i]);
        struct buffer source = {0};
        struct error unreadable;
        ok = path || fail_memory(err);
        has_benchmarks = ok && file_read(path, FILE_LIMIT, &source, &unreadable) &&
                         strstr(buffer_text(&source), "func Benchmark");
        buffer_release(&source);
    }
    return ok && (!has_benchmarks || strings_add(launch->arena, &launch->packages, folder, err));
}

bool programs_skip_launcher(struct site *site, struct arena *arena, struct programs *programs,
                            struct error *err) {
    if (programs->count != 1)
        return true;
    struct launch launch = {.site = site, .arena = arena, .launcher = programs->items};
    launch.is_go = find_verb(launch.launcher, "go", "test");
    launch.verb = launch.is_go ? find_verb(launch.launcher, "go", "test")
                               : find_verb(launch.launcher, "cargo", "bench");
    if (!launch.verb)
        return true;
    bool ok = run(&launch, programs, err);
    for (size_t i = 0; ok && launch.has_layouts && i < programs->count; i++)
        ok = note_package(&launch, programs->items[i].directory, err);
    while (ok && launch.packages.count && ++launch.layout < GO_LAYOUTS)
        ok = run(&launch, &(struct programs){0}, err);
    return ok;
}
