#include "cli/command.h"
#include "core/base/log.h"
#include "engine/init/init.h"

static void list_files(struct listing *listing, const struct strings *paths, const char *status) {
    for (size_t i = 0; i < paths->count; i++) {
        listing_add(listing, status);
        listing_add(listing, paths->items[i]);
    }
}

static bool run(struct invocation *invocation, struct error *err) {
    bool upgrade = flag_given(invocation, "--upgrade");
    struct action_files files;
    if (!github_check_action(&invocation->job, flag_value(invocation, "--action"), upgrade, &files,
                             err))
        return false;
    if (files.different.count && !upgrade) {
        log_info("the workflows do not run this wick: --upgrade makes them");
        invocation->status = EXIT_REGRESSION;
    }
    struct listing listing = {.name = "files", .columns = (const char *[]){"status", "path", NULL}};
    list_files(&listing, &files.different, upgrade ? "upgraded" : "different");
    list_files(&listing, &files.same, "same");
    return listing_finish(&invocation->out, &listing, invocation->render, err);
}

const struct command action_command = {
    .name = "action",
    .summary = "verify that the GitHub workflows run this very wick, or make them",
    .flags = (const struct flag[]){{"--upgrade", NULL, "rewrite the files that differ"},
                                   {"--action", "USES",
                                    "they should use OWNER/REPOSITORY/ci/action@REF, and no copy"},
                                   {0}},
    .run = run,
};
