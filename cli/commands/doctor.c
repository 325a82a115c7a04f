#include "runner/doctor/doctor.h"
#include "cli/command.h"
#include "reports/render.h"

static const struct flag flags[] = {
    {"--worker", NULL, "serve the trial's benchmarks; wick starts itself this way"},
    {0},
};

static bool run(struct invocation *invocation, struct error *err) {
    struct job *job = &invocation->job;
    if (flag_given(invocation, "--worker"))
        return doctor_serve_workloads() == 0 || fail(err, "the trial's worker failed");
    struct policy policy;
    struct checkup checkup;
    return job_policy(job, &job->arena, &policy, err) &&
           doctor_examine(&job->arena, &policy, "doctor --worker", &checkup, err) &&
           render_checkup(&invocation->out, &checkup, invocation->render, err);
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "check this machine, and say how small a slowdown it can detect",
    .flags = flags,
    .run = run,
};
