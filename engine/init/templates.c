#include "engine/init/init.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <string.h>

extern const struct embedded_file github_origin[];

/* How the files under ci/action/templates spell what is filled in. */
#define TEMPLATE_ACTION "./" GITHUB_OWN_ACTION
#define TEMPLATE_BRANCH "\"main\""

struct edit {
    const char *from, *to;
};

static bool is_local(const char *action) {
    return text_starts_with(action, "./");
}

static bool action_is_valid(const char *action) {
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./@+";
    if (action[strspn(action, allowed)] != '\0' || !strchr(action, '/'))
        return false;
    return is_local(action) || strchr(strchr(action, '/'), '@');
}

bool github_choose_action(const char *wanted, const char **action, struct error *err) {
    *action = wanted ? wanted : *github_origin->data ? github_origin->data : TEMPLATE_ACTION;
    return action_is_valid(*action) ||
           fail(err, "invalid action '%s': write it as OWNER/REPOSITORY/ci/action@REF", *action);
}

/* A single-quoted YAML scalar holding a filter pattern that matches only this branch. */
static const char *branch_filter(struct arena *arena, const char *branch) {
    struct buffer out = {0};
    buffer_add_char(&out, '\'');
    for (; *branch; branch++) {
        if (*branch == '\'')
            buffer_add_char(&out, '\'');
        else if (*branch == '+' || *branch == '!')
            buffer_add_char(&out, '\\');
        buffer_add_char(&out, *branch);
    }
    buffer_add_char(&out, '\'');
    return buffer_finish(&out, arena);
}

static const char *apply(struct arena *arena, const char *text, const struct edit *edits,
                         size_t count) {
    struct buffer out = {0};
    for (size_t i = 0; i < count; i++)
        if (!text || !edits[i].to)
            return NULL;
    while (*text) {
        const struct edit *edit = edits;
        while (edit < edits + count && !text_starts_with(text, edit->from))
            edit++;
        if (edit == edits + count) {
            buffer_add_char(&out, *text++);
        } else {
            buffer_add_text(&out, edit->to);
            text += strlen(edit->from);
        }
    }
    return buffer_finish(&out, arena);
}

/* The forks' workflow checks out only to get an Action that lies in the repository. */
static const char *without_checkout(struct arena *arena, const char *text) {
    const char *first = strstr(text, "      contents: read # the Action\n");
    const char *start = strstr(text, "      # With no `ref`");
    const char *end = strstr(text, "      - uses: " TEMPLATE_ACTION);
    if (!first || !start || !end)
        return text;
    const char *rest = strchr(first, '\n') + 1;
    return arena_format(arena, "%.*s%.*s%s", (int)(first - text), text, (int)(start - rest), rest,
                        end);
}

/* Its checks and its concurrency group must differ from the other projects'. The workflow's name
 * stays, as the forks' workflow goes by it. */
static const char *for_subfolder(struct arena *arena, const char *text, const struct repo *repo) {
    static const char LAST_INPUTS[] = "          webhook-url:";
    const char *name = repo_project_name(repo);
    struct buffer quoted = {0};
    yaml_add_text(&quoted, repo_folder(repo));
    const char *folder = buffer_finish(&quoted, arena);
    if (!folder)
        return NULL;
    const struct edit edits[] = {
        {"\njobs:\n  gate:\n", arena_format(arena,
                                            "\ndefaults:\n  run:\n    working-directory: %s\n"
                                            "\njobs:\n  gate:\n    name: gate (%s)\n",
                                            folder, name)},
        {"\n  record:\n", arena_format(arena, "\n  record:\n    name: record (%s)\n", name)},
        {"`gate`", arena_format(arena, "`gate (%s)`", name)},
        {"wick-data", arena_format(arena, "wick-data-%s", name)},
        {"wick-gate-", arena_format(arena, "wick-gate-%s-", name)},
        {LAST_INPUTS, arena_format(arena, "          path: %s\n%s", folder, LAST_INPUTS)},
    };
    return apply(arena, text, edits, COUNT_OF(edits));
}

const char *github_workflow_path(struct arena *arena, const struct repo *repo, const char *name) {
    return *repo_folder(repo) && text_equal(name, "wick.yml")
               ? arena_format(arena, ".github/workflows/wick.%s.yml", repo_project_name(repo))
               : path_join(arena, ".github/workflows", name);
}

bool github_workflow_text(struct buffer *out, const char *template, const struct repo *repo,
                          const char *action, const char *branch, struct error *err) {
    if (!github_choose_action(action, &action, err))
        return false;
    if (strstr(repo_folder(repo), "${{"))
        return fail(err, "GitHub would take the folder '%s' for an expression: rename it",
                    repo_folder(repo));
    struct arena arena = {0};
    const struct edit edits[] = {{TEMPLATE_ACTION, action},
                                 {TEMPLATE_BRANCH, branch_filter(&arena, branch)}};
    const char *text = is_local(action) ? template : without_checkout(&arena, template);
    text = apply(&arena, text, edits, COUNT_OF(edits));
    if (*repo_folder(repo) && strstr(template, "\n  gate:\n"))
        text = for_subfolder(&arena, text, repo);
    if (text)
        buffer_add_text(out, text);
    arena_release(&arena);
    return text ? buffer_check(out, err) : fail_memory(err);
}
