#include "cli/command.h"
#include "core/base/units.h"
#include "engine/history/track.h"
#include "reports/history/history.h"

static const struct flag flags[] = {
    {"--metric", "NAME", "follow this metric, such as size (default: one that gates)"},
    {"--budget", "TIME", "measure each pair of commits for at most this long (default 1m)"},
    {0},
};

static bool run(struct invocation *invocation, struct error *err) {
    struct job *job = &invocation->job;
    struct bisect_request request = {.good = argument_at(invocation, 0),
                                     .bad = argument_at(invocation, 1),
                                     .metric = flag_value(invocation, "--metric")};
    const char *budget = flag_value(invocation, "--budget");
    if (budget && !(units_parse_duration(budget, &request.budget) && request.budget > 0))
        return fail(err, "'--budget' must be a duration such as 30s or 10m, not '%s'", budget);

    struct bisection bisection;
    if (!bisect(job, &job->arena, &request, &bisection, err))
        return false;
    if (bisection.answer == BISECTION_INCONCLUSIVE && flag_given(invocation, "--strict"))
        invocation->status = EXIT_LOOK;
    return render_bisection(&invocation->out, &bisection, invocation->render, err);
}

const struct command bisect_command = {
    .name = "bisect",
    .arguments = "GOOD BAD",
    .summary = "find the first slow commit",
    .least_arguments = 2,
    .most_arguments = 2,
    .flags = flags,
    .run = run,
};
