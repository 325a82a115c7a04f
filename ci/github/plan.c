#include "ci/github/session.h"

#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"

#include <string.h>

#define DIGITS "0123456789"

struct planner {
    struct repo *repo;
    struct arena *arena;
    const struct trigger *event;
    struct plan *plan;
    struct error *err;
};

static bool need(const struct planner *planner, const char *sha, struct commit *commit) {
    return fetch_commit(planner->repo, planner->arena, sha, commit, planner->err);
}

static bool add_head(const struct planner *planner, const char *sha) {
    return strings_add(planner->arena, &planner->plan->heads, sha, planner->err);
}

static bool add_note(const struct planner *planner, const char *note) {
    return strings_add(planner->arena, &planner->plan->notes, note, planner->err);
}

static bool set_base(const struct planner *planner, const char *sha) {
    struct commit base;
    planner->plan->base = sha;
    return !sha || need(planner, sha, &base);
}

static const char *first_parent(const struct commit *commit) {
    return commit->parents.count ? commit->parents.items[0] : NULL;
}

/* The branch's tip is asked for, since the payload's can be hours old. */
static bool find_fork_point(const struct planner *planner, const char *branch, const char **sha) {
    const char *tip;
    return fetch_branch(planner->repo, planner->arena, branch, &tip, planner->err) &&
           fetch_merge_base(planner->repo, planner->arena, planner->event->head, tip, sha,
                            planner->err);
}

static bool plan_checked_out_head(const struct planner *planner) {
    const struct trigger *event = planner->event;
    const char *base = NULL;
    if (event->base_branch && !find_fork_point(planner, event->base_branch, &base))
        log_warning("using the base named in the event: %s", planner->err->message);
    /* Once the branch holds the head, that would be compared with itself. */
    if (!base || text_equal(base, event->head)) {
        struct commit stated;
        if (!need(planner, event->base, &stated) ||
            !fetch_merge_base(planner->repo, planner->arena, event->head, stated.sha, &base,
                              planner->err))
            return false;
    }
    if (!base)
        return fail(planner->err, "the pull request shares no history with its base: rebase it");
    return set_base(planner, base) && add_head(planner, event->head);
}

static bool plan_pull_request(const struct planner *planner) {
    const struct trigger *event = planner->event;
    struct commit head;
    if (!repo_commit(planner->repo, planner->arena, "HEAD", &head, planner->err))
        return false;
    if (text_equal(head.sha, event->head))
        return plan_checked_out_head(planner);
    bool is_test_merge =
        head.parents.count == 2 &&
        (text_equal(head.sha, event->test_merge) || text_equal(head.parents.items[1], event->head));
    if (!is_test_merge)
        return fail(planner->err,
                    "the checkout is at %s, which is neither the head of pull request %u nor its "
                    "test merge: remove `ref` from actions/checkout",
                    sha_shorten(head.sha).text, event->pull);
    return set_base(planner, first_parent(&head)) && add_head(planner, head.sha);
}

/* Where the new commits start. `*sha` stays NULL when that cannot be known. */
static bool find_push_start(const struct planner *planner, const char **sha) {
    const struct trigger *event = planner->event;
    struct commit before;
    if (event->base && need(planner, event->base, &before))
        return fetch_merge_base(planner->repo, planner->arena, event->head, before.sha, sha,
                                planner->err);
    if (event->base) {
        log_warning("%s", planner->err->message);
        if (!interrupt_check(planner->err) ||
            !add_note(planner, "the branch's old tip is gone, as after a force push, so the newest "
                               "commits were measured whether or not they are new"))
            return false;
    }
    if (event->default_branch && !text_equal(event->default_branch, event->ref_name) &&
        !find_fork_point(planner, event->default_branch, sha))
        log_warning("cannot tell which commits are new: %s", planner->err->message);
    return interrupt_check(planner->err);
}

