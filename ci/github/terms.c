#include "ci/github/terms.h"

#include "core/base/process.h"
#include "core/base/text.h"
#include "judge/judge.h"
#include "runner/config.h"

#include <ctype.h>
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
           mentions(step, "run", "wick ci") || mentions(step, "run", "wick -C ");
}

static bool agree_on(const struct setting *one, const struct setting *other, const char *key) {
    return setting_equal(setting_get(one, key), setting_get(other, key));
}

static const char BLANKS[] = " \t\n";

/* Where wick's own arguments begin in a script; NULL if it has none. */
static const char *find_arguments(const char *script) {
    const char *plain = strstr(script, "wick ci"), *moved = strstr(script, "wick -C ");
    return moved && (!plain || moved < plain) ? moved : plain;
}

/* Whether wick, or what follows it in the script, may be given that variable. */
static bool is_passed_on(const char *arguments, const char *name, size_t length) {
    for (const char *sign = arguments; sign && (sign = strchr(sign, '$')); sign++)
        if (strncmp(sign + 1 + (sign[1] == '{'), name, length) == 0)
            return true;
    return false;
}

/* The length of the version or checksum that starts here, or 0. With `is_lax`, any number is one.
 */
static size_t measure_pin(const char *text, bool is_lax) {
    enum { SHORTEST_HASH = 7 };
    size_t length = strspn(text, "0123456789abcdef");
    if (length >= SHORTEST_HASH && !isalnum((unsigned char)text[length]))
        return length;
    if (!isdigit((unsigned char)*text))
        return 0;
    length = strspn(text, "0123456789.");
    if (!memchr(text, '.', length))
        return is_lax ? length : 0;
    static const char *const stages[] = {"-rc", "rc", "-alpha", "-beta", "-dev", "post", "a", "b"};
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        if (text_starts_with(text + length, stages[i])) {
            length += strlen(stages[i]);
            return length + strspn(text + length, "0123456789.");
        }
    return length;
}

/* The same script but for the versions that it pins. Wick's own line has none. After it a plain
 * number may be an exit status. */
static bool runs_alike(const char *old, const char *new) {
    if (!old || !new)
        return old == new;
    const char *arguments = find_arguments(old), *next = arguments, *fixed_until = old;
    for (const char *start = old; *old || *new;) {
        if (old == next) {
            for (fixed_until = old;
                 *fixed_until && (*fixed_until != '\n' || fixed_until[-1] == '\\');)
                fixed_until++;
            next = find_arguments(fixed_until);
        } else if (old >= fixed_until && (old == start || strchr(BLANKS, old[-1]))) {
            size_t name = strcspn(old, "= \t\n");
            if (old[name] == '=' && name && is_passed_on(arguments, old, name))
                fixed_until = old + strcspn(old, "\n");
        }
        bool is_lax = arguments && old < arguments;
        size_t one = old < fixed_until ? 0 : measure_pin(old, is_lax);
        size_t other = one ? measure_pin(new, is_lax) : 0;
        if (!other && *old != *new)
            return false;
        old += other ? one : 1;
        new += other ? other : 1;
    }
    return true;
}

static const char *script_of(const struct setting *step) {
    const struct setting *run = setting_get(step, "run");
    return run ? run->text : NULL;
}

static bool passes_same_variables(const struct setting *old, const struct setting *new,
                                  const char *script) {
    const struct setting *maps[] = {setting_get(old, "env"), setting_get(new, "env")};
    const char *arguments = script ? find_arguments(script) : NULL;
    for (size_t side = 0; side < COUNT_OF(maps); side++)
        for (size_t i = 0; maps[side] && i < maps[side]->child_count; i++) {
            const char *name = maps[side]->children[i].key;
            if (is_passed_on(arguments, name, strlen(name)) && !agree_on(maps[0], maps[1], name))
                return false;
        }
    return true;
}

static bool keeps_terms(const struct setting *old, const struct setting *new) {
    static const char *const keys[] = {"if", "continue-on-error", "working-directory"};
    static const char *const inputs[] = {"mode", "path", "config", "filter", "strict"};
    bool same = runs_wick(new) && runs_alike(script_of(old), script_of(new)) &&
                passes_same_variables(old, new, script_of(old));
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        same &= agree_on(old, new, keys[i]);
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
                     passes_same_variables(old_job, job, script_of(old)) &&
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
