#include "runner/survey/servers.h"

#include "core/base/guard.h"
#include "core/base/text.h"
#include "runner/survey/likeness.h"
#include "runner/survey/stand_in.h"

struct served_file {
    const char *suite, *checkout;
    const char *own;
};

/* Like the daemons themselves, this belongs to the process. */
static struct servers {
    struct arena arena;
    struct served_file *files;
    size_t count;
    struct strings sharing_suites;
} servers;

static bool is_own_code(const struct trace *trace, const struct use *use) {
    return use->is_of_server && use->own && use_is_code(trace, use);
}

bool servers_remember(const struct site *site, const struct trace *trace, struct error *err) {
    struct arena *arena = &servers.arena;
    for (const struct use *use = trace->uses; use < trace->uses + trace->count; use++) {
        if (!is_own_code(trace, use))
            continue;
        struct served_file file = {arena_text(arena, site->suite->name),
                                   arena_text(arena, site->build->directory),
                                   arena_text(arena, use->own)};
        struct served_file *slot = file.suite && file.checkout && file.own
                                       ? ARENA_APPEND(arena, servers.files, servers.count)
                                       : NULL;
        if (!slot)
            return fail_memory(err);
        *slot = file;
    }
    return true;
}

static bool makes_do(const struct site *site, const struct trace *trace) {
    const char *checkout = site->build->directory;
    for (size_t i = 0; i < trace->count; i++)
        if (is_own_code(trace, &trace->uses[i]))
            return false;
    bool differs = false;
    for (size_t i = 0; i < servers.count; i++) {
        const struct served_file *file = &servers.files[i];
        if (text_equal(file->checkout, checkout))
            return false;
        differs = differs || (text_equal(file->suite, site->suite->name) &&
                              !files_are_equal(path_format("%s/%s", file->checkout, file->own).text,
                                               path_format("%s/%s", checkout, file->own).text));
    }
    return differs;
}

bool servers_find_sharing(const struct site *site, const struct trace *trace, bool *is_new,
                          struct error *err) {
    const char *suite = site->suite->name;
    *is_new = trace->has_prepared && !strings_contain(&servers.sharing_suites, suite) &&
              makes_do(site, trace);
    return !*is_new || strings_add(&servers.arena, &servers.sharing_suites,
                                   arena_text(&servers.arena, suite), err);
}

/* A suite with `prepare` has the machine to itself, so no other lane has a child. */
void servers_make_way(const struct site *site) {
    if (strings_contain(&servers.sharing_suites, site->suite->name))
        guard_end_daemons();
}

void servers_end(void) {
    guard_end_daemons();
    arena_release(&servers.arena);
    servers = (struct servers){0};
}
