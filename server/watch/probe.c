#include "server/watch/probe.h"

#include "core/base/interrupt.h"

bool probe_has_config(struct job *job, const char *sha) {
    const struct config *config;
    struct error damaged;
    return !job_config(job, &job->arena, sha, &config, &damaged) || config;
}

const char *probe_first_failure(struct arena *arena, const struct run *run) {
    for (size_t i = 0; i < run->measurements.count; i++) {
        const struct measurement *result = &run->measurements.items[i];
        if (result->failure) {
            const char *named = arena_format(arena, "%s: %s", result->name, result->failure);
            return named ? named : result->failure;
        }
    }
    return NULL;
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
