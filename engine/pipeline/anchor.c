#include "engine/pipeline/configs.h"

#include "core/base/text.h"

#include <string.h>

bool anchor_find(struct repo *repo, struct arena *arena, const char *anchor, const char *head_sha,
                 bool head_is_dirty, const char **name, struct commit *commit, struct error *err) {
    *name = NULL;
    if (!strpbrk(anchor, "*?[")) {
        *name = anchor;
        return repo_commit(repo, arena, anchor, commit, err);
    }
    struct tag *tags;
    size_t count;
    if (!repo_tags(repo, arena, anchor, &tags, &count, err))
        return false;
    while (count-- > 0) {
        const char *shared;
        if (!head_is_dirty && text_equal(tags[count].sha, head_sha))
            continue;
        if (!repo_merge_base(repo, arena, tags[count].sha, head_sha, &shared, err))
            return false;
        /* A shallow clone cannot show descent, so there the highest version has to do. */
        if (text_equal(shared, tags[count].sha) || (!shared && repo_is_shallow(repo))) {
            *name = tags[count].name;
            return repo_commit(repo, arena, tags[count].sha, commit, err);
        }
    }
    return true;
}

bool anchor_policy(struct arena *arena, const struct policy *policy, struct policy *out,
                   struct error *err) {
    *out = *policy;
    out->threshold = policy->anchor_threshold;
    out->acceptances = (struct acceptances){0};
    out->rules = arena_copy(arena, policy->rules, policy->rule_count, sizeof *policy->rules);
    if (!out->rules)
        return fail_memory(err);
    for (size_t i = 0; i < out->rule_count; i++)
        if (!out->rules[i].pattern && text_equal(out->rules[i].metric, METRIC_TIME))
            out->rules[i] =
                (struct threshold_rule){NULL, METRIC_TIME, true, policy->anchor_threshold};
    return true;
}
