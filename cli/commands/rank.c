#include "cli/command.h"
#include "core/base/files.h"
#include "core/base/log.h"
#include "engine/own_data.h"

static bool rank(struct invocation *invocation, struct error *err) {
    const char *page = flag_value(invocation, "--out");
    struct run run;
    /* A folder that cannot be made is reported before the wait. */
    if ((page && !directory_create(page, err)) ||
        !measure_own_data(&invocation->job, argument_at(invocation, 0), &page, &run, err))
        return false;
    log_info("time against size, and the best choice for a network's speed: %s/index.html#/matrix",
             page);
    invocation->render.scope = SCOPE_RANKINGS;
    return render_run(&invocation->out, &run, invocation->render, err);
}

const struct command rank_command = {
    .name = "rank",
    .arguments = "FILE",
    .summary = "rank the installed serializers on a JSON file of yours; needs no repository",
    .least_arguments = 1,
    .most_arguments = 1,
    .flags =
        (const struct flag[]){
            {"--out", "DIR", "where to write the page (default: a new temporary folder)"},
            {0},
        },
    .run = rank,
};
