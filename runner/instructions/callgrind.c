#include "runner/instructions/instructions.h"

#include "core/base/files.h"
#include "runner/suites/worker.h"

#include <string.h>

#define BEGIN_MARKER "wick_count_begin"
#define END_MARKER "wick_count_end"

enum { LARGEST_PROFILE = 1 << 30 };

/* Callgrind is some 50 times slower than the machine, but a timeout has room to spare. */
static const double TIMEOUT_FACTOR = 5;
static const double START_SECONDS = 30;

static const char *const COMMON[] = {
    "valgrind", "--command-line-only=yes", "--quiet", "--vgdb=no", "--tool=callgrind",
    "--trace-children=yes",
    /* Stacks are exact this far up. Whole ones can take any amount of memory. */
    "--separate-callers=4", "--separate-recs=1", NULL};
static const char *const REGION[] = {"--zero-before=" BEGIN_MARKER, "--dump-before=" END_MARKER,
                                     NULL};
/* A child starts with a copy of its parent's counts, unless they have just been written out. */
static const char *const WHOLE[] = {"--dump-before=fork", "--dump-before=vfork", NULL};

bool callgrind_is_installed(void) {
    struct arena scratch = {0};
    bool found = path_find_program(&scratch, "valgrind");
    arena_release(&scratch);
    return found;
}

static bool wrap(struct arena *arena, struct process_options *options, bool is_region,
                 const char *folder, struct error *err) {
    struct buffer flag = {0};
    buffer_add_text(&flag, "--callgrind-out-file=");
    for (; *folder; folder++)
        buffer_repeat(&flag, (char[]){*folder, '\0'}, *folder == '%' ? 2 : 1);
    buffer_add_text(&flag, "/%p");
    const char *output[] = {buffer_finish(&flag, arena), NULL};
    if (options->timeout > 0)
        options->timeout = options->timeout * TIMEOUT_FACTOR + START_SECONDS;
    /* Nothing is timed, so it need not keep a CPU to itself. */
    options->measured = false;
    return (output[0] || fail_memory(err)) && site_wrap(arena, options, output, err) &&
           site_wrap(arena, options, is_region ? REGION : WHOLE, err) &&
           site_wrap(arena, options, COMMON, err);
}

static bool run(struct arena *arena, struct process_options *options, const char *request,
                struct error *err) {
    struct strings reply;
    options->output = OUTPUT_DISCARD;
    if (request ? worker_ask(arena, options, request, &reply, err)
                : process_capture(arena, options, "the command", NULL, err))
        return true;
    if (strstr(err->message, "debuginfo reader") || strstr(err->message, "unhandled dwarf2"))
        return fail(err, "this valgrind cannot read the program's debug information: compile all "
                         "of it with $WICK_CFLAGS or -gdwarf-4, or install valgrind 3.20 or later");
    if (strstr(err->message, "Illegal instruction") || strstr(err->message, "SIGILL"))
        return fail(err, "valgrind does not know one of the program's instructions: build without "
                         "-march=native and AVX-512");
    return fail_within(err, "under valgrind");
}

static bool add_file(struct arena *arena, const char *folder, const char *name,
                     struct profile *profile, struct error *err) {
    const char *path = path_join(arena, folder, name);
    struct buffer contents = {0};
    bool ok = (path || fail_memory(err)) && file_read(path, LARGEST_PROFILE, &contents, err);
    char *text = buffer_finish(&contents, arena);
    return ok && (text || fail_memory(err)) && profile_add(arena, profile, text, err);
}

static bool starts_process(const struct profile *profile) {
    static const char *const starters[] = {"fork", "_Fork", "vfork", "posix_spawn", "posix_spawnp"};
    for (size_t i = 0; i < COUNT_OF(starters); i++)
        if (profile_ran(profile, starters[i]))
            return true;
    return false;
}

/* Each process writes "PID" as it ends, and "PID.N" at each function named by --dump-before. */
static bool add_files(struct arena *arena, const char *folder, bool is_region,
                      struct profile *profile, struct error *err) {
    struct strings names = {0};
    size_t added = 0;
    if (!directory_list(arena, folder, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        if (is_region && !strchr(names.items[i], '.'))
            continue;
        if (!add_file(arena, folder, names.items[i], profile, err))
            return false;
        added++;
    }
    if (!is_region)
        return profile->total > 0 || fail(err, "callgrind counted nothing");
    /* The first marker's own instructions follow the reset. Without them, there was none. */
    if (!added || !profile_ran(profile, BEGIN_MARKER))
        return fail(err, "callgrind cannot find " BEGIN_MARKER " and " END_MARKER
                         " in the program: do not strip it, nor link it with -s");
    /* The parent's count alone would stay the same, whatever the child does. */
    if (starts_process(profile))
        return fail(err, "callgrind cannot count the processes that a worker starts: make it a "
                         "'command' suite, or gate its time");
    return added == 1 || fail(err, "the worker called " END_MARKER " %zu times, not once", added);
}

bool callgrind_run(struct arena *arena, struct process_options options, const char *request,
                   struct profile *profile, struct error *err) {
    const char *folder;
    if (!callgrind_is_installed())
        return fail(err, CALLGRIND_MISSING);
    if (!directory_create_temporary(arena, &folder, err))
        return false;
    bool ok = wrap(arena, &options, request, folder, err) && run(arena, &options, request, err) &&
              add_files(arena, folder, request, profile, err);
    struct error ignored;
    return path_remove(folder, ok ? err : &ignored) && ok;
}
