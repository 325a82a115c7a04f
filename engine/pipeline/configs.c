#include "engine/pipeline/configs.h"

#include "core/base/interrupt.h"
#include "core/base/text.h"

static bool is_same(const struct config *one, const struct config *other) {
    return one && other && text_equal(one->digest.hex, other->digest.hex);
}

/* HEAD's may be broken, and be the very thing that the working tree's repairs. */
static const struct config *config_if_valid(struct job *job, struct arena *arena, const char *sha) {
    const struct config *config;
    struct error ignored;
    return job_config(job, arena, sha, &config, &ignored) ? config : NULL;
}

struct checkout_state {
    struct commit head;
    const struct config *working; /* may be NULL */
    const struct config *committed;
    bool is_edited;
};

static bool read_state(struct job *job, struct arena *arena, struct checkout_state *state,
                       struct error *err) {
    struct repo *repo;
    const char *head = job->checkout ? job->checkout : "HEAD";
    *state = (struct checkout_state){0};
    if (!job_repo(job, &repo, err) || !job_config(job, arena, NULL, &state->working, err) ||
        (repo_has_commit(repo, head) && !repo_commit(repo, arena, head, &state->head, err)))
        return false;
    state->committed = state->head.sha ? config_if_valid(job, arena, state->head.sha) : NULL;
    state->is_edited = state->working && !is_same(state->working, state->committed);
    return true;
}

static bool plan(struct job *job, struct arena *arena, const char *sha,
                 const struct checkout_state *state, struct build_request *request,
                 struct error *err) {
    *request = (struct build_request){
        .repo = job->repo, .sha = sha, .overlay_from = sha, .rebuild = job->rebuild};
    const struct config *own = sha ? config_if_valid(job, arena, sha) : NULL;
    if (own && !(state->is_edited && is_same(own, state->committed))) {
        request->config = own;
        return true;
    }
    if (sha && !own && !state->is_edited && !job_config(job, arena, sha, &own, err))
        return false;
    request->config = state->working;
    request->overlay_from = sha && !state->is_edited ? state->head.sha : NULL;
    return request->config || fail(err, NO_CONFIG);
}

bool plan_head(struct job *job, struct arena *arena, const char *sha, struct build_request *request,
               struct error *err) {
    struct checkout_state state;
    return read_state(job, arena, &state, err) && plan(job, arena, sha, &state, request, err);
}

bool plan_overlay(struct arena *arena, struct build_request *request, const struct config *newer,
                  const char *source, struct error *err) {
    struct config *config = arena_copy(arena, request->config, 1, sizeof *config);
    if (!config)
        return fail_memory(err);
    config->overlay = newer->overlay;
    config->borrowing = newer->borrowing;
    config->data_from = newer->data_from;
    request->config = config;
    request->overlay_from = source;
    return true;
}

bool plan_single(struct job *job, struct arena *arena, const char *sha,
                 struct build_request *request, struct error *err) {
    struct checkout_state state;
    const char *shared = NULL;
    if (!read_state(job, arena, &state, err) || !plan(job, arena, sha, &state, request, err))
        return false;
    if (!state.working || !state.working->overlay.count || !state.head.sha)
        return true;
    /* A past commit gets today's benchmarks, so that its point in a trend measures the same. */
    return repo_merge_base(job->repo, arena, sha, state.head.sha, &shared, err) &&
           (!text_equal(shared, sha) || plan_overlay(arena, request, state.working,
                                                     state.is_edited ? NULL : state.head.sha, err));
}

bool plan_base(struct job *job, struct arena *arena, const char *sha,
               const struct build_request *head, struct build_request *request,
               struct strings *notes, struct error *err) {
    struct checkout_state state;
    const struct config *own;
    struct error reason;
    if (!read_state(job, arena, &state, err))
        return false;
    *request = *head;
    request->sha = sha;
    if (!job_config(job, arena, sha, &own, &reason))
        return interrupt_check(err) &&
               strings_add(arena, notes,
                           arena_format(arena, "the head's wick.yml was used for both sides: %s",
                                        reason.message),
                           err);
    /* Against the working tree, an edit is part of the change under test. */
    bool edits_apply =
        head->sha && is_same(head->config, state.working) && is_same(own, state.committed);
    if (own && !edits_apply)
        request->config = own;
    return true;
}
