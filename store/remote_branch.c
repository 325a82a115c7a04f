#include "store/data_branch.h"

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SCRATCH_REF "refs/wick/scratch"

enum { GIT_TIMEOUT = 900, STALE_LOCK_SECONDS = 5 };

struct git_output {
    char *text; /* may hold NULs */
    size_t size;
};

/* `input` may be NULL. */
static bool run_git(struct arena *arena, const struct remote_branch *branch,
                    const char *const *argv, const struct buffer *input, struct git_output *output,
                    struct error *err) {
    struct process_options options = {.argv = argv,
                                      .environment = branch->environment,
                                      .input = input ? input->data : NULL,
                                      .input_size = input ? input->size : 0,
                                      .timeout = GIT_TIMEOUT};
    return (!input || buffer_check(input, err)) &&
           repo_ask_git(branch->repo, arena, &options, &output->text, &output->size, err);
}

bool remote_branch_check(struct arena *arena, const struct remote_branch *branch,
                         struct error *err) {
    const char *ref = arena_format(arena, "refs/heads/%s", branch->name);
    struct git_output output;
    if (!ref)
        return fail_memory(err);
    if (!run_git(arena, branch, ARGUMENTS("check-ref-format", ref), NULL, &output, err))
        return fail_within(err, "cannot use '%s' as a branch's name", branch->name);
    /* Git would take an unknown name for a path, and say that it is no repository. */
    bool is_location = strpbrk(branch->remote, ":/.") != NULL;
    return is_location ||
           run_git(arena, branch, ARGUMENTS("remote", "get-url", "--", branch->remote), NULL,
                   &output, err) ||
           fail(err,
                "there is no remote '%s': add it with 'git remote add', or name another with "
                "--remote",
                branch->remote);
}

/* A git that was killed leaves its lock on wick's own ref. A live one holds it for a moment, and
 * would only have to try again. */
static void remove_stale_lock(struct arena *arena, const struct remote_branch *branch,
                              const char *ref) {
    struct git_output output;
    struct error ignored;
    if (!run_git(arena, branch, ARGUMENTS("rev-parse", "--git-path", ref), NULL, &output, &ignored))
        return;
    const char *file = path_join(arena, repo_root(branch->repo), text_trim(output.text));
    const char *lock = file ? arena_format(arena, "%s.lock", file) : NULL;
    struct stat status;
    if (lock && stat(lock, &status) == 0 &&
        llabs(clock_unix() - status.st_mtime) > STALE_LOCK_SECONDS)
        unlink(lock);
}

bool remote_branch_fetch(struct arena *arena, struct remote_branch *branch, struct error *err) {
    struct hash hash;
    hash_begin(&hash);
    hash_add_text(&hash, branch->remote);
    hash_add_text(&hash, branch->name);
    const char *local = arena_format(arena, "refs/wick/%.12s", hash_end(&hash).hex);
    const char *refspec =
        local ? arena_format(arena, "+refs/heads/%s:%s", branch->name, local) : NULL;
    struct git_output output;
    if (!refspec)
        return fail_memory(err);
    /* Without --no-filter, a partial clone would come back for each file in turn. */
    if (!run_git(arena, branch,
                 ARGUMENTS("fetch", "--quiet", "--no-tags", "--no-prune", "--no-filter",
                           "--refmap=", "--no-recurse-submodules", "--no-write-fetch-head", "--",
                           branch->remote, refspec),
                 NULL, &output, err)) {
        branch->tip = NULL;
        if (strstr(err->message, "cannot lock ref"))
            remove_stale_lock(arena, branch, local);
        return strcasestr(err->message, "couldn't find remote ref") != NULL;
    }
    if (!run_git(arena, branch, ARGUMENTS("rev-parse", "--verify", local), NULL, &output, err))
        return false;
    branch->tip = text_trim(output.text);
    return true;
}

