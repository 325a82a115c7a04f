#include "engine/init/init.h"

#include "core/base/text.h"

#include <string.h>

/* How the files under ci/action/templates spell the two values that are filled in. */
#define TEMPLATE_ACTION "./" GITHUB_OWN_ACTION
#define TEMPLATE_BRANCH "\"main\""

/* The forks' workflow checks out only to get an Action that lies in the repository. */
static const char *const ONLY_FOR_A_LOCAL_ACTION[] = {
    "      contents: read # the Action\n",
    "      # With no `ref`, this is the default branch, which holds the Action.\n"
    "      - uses: actions/checkout@v7\n"
    "        with:\n"
    "          persist-credentials: false\n",
};

static const char *action_or_default(const char *action) {
    if (action)
        return action;
    return WICK_ACTION[0] ? WICK_ACTION : TEMPLATE_ACTION;
}

static bool is_local(const char *action) {
    return text_starts_with(action, "./");
}

/* How much of the text at `at` a workflow with this action does without. */
static size_t needless_length(const char *at, const char *action) {
    for (size_t i = 0; !is_local(action) && i < COUNT_OF(ONLY_FOR_A_LOCAL_ACTION); i++)
        if (text_starts_with(at, ONLY_FOR_A_LOCAL_ACTION[i]))
            return strlen(ONLY_FOR_A_LOCAL_ACTION[i]);
    return 0;
}

static bool action_is_valid(const char *action) {
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./@+";
    if (action[strspn(action, allowed)] != '\0' || !strchr(action, '/'))
        return false;
    return is_local(action) || strchr(strchr(action, '/'), '@');
}

/* A single-quoted YAML scalar holding a filter pattern that matches only this branch. */
static void add_branch_filter(struct buffer *out, const char *branch) {
    buffer_add_char(out, '\'');
    for (; *branch; branch++) {
        if (*branch == '\'')
            buffer_add_char(out, '\'');
        else if (*branch == '+' || *branch == '!')
            buffer_add_char(out, '\\');
        buffer_add_char(out, *branch);
    }
    buffer_add_char(out, '\'');
}

bool github_workflow_text(struct buffer *out, const char *template, const char *action,
                          const char *branch, struct error *err) {
    action = action_or_default(action);
    if (!action_is_valid(action))
        return fail(err, "invalid action '%s': write it as OWNER/REPOSITORY/ci/action@REF", action);

    for (const char *at = template; *at;) {
        size_t needless = needless_length(at, action);
        if (needless) {
            at += needless;
        } else if (text_starts_with(at, TEMPLATE_ACTION)) {
            buffer_add_text(out, action);
            at += strlen(TEMPLATE_ACTION);
        } else if (text_starts_with(at, TEMPLATE_BRANCH)) {
            add_branch_filter(out, branch);
            at += strlen(TEMPLATE_BRANCH);
        } else {
            buffer_add_char(out, *at++);
        }
    }
    return buffer_check(out, err);
}
