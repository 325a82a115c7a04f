/* Running the git program. */
#include "core/base/text.h"
#include "core/git/internal.h"

#include <string.h>

const char *const git_location_variables[] = {
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    NULL,
};

static bool make_command(const struct repo *repo, struct arena *arena, const char *const *arguments,
                         struct strings *argv, struct error *err) {
    /* Housekeeping in the background would be cut short when git's process group is ended. */
    if (!strings_add_all(arena, argv,
                         ARGUMENTS("git", "-c", "gc.auto=0", "-c", "maintenance.auto=false"), err))
        return false;
    if (repo->vouched_for &&
        !(strings_add(arena, argv, "-c", err) &&
          strings_add(arena, argv, arena_format(arena, "safe.directory=%s", repo->root), err)))
        return false;
    return strings_add_all(arena, argv, arguments, err);
}

static bool make_environment(const struct repo *repo, struct arena *arena,
                             const char *const *changes, struct strings *environment,
                             struct error *err) {
    if (!strings_add_all(arena, environment, git_location_variables, err) ||
        !strings_add_all(arena, environment,
                         ARGUMENTS("GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0",
                                   "GIT_NO_REPLACE_OBJECTS=1", "LC_ALL=C"),
                         err))
        return false;
    /* A submodule's git directory may name a working tree that is gone. */
    if (repo->bare &&
        !(strings_add(arena, environment, arena_format(arena, "GIT_DIR=%s", repo->root), err) &&
          strings_add(arena, environment, arena_format(arena, "GIT_WORK_TREE=%s", repo->root),
                      err)))
        return false;
    return strings_add_all(arena, environment, repo->git_environment, err) &&
           strings_add_all(arena, environment, changes, err);
}

void repo_set_git_environment(struct repo *repo, const char *const *environment) {
    repo->git_environment = environment;
}

bool repo_run_git(struct repo *repo, const struct process_options *options,
                  struct process_result *result, struct error *err) {
    struct arena arena = {0};
    struct strings argv = {0}, environment = {0};
    *result = (struct process_result){0};
    bool ok = make_command(repo, &arena, options->argv, &argv, err) &&
              make_environment(repo, &arena, options->environment, &environment, err);
    if (ok) {
        struct process_options full = *options;
        full.argv = argv.items;
        full.daemons = DAEMONS_STAY;
        full.environment = environment.items;
        full.directory = options->directory ? options->directory : repo->root;
        ok = process_run(&full, result, err);
    }
    arena_release(&arena);
    return ok;
}

static bool take_output(struct arena *arena, const char *const *arguments,
                        struct process_result *result, char **output, struct error *err) {
    while (text_equal(arguments[0], "-c"))
        arguments += 2;
    const char *what = arena_format(arena, "git %s", arguments[0]);
    if (!process_check(result, what ? what : "git", err))
        return false;
    if (output)
        *output = buffer_finish(&result->output, arena);
    return !output || *output || fail_memory(err);
}

bool repo_ask_git(struct repo *repo, struct arena *arena, const struct process_options *options,
                  char **output, size_t *size, struct error *err) {
    struct process_result result;
    bool ok = repo_run_git(repo, options, &result, err);
    if (size)
        *size = result.output.size;
    ok = ok && take_output(arena, options->argv, &result, output, err);
    process_result_release(&result);
    return ok;
}

bool repo_ask_git_maybe(struct repo *repo, struct arena *arena, const char *const *arguments,
                        char **output, struct error *err) {
    struct process_result result;
    *output = NULL;
    bool ok = repo_run_git(repo, &(struct process_options){.argv = arguments}, &result, err);
    if (ok && (result.signal || result.exit_status != 1))
        ok = take_output(arena, arguments, &result, output, err);
    process_result_release(&result);
    if (*output && text_ends_with(*output, "\n"))
        (*output)[strlen(*output) - 1] = '\0';
    return ok;
}

bool repo_cat_file(struct repo *repo, struct arena *arena, const char *name, const char *type,
                   const char **id, struct buffer *out, struct error *err) {
    *id = NULL;
    if (strchr(name, '\n'))
        return true;
    struct process_options options = {
        .argv = ARGUMENTS("cat-file", "--batch=%(objectname) %(objecttype)"),
        .input = name,
        .input_size = strlen(name),
    };
    char *output;
    size_t size;
    if (!repo_ask_git(repo, arena, &options, &output, &size, err))
        return false;

    /* "ID TYPE\nCONTENTS\n", or "NAME missing\n". */
    const char *end = output + size;
    char *header = strsep(&output, "\n");
    const char *found = strsep(&header, " ");
    if (!output || output == end || !text_equal(header, type))
        return true;
    *id = found;
    buffer_add(out, output, (size_t)(end - output) - 1);
    return buffer_check(out, err);
}
