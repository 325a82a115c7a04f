#include "ci/github/terms.h"

#include "core/base/process.h"
#include "core/base/text.h"
#include "judge/judge.h"
#include "runner/config.h"

#include <string.h>

/* NULL for a file that is missing, or that cannot be read as YAML. */
static bool read_jobs(struct repo *repo, struct arena *arena, const char *sha, const char *path,
                      const struct setting **jobs, struct error *err) {
    struct buffer text = {0};
    struct error mistake;
    const struct setting *top = NULL;
    bool found = false, ok = repo_read_file(repo, sha, path, &text, &found, err);
    bool is_read = ok && found && yaml_read(arena, path, text.data, text.size, &top, &mistake);
    buffer_release(&text);
    *jobs = is_read ? setting_get(top, "jobs") : NULL;
    return ok;
}

static bool mentions(const struct setting *step, const char *key, const char *word) {
    const struct setting *value = setting_get(step, key);
    return value && value->text && strcasestr(value->text, word);
}

static bool runs_wick(const struct setting *step) {
    return mentions(step, "uses", "wick") || mentions(step, "uses", "/ci/action") ||
           mentions(step, "run", "wick ci");
}

static bool agree_on(const struct setting *one, const struct setting *other, const char *key) {
    return setting_equal(setting_get(one, key), setting_get(other, key));
}

static bool keeps_terms(const struct setting *old, const struct setting *new) {
    static const char *const inputs[] = {"mode", "path", "config", "filter", "strict"};
    bool same = runs_wick(new) && agree_on(old, new, "run") && agree_on(old, new, "if") &&
                agree_on(old, new, "continue-on-error");
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        same &= agree_on(setting_get(old, "with"), setting_get(new, "with"), inputs[i]);
    return same;
}

/* Each must still be there as often, or the job that records would stand in for the gate. */
static size_t count_steps(const struct setting *jobs, const struct setting *old_job,
                          const struct setting *old) {
    size_t count = 0;
    for (size_t i = 0; i < jobs->child_count; i++) {
        const struct setting *job = &jobs->children[i], *steps = setting_get(job, "steps");
        for (size_t k = 0; steps && k < steps->child_count; k++)
            count += agree_on(old_job, job, "continue-on-error") &&
                     keeps_terms(old, &steps->children[k]);
    }
    return count;
}

static bool loses_a_step(const struct setting *before, const struct setting *after) {
    for (size_t i = 0; before && after && i < before->child_count; i++) {
        const struct setting *job = &before->children[i], *steps = setting_get(job, "steps");
        for (size_t k = 0; steps && k < steps->child_count; k++) {
            const struct setting *step = &steps->children[k];
            if (runs_wick(step) && count_steps(after, job, step) < count_steps(before, job, step))
                return true;
        }
    }
    return false;
}

bool terms_find_edit(struct repo *repo, struct arena *arena, const char *base, const char *head,
                     const char **path, struct error *err) {
    /* OWNER/REPOSITORY/.github/workflows/FILE@REF */
    const char *reference = environment_get("GITHUB_WORKFLOW_REF");
    const char *start = reference ? strstr(reference, ".github/workflows/") : NULL;
    *path = NULL;
    if (!start)
        return true;
    const char *file = arena_slice(arena, start, strcspn(start, "@"));
    const struct setting *before, *after;
    if (!file)
        return fail_memory(err);
    if (!read_jobs(repo, arena, base, file, &before, err) ||
        !read_jobs(repo, arena, head, file, &after, err))
        return false;
    if (before) {
        *path = loses_a_step(before, after) ? file : NULL;
        return true;
    }

    /* A workflow that is new may be an old one under another name. */
    struct process_options options = {.argv = ARGUMENTS("diff-tree", "-r", "-z", "--name-only",
                                                        "--diff-filter=D", base, head, "--",
                                                        ":/.github/workflows"),
                                      .timeout = 60};
    char *removed;
    size_t size;
    if (!repo_ask_git(repo, arena, &options, &removed, &size, err))
        return false;
    for (const char *old = removed; !*path && old < removed + size; old += strlen(old) + 1) {
        if (!read_jobs(repo, arena, base, old, &before, err))
            return false;
        *path = loses_a_step(before, after) ? file : NULL;
    }
    return true;
}

bool terms_ask_for_look(struct arena *arena, struct comparison *comparison, const char *path,
                        const char *note, bool is_waived, struct error *err) {
    struct row row = {.name = path,
                      .metric = METRIC_TIME,
                      .unit = UNIT_NS,
                      .verdict = VERDICT_INCOMPARABLE,
                      .gates = true,
                      .doubt = DOUBT_UNFAIR,
                      .is_waived = is_waived,
                      .note = note};
    enum outcome outcome = comparison->outcome;
    if (!comparison_add_row(arena, comparison, row, err))
        return false;
    judge_conclude_part(comparison);
    comparison->outcome = outcome_worse(outcome, comparison->outcome);
    return true;
}
