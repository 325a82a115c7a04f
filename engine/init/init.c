#include "engine/init/init.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "engine/init/project.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_WORKFLOW = 1 << 20 };

struct new_files {
    struct embedded_file *items; /* named by their paths from the repository's root */
    size_t count;
};

/* The short name that a symbolic ref points to, or NULL. */
static const char *follow_ref(struct job *job, const char *ref) {
    struct process_options options = {.argv = ARGUMENTS("symbolic-ref", "--quiet", "--short", ref),
                                      .timeout = 60};
    struct error ignored;
    char *name;
    return repo_ask_git(job->repo, &job->arena, &options, &name, NULL, &ignored) ? text_trim(name)
                                                                                 : NULL;
}

static const char *default_branch(struct job *job) {
    const char *remote = follow_ref(job, "refs/remotes/origin/HEAD");
    if (remote && strchr(remote, '/'))
        return strchr(remote, '/') + 1;
    if (repo_has_commit(job->repo, "refs/heads/main"))
        return "main";
    if (repo_has_commit(job->repo, "refs/heads/master"))
        return "master";
    const char *current = follow_ref(job, "HEAD");
    return current ? current : "main";
}

/* The SHA of the branch as it was last pushed, else as it is here, else NULL. */
static const char *find_tip(struct job *job, const char *branch) {
    static const char *const places[] = {"refs/remotes/origin", "refs/heads"};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *ref = path_join(&job->arena, places[i], branch);
        struct commit commit;
        struct error absent;
        if (ref && repo_commit(job->repo, &job->arena, ref, &commit, &absent))
            return commit.sha;
    }
    return NULL;
}

/* Puts in the project's tags, and a step with the set-up between each checkout and the next step.
 */
static void add_with_setup(struct buffer *out, char *workflow, const char *tags,
                           const struct strings *setup) {
    bool follows_checkout = false;
    for (const char *line; (line = text_next_line(&workflow));) {
        if (text_starts_with(line, "      - ")) {
            if (follows_checkout && setup->count)
                buffer_add_text(out, "      - name: Install what the benchmarks need\n"
                                     "        run: |\n");
            for (size_t i = 0; follows_checkout && i < setup->count; i++)
                buffer_format(out, "          %s\n", setup->items[i]);
            follows_checkout = strstr(line, "uses: actions/checkout@");
        }
        if (text_starts_with(line, "    tags: "))
            buffer_format(out, "    tags: [\"%s\"]\n", tags);
        else
            buffer_format(out, "%s\n", line);
    }
}

static bool add_bytes(struct arena *arena, struct new_files *files, struct embedded_file bytes,
                      struct error *err) {
    struct embedded_file *file = ARENA_APPEND(arena, files->items, files->count);
    if (!file || !bytes.name || !bytes.data)
        return fail_memory(err);
    *file = bytes;
    return true;
}

static bool add_file(struct arena *arena, struct new_files *files, const char *path,
                     const char *text, struct error *err) {
    return add_bytes(arena, files,
                     (struct embedded_file){path, text, text ? text + strlen(text) : NULL}, err);
}

static bool add_workflows(struct job *job, const char *action, const struct init_result *result,
                          const struct strings *setup, struct new_files *files, struct error *err) {
    struct arena *arena = &job->arena;
    bool ok = true;
    for (const struct embedded_file *file = github_templates; ok && file->name; file++) {
        struct buffer template = {0}, text = {0};
        ok = github_workflow_text(&template, file->data, job->repo, action, result->branch, err);
        /* The other workflow builds nothing. */
        if (ok)
            add_with_setup(&text, template.data, result->tags,
                           text_equal(file->name, "wick.yml") ? setup : &(struct strings){0});
        ok = ok && add_file(arena, files, github_workflow_path(arena, job->repo, file->name),
                            buffer_finish(&text, arena), err);
        buffer_release(&template);
        buffer_release(&text);
    }
    return ok;
}