bool remote_branch_list(struct arena *arena, const struct remote_branch *branch,
                        struct branch_file **files, size_t *count, struct error *err) {
    struct git_output output;
    *files = NULL;
    *count = 0;
    if (!branch->tip)
        return true;
    if (!run_git(arena, branch, ARGUMENTS("ls-tree", "-r", "-l", "-z", "--full-tree", branch->tip),
                 NULL, &output, err))
        return false;
    /* Each entry is "MODE TYPE OBJECT SIZE<tab>PATH". */
    for (char *next = output.text; next < output.text + output.size;) {
        char *entry = next;
        next += strlen(next) + 1;
        char *fields = strsep(&entry, "\t");
        strsep(&fields, " ");
        const char *type = strsep(&fields, " ");
        const char *object = strsep(&fields, " ");
        if (!entry || !fields || !text_equal(type, "blob"))
            continue;
        struct branch_file *file = ARENA_APPEND(arena, *files, *count);
        if (!file)
            return fail_memory(err);
        *file = (struct branch_file){entry, object, strtoull(fields, NULL, 10), NULL};
    }
    return true;
}

bool remote_branch_read(struct arena *arena, const struct remote_branch *branch,
                        struct branch_file *files, size_t count, struct error *err) {
    struct buffer objects = {0};
    struct git_output output;
    for (size_t i = 0; i < count; i++)
        buffer_format(&objects, "%s\n", files[i].object);
    bool ok = run_git(arena, branch, ARGUMENTS("cat-file", "--batch=%(objecttype)"), &objects,
                      &output, err);
    buffer_release(&objects);
    const char *header = "blob\n";
    for (size_t i = 0, at = 0; ok && i < count; i++) {
        size_t next = at + strlen(header) + files[i].size + 1;
        if (next > output.size || !text_starts_with(output.text + at, header))
            return fail(err, "git cannot read '%s': check the clone with 'git fsck'",
                        files[i].path);
        files[i].bytes = output.text + at + strlen(header);
        at = next;
    }
    return ok;
}

/* fast-import takes the identity from its input, runs no hook, and needs no index. The closing
 * reset keeps it from writing the scratch ref. */
static void write_commit(struct buffer *script, const struct remote_branch *branch,
                         const struct branch_file *files, size_t count, const char *message) {
    buffer_format(script,
                  "commit " SCRATCH_REF "\nmark :1\n"
                  "committer wick <wick@localhost> %" PRId64 " +0000\ndata %zu\n%s\n",
                  clock_unix(), strlen(message), message);
    if (branch->tip)
        buffer_format(script, "from %s\n", branch->tip);
    for (size_t i = 0; i < count; i++) {
        buffer_format(script, "M 100644 inline %s\ndata %zu\n", files[i].path, files[i].size);
        buffer_add(script, files[i].bytes, files[i].size);
        buffer_add_char(script, '\n');
    }
    buffer_add_text(script, "\nget-mark :1\nreset " SCRATCH_REF "\n\ndone\n");
}

bool remote_branch_push(struct arena *arena, const struct remote_branch *branch,
                        const struct branch_file *files, size_t count, const char *message,
                        struct error *err) {
    struct buffer script = {0};
    struct git_output output;
    write_commit(&script, branch, files, count, message);
    bool ok = run_git(arena, branch, ARGUMENTS("fast-import", "--quiet", "--done"), &script,
                      &output, err);
    buffer_release(&script);
    if (!ok)
        return false;
    const char *refspec =
        arena_format(arena, "%s:refs/heads/%s", text_trim(output.text), branch->name);
    if (!refspec)
        return fail_memory(err);
    /* A pre-push hook is there to check the project's code, and none is pushed. */
    return run_git(arena, branch,
                   ARGUMENTS("push", "--quiet", "--no-verify", "--no-follow-tags", "--no-signed",
                             "--recurse-submodules=no", "--", branch->remote, refspec),
                   NULL, &output, err);
}