/* With no known start: the tip and its first parents, `limit` in all. */
static bool plan_newest(const struct planner *planner, const char *sha, unsigned limit) {
    if (!sha || limit == 0)
        return set_base(planner, sha);
    struct commit commit;
    return need(planner, sha, &commit) && plan_newest(planner, first_parent(&commit), limit - 1) &&
           add_head(planner, sha);
}

static bool plan_push(const struct planner *planner, unsigned limit) {
    const struct trigger *event = planner->event;
    const char *start = NULL;
    if (event->tip_only)
        return plan_newest(planner, event->head, 1);
    if (!find_push_start(planner, &start))
        return false;
    if (!start)
        return plan_newest(planner, event->head, limit);

    struct strings shas = {0};
    if (!repo_first_parents(planner->repo, planner->arena, start, event->head, &shas, planner->err))
        return false;
    if (shas.count == 0)
        return plan_newest(planner, event->head, 1);

    size_t skipped = shas.count > limit ? shas.count - limit : 0;
    for (size_t i = skipped; i < shas.count; i++)
        if (!add_head(planner, shas.items[i]))
            return false;
    /* The first comparison spans the skipped commits, so that none can hide a slowdown. */
    if (skipped &&
        !add_note(planner, arena_format(planner->arena,
                                        "the push has %zu new commits, and the oldest %zu were "
                                        "compared as one; github.push_limit raises the limit",
                                        shas.count, skipped + 1)))
        return false;
    struct commit oldest;
    return need(planner, shas.items[0], &oldest) && set_base(planner, first_parent(&oldest));
}

static bool is_prerelease(const char *version) {
    for (; *version && *version != '+'; version++)
        if (!strchr(DIGITS "._-", *version))
            return true;
    return false;
}

/* The release before `tag` among `tags`, or NULL: the highest lower version with the same text
 * before its first digit. Pre-releases count only if there is no other. */
static const char *previous_release(const struct strings *tags, const char *tag) {
    size_t prefix = strcspn(tag, DIGITS);
    const char *release = NULL, *prerelease = NULL;
    for (size_t i = 0; i < tags->count; i++) {
        const char *other = tags->items[i];
        if (strcspn(other, DIGITS) != prefix || strncmp(other, tag, prefix) != 0 ||
            version_compare(other, tag) >= 0)
            continue;
        const char **best = is_prerelease(other + prefix) ? &prerelease : &release;
        if (!*best || version_compare(other, *best) > 0)
            *best = other;
    }
    return release ? release : prerelease;
}

static bool plan_tag(const struct planner *planner) {
    const struct trigger *event = planner->event;
    struct strings tags = {0};
    struct commit tagged;
    if (!fetch_tag_names(planner->repo, planner->arena, &tags, planner->err) ||
        !add_head(planner, event->head))
        return false;
    /* The recorded commit gets its tags from the repository. */
    if (strings_contain(&tags, event->ref_name) &&
        !fetch_tag(planner->repo, planner->arena, event->ref_name, &tagged, planner->err))
        return false;
    const char *previous = previous_release(&tags, event->ref_name);
    if (!previous)
        return add_note(planner, arena_format(planner->arena, "there is no release before %s",
                                              event->ref_name));
    return fetch_tag(planner->repo, planner->arena, previous, &tagged, planner->err) &&
           set_base(planner, tagged.sha) &&
           add_note(planner, arena_format(planner->arena, "%s is compared with the release %s",
                                          event->ref_name, previous));
}

bool plan_event(struct repo *repo, struct arena *arena, const struct trigger *event, unsigned limit,
                struct plan *plan, struct error *err) {
    const struct planner planner = {repo, arena, event, plan, err};
    struct commit head;
    *plan = (struct plan){0};
    if (event->kind == TRIGGER_PULL_REQUEST)
        return plan_pull_request(&planner);
    if (!need(&planner, event->head, &head))
        return false;
    if (event->kind == TRIGGER_MERGE_GROUP)
        return set_base(&planner, event->base) && add_head(&planner, event->head);
    return event->kind == TRIGGER_TAG ? plan_tag(&planner) : plan_push(&planner, limit);
}