/* A workflow that is there already is kept, so it decides, and not the one that was planned. */
static bool uses_own_action(struct job *job, const struct embedded_file *planned) {
    const char *path = path_join(&job->arena, repo_root(job->repo), planned->name);
    struct buffer kept = {0};
    struct error absent;
    bool is_kept = path && file_read(path, LARGEST_WORKFLOW, &kept, &absent);
    bool uses = strstr(is_kept ? buffer_text(&kept) : planned->data, "./" GITHUB_OWN_ACTION);
    buffer_release(&kept);
    return uses;
}

static bool add_own_action(struct job *job, struct new_files *files, struct error *err) {
    bool is_used = false;
    for (size_t i = 0; i < files->count; i++)
        is_used = is_used || uses_own_action(job, &files->items[i]);
    if (!is_used)
        return true;
    for (const struct embedded_file *file = github_action_files; file->name; file++) {
        const char *path = path_join(&job->arena, GITHUB_OWN_ACTION, file->name);
        if (!add_bytes(&job->arena, files, (struct embedded_file){path, file->data, file->end},
                       err))
            return false;
    }
    return true;
}

/* O_EXCL also refuses a link that leads nowhere. */
static bool create(struct job *job, struct embedded_file file, struct init_result *result,
                   struct error *err) {
    const char *path = path_join(&job->arena, repo_root(job->repo), file.name);
    const char *folder = path ? path_parent(&job->arena, path) : NULL;
    if (!(folder || fail_memory(err)) || !directory_create(folder, err))
        return false;
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return errno == EEXIST ? strings_add(&job->arena, &result->kept, file.name, err)
                               : fail_errno(err, "cannot create '%s'", path);
    bool is_written = file_write_all(descriptor, file.data, embedded_size(&file));
    if (close(descriptor) == 0 && is_written)
        return strings_add(&job->arena, &result->written, file.name, err);
    error_set_errno(err, "cannot write '%s'", path);
    unlink(path);
    return false;
}

static bool note_ignored(struct job *job, struct init_result *result, struct error *err) {
    struct source_files visible = {0};
    if (!repo_list_files(job->repo, &job->arena, NULL, &visible, err))
        return false;
    for (size_t i = 0; i < result->written.count; i++) {
        const char *path = result->written.items[i];
        if (!source_files_find(&visible, path, strlen(path)) &&
            !strings_add(
                &job->arena, &result->notes,
                arena_format(&job->arena, "git ignores %s: add it with 'git add -f'", path), err))
            return false;
    }
    return true;
}

/* With a wick.yml in place, only the workflows are left to write. */
static bool plan_files(struct job *job, struct init_result *result, struct init_plan *plan,
                       struct new_files *files, struct error *err) {
    struct arena *arena = &job->arena;
    const char *config = repo_from_root(job->repo, arena, "wick.yml");
    if (!config)
        return fail_memory(err);
    if (file_exists("wick.yml"))
        return strings_add(arena, &result->kept, config, err);
    if (!init_plan(arena, job->repo, find_tip(job, result->branch), result->tags, plan, err))
        return false;
    for (size_t i = 0; i < plan->file_count; i++)
        if (!add_file(arena, files, repo_from_root(job->repo, arena, plan->files[i].path),
                      plan->files[i].text, err))
            return false;
    result->has_new_config = true;
    return add_file(arena, files, config, plan->config, err);
}

bool init_repository(struct job *job, const char *action, struct init_result *result,
                     struct error *err) {
    struct repo *repo;
    struct init_plan plan = {0};
    struct new_files files = {0};
    if (job->config_path)
        return fail(err, "init writes wick.yml in the current folder: leave out --config");
    if (!job_repo(job, &repo, err) || !repo_enter(repo, NULL, err))
        return false;
    *result = (struct init_result){.branch = default_branch(job),
                                   .tags = init_tag_pattern(job),
                                   .project = repo_project_name(repo)};
    if (!result->tags)
        return fail_memory(err);
    if (!plan_files(job, result, &plan, &files, err) ||
        !add_workflows(job, action, result, &plan.setup, &files, err) ||
        !add_own_action(job, &files, err))
        return false;
    for (size_t i = 0; i < files.count; i++)
        if (!create(job, files.items[i], result, err))
            return false;

    result->notes = plan.notes;
    return note_ignored(job, result, err);
}
