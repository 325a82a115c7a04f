#include "server/watch/examine.h"

#include "core/base/interrupt.h"

const char *probe_first_failure(struct arena *arena, const struct run *run) {
    const struct measurement *failed = run_first_failure(run);
    if (!failed)
        return NULL;
    const char *named = arena_format(arena, "%s: %s", failed->name, failed->failure);
    return named ? named : failed->failure;
}

bool probe_commit(struct job *job, const char *sha, struct probe *probe, struct error *err) {
    struct job afresh = *job;
    afresh.arena = (struct arena){0};
    afresh.checkout = sha;
    afresh.rebuild = true;
    struct measure_request request = {.revision = sha, .skip_recording = true};
    struct run run;
    struct error trouble;
    bool measured = job_measure(&afresh, &job->arena, &request, &run, &trouble);
    arena_release(&afresh.arena);

    *probe = (struct probe){.failure = measured ? probe_first_failure(&job->arena, &run)
                                                : arena_text(&job->arena, trouble.message)};
    for (size_t i = 0; measured && i < run.measurements.count; i++)
        probe->has_results |= !run.measurements.items[i].failure;
    return interrupt_check(err) && (probe->has_results || probe->failure || fail_memory(err));
}
