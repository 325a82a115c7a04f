/* Verifying and upgrading the wick that a repository's workflows run. */
#include "engine/init/init.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <string.h>
#include <unistd.h>

enum { LARGEST_FILE = 16 << 20 };

struct check {
    struct arena *arena;
    const char *root;
    const char *action;
    bool drops_copy;
    bool upgrade;
    struct action_files *files;
};

/* A NULL `wanted` means that the file should be gone. */
static bool settle(const struct check *check, const char *name, const char *wanted, size_t size,
                   struct error *err) {
    const char *path = name ? path_join(check->arena, check->root, name) : NULL;
    if (!path)
        return fail_memory(err);
    struct buffer bytes = {0};
    struct error unreadable;
    bool is_same = wanted && file_read(path, LARGEST_FILE, &bytes, &unreadable) &&
                   bytes.size == size && memcmp(buffer_text(&bytes), wanted, size) == 0;
    buffer_release(&bytes);
    if (!strings_add(check->arena, is_same ? &check->files->same : &check->files->different, name,
                     err))
        return false;
    return is_same || !check->upgrade ||
           (wanted ? file_write(path, wanted, size, err) : path_remove(path, err));
}

static bool check_copy(const struct check *check, struct error *err) {
    const char *folder = path_join(check->arena, check->root, GITHUB_OWN_ACTION);
    if (!folder)
        return fail_memory(err);
    if (!directory_exists(folder))
        return true;
    for (const struct embedded_file *file = github_action_files; file->name; file++)
        if (!settle(check, path_join(check->arena, GITHUB_OWN_ACTION, file->name),
                    check->drops_copy ? NULL : file->data, embedded_size(file), err))
            return false;
    if (check->upgrade && check->drops_copy)
        rmdir(folder); /* it stays if the user keeps anything else there */
    return true;
}

static bool is_replaced(const struct check *check, const char *uses) {
    if (text_starts_with(uses, "./"))
        return check->drops_copy && text_ends_with(uses, "/" GITHUB_OWN_ACTION);
    const char *at = strchr(check->action, '@');
    return at && strncasecmp(uses, check->action, (size_t)(at + 1 - check->action)) == 0;
}

/* By text, so that the rest of the file stays as its author wrote it. */
static bool check_workflow(const struct check *check, const char *name, struct error *err) {
    const char *path = name ? path_join(check->arena, check->root, name) : NULL;
    struct buffer old = {0}, new = {0};
    bool ok = (path || fail_memory(err)) && file_read(path, LARGEST_FILE, &old, err);
    const char *rest = buffer_text(&old);
    bool names_wick = false;
    for (const char *value; ok && (value = strstr(rest, "uses:"));) {
        value += strlen("uses:");
        value += strspn(value, " \t'\"");
        size_t length = strcspn(value, " \t\r\n'\",}");
        const char *uses = arena_slice(check->arena, value, length);
        ok = uses || fail_memory(err);
        bool replaces = ok && is_replaced(check, uses);
        buffer_add(&new, rest, (size_t)(value - rest));
        buffer_add(&new, replaces ? check->action : value,
                   replaces ? strlen(check->action) : length);
        names_wick |= replaces;
        rest = value + length;
    }
    buffer_add(&new, rest, old.size - (size_t)(rest - buffer_text(&old)));
    ok = ok && buffer_check(&new, err) &&
         (!names_wick || settle(check, name, new.data, new.size, err));
    buffer_release(&old);
    buffer_release(&new);
    return ok;
}

static bool check_workflows(const struct check *check, struct error *err) {
    static const char WORKFLOWS[] = ".github/workflows";
    const char *folder = path_join(check->arena, check->root, WORKFLOWS);
    struct strings names = {0};
    if (!folder)
        return fail_memory(err);
    if (directory_exists(folder) && !directory_list(check->arena, folder, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++)
        if ((text_ends_with(names.items[i], ".yml") || text_ends_with(names.items[i], ".yaml")) &&
            !check_workflow(check, path_join(check->arena, WORKFLOWS, names.items[i]), err))
            return false;
    return true;
}

bool github_check_action(struct job *job, const char *action, bool upgrade,
                         struct action_files *files, struct error *err) {
    struct check check = {.arena = &job->arena, .upgrade = upgrade, .files = files};
    struct repo *repo;
    *files = (struct action_files){0};
    if (!job_repo(job, &repo, err) || !github_choose_action(action, &check.action, err))
        return false;
    check.root = repo_root(repo);
    check.drops_copy = action && !text_starts_with(action, "./");
    return check_workflows(&check, err) && check_copy(&check, err) &&
           (files->same.count || files->different.count ||
            fail(err, "there is no copy in " GITHUB_OWN_ACTION ", and no workflow uses the "
                      "repository that this wick was built from: name theirs with --action, or "
                      "run 'wick init'"));
}
