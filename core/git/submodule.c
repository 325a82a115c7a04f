/* Checking out a submodule: from the user's clone of it when that has the commit, else from a
 * temporary clone, so that the user's stays as it is. That clone serves every later checkout too.
 */
#include "core/base/files.h"
#include "core/base/hash.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "core/git/internal.h"

#include <string.h>

struct submodule {
    struct repo *parent;
    const struct source_file *file;
    struct arena arena;
    const char *declarations; /* the .gitmodules of the file's commit, as git names it */
    const char *name;         /* NULL: it is not declared */
    struct repo *clone;       /* has the commit */
    const char *scratch;      /* the place of the temporary clone */
};

/* "KEY\nVALUE" records, each followed by a NUL. Status 1 means that there are none. */
static bool list_settings(struct submodule *module, const char *const *arguments,
                          struct strings *records, struct error *err) {
    struct process_result result;
    bool ok =
        repo_run_git(module->parent, &(struct process_options){.argv = arguments}, &result, err) &&
        (result.exit_status == 1 || process_check(&result, "git config", err));
    const char *output = buffer_text(&result.output);
    for (size_t at = 0; ok && at < result.output.size; at += strlen(output + at) + 1)
        ok = strings_add(&module->arena, records, arena_text(&module->arena, output + at), err);
    process_result_release(&result);
    return ok;
}

static bool find_name(struct submodule *module, struct error *err) {
    struct strings records = {0};
    module->declarations = arena_format(&module->arena, "%s:.gitmodules", module->file->commit);
    if (!module->declarations)
        return fail_memory(err);
    if (!list_settings(module,
                       ARGUMENTS("config", "-z", "--blob", module->declarations, "--get-regexp",
                                 "^submodule\\..*\\.path$"),
                       &records, err))
        return false;
    for (size_t i = 0; i < records.count; i++) {
        const char *name = records.items[i] + strlen("submodule.");
        const char *end = strstr(name, ".path\n");
        if (end && text_equal(end + strlen(".path\n"), module->file->path)) {
            module->name = arena_slice(&module->arena, name, (size_t)(end - name));
            return module->name || fail_memory(err);
        }
    }
    return true;
}

/* The user's own setting, else the declared one, else NULL. */
static bool read_setting(struct submodule *module, const char *setting, char **value,
                         struct error *err) {
    struct arena *arena = &module->arena;
    const char *key = arena_format(arena, "submodule.%s.%s", module->name, setting);
    if (!key)
        return fail_memory(err);
    return repo_ask_git_maybe(module->parent, arena, ARGUMENTS("config", "--get", key), value,
                              err) &&
           (*value ||
            repo_ask_git_maybe(module->parent, arena,
                               ARGUMENTS("config", "--blob", module->declarations, "--get", key),
                               value, err));
}

static bool try_clone(struct submodule *module, const char *git_directory, struct error *err) {
    if (!git_directory)
        return fail_memory(err);
    if (module->clone || !directory_exists(git_directory))
        return true;
    if (!repo_open_objects(module->parent, git_directory, &module->clone, err))
        return false;
    if (!repo_has_commit(module->clone, module->file->id)) {
        repo_close(module->clone);
        module->clone = NULL;
    }
    return true;
}

static bool find_clone(struct submodule *module, struct error *err) {
    struct arena *arena = &module->arena;
    const struct repo *parent = module->parent;
    if (!try_clone(module, arena_format(arena, "%s/%s/.git", parent->root, module->file->path),
                   err))
        return false;
    if (!module->name || strstr(module->name, ".."))
        return true;
    const char *homes[] = {parent->git_directory, parent->common_directory};
    for (size_t i = 0; i < COUNT_OF(homes); i++)
        if (!try_clone(module, arena_format(arena, "%s/modules/%s", homes[i], module->name), err))
            return false;
    return true;
}

/* "../other.git" is relative to the parent's own remote. */
static bool resolve_url(struct submodule *module, char **url, struct error *err) {
    const char *rest = *url;
    if (!text_starts_with(rest, "../") && !text_starts_with(rest, "./"))
        return true;
    char *origin;
    if (!repo_ask_git_maybe(module->parent, &module->arena,
                            ARGUMENTS("config", "--get", "remote.origin.url"), &origin, err))
        return false;
    const char *base = origin ? origin : module->parent->root;
    size_t length = strlen(base) - text_ends_with(base, "/");
    char separator = '/';
    for (; text_starts_with(rest, "../") || text_starts_with(rest, "./");
         rest = strchr(rest, '/') + 1) {
        while (rest[1] == '.' && length > 0) {
            separator = base[--length];
            if (separator == '/' || separator == ':')
                break;
        }
    }
    *url = arena_format(&module->arena, "%.*s%c%s", (int)length, base, separator, rest);
    return *url || fail_memory(err);
}

static void add_quoted(struct buffer *out, const char *text, const char *end) {
    buffer_add_char(out, '"');
    for (; text < end; text++) {
        if (strchr("\"\\\n", *text))
            buffer_add_char(out, '\\');
        buffer_add_char(out, *text == '\n' ? 'n' : *text);
    }
    buffer_add_char(out, '"');
}

/* Writes the record "section.subsection.name\nvalue" as a config file has it. */
static void add_setting(struct buffer *out, const char *record) {
    const char *key_end = strchrnul(record, '\n');
    const char *first_dot = strchr(record, '.');
    const char *last_dot = memrchr(record, '.', (size_t)(key_end - record));
    if (!first_dot || !last_dot)
        return;
    buffer_format(out, "[%.*s", (int)(first_dot - record), record);
    if (first_dot != last_dot) {
        buffer_add_char(out, ' ');
        add_quoted(out, first_dot + 1, last_dot);
    }
    buffer_format(out, "]\n%.*s", (int)(key_end - last_dot - 1), last_dot + 1);
    if (*key_end) {
        buffer_add_char(out, '=');
        add_quoted(out, key_end + 1, strchr(key_end, '\0'));
    }
    buffer_add_char(out, '\n');
}

/* The parent's credentials and transport settings are the ones that reach its submodules. They
 * travel in a file of the private clone, where no other user can see them. */
static bool configure_clone(struct submodule *module, struct error *err) {
    struct buffer text = {0};
    struct strings records = {0};
    const char *path = path_join(&module->arena, module->scratch, "config");
    if (!path)
        return fail_memory(err);
    if (!list_settings(module,
                       ARGUMENTS("config", "-z", "--local", "--includes", "--get-regexp",
                                 "^(http|url|credential|protocol)\\.|^core\\.sshcommand$"),
                       &records, err))
        return false;
    for (size_t i = 0; i < records.count; i++)
        add_setting(&text, records.items[i]);
    add_setting(&text, "include.path\norigin");
    bool ok = buffer_check(&text, err) && file_append(path, text.data, text.size, err);
    buffer_release(&text);
    return ok;
}

/* The address becomes the clone's origin, for LFS and for its own submodules' relative URLs. */
static bool fetch_from(struct submodule *module, const char *url, struct error *err) {
    const char *path = path_join(&module->arena, module->scratch, "origin");
    const char *record = arena_format(&module->arena, "remote.origin.url\n%s", url);
    if (!path || !record)
        return fail_memory(err);
    struct buffer text = {0};
    add_setting(&text, record);
    bool written = buffer_check(&text, err) && file_write(path, text.data, text.size, err);
    buffer_release(&text);
    if (!written)
        return false;

    /* As for git's own submodules, the declared URL may not use every transport. */
    struct process_options options = {.environment = ARGUMENTS("GIT_PROTOCOL_FROM_USER=0")};
    struct process_options alone = options, everything = options;
    alone.argv =
        ARGUMENTS("fetch", "--quiet", "--no-tags", "--depth=1", "origin", module->file->id);
    everything.argv = ARGUMENTS("fetch", "--quiet", "origin", "+refs/heads/*:refs/remotes/origin/*",
                                "+refs/tags/*:refs/tags/*");
    /* Not every server gives a commit by its SHA. */
    if (!repo_ask_git(module->clone, &module->arena, &alone, NULL, NULL, err) &&
        !repo_ask_git(module->clone, &module->arena, &everything, NULL, NULL, err))
        return false;
    return repo_refresh(module->clone, err) && (repo_has_commit(module->clone, module->file->id) ||
                                                fail(err, "its remote does not have that commit"));
}

/* The path in "USER@HOST:PATH" or "ssh://USER@HOST/PATH", if HOST is the server's; else NULL. */
static const char *path_on_server(const char *url, const char *server) {
    const char *host = server ? strstr(server, "://") : NULL;
    bool has_scheme = text_starts_with(url, "ssh://");
    const char *user = url + (has_scheme ? strlen("ssh://") : 0);
    const char *at = user + strcspn(user, "@:/");
    if (!host || *at++ != '@')
        return NULL;
    host += strlen("://");
    size_t length = strcspn(host, ":/");
    if (strncasecmp(at, host, length) != 0 || at[length] != (has_scheme ? '/' : ':'))
        return NULL;
    return at + length + 1 + strspn(at + length + 1, "/");
}

/* A job on GitHub has a token for its server, and seldom an SSH key. */
static bool fetch_commit(struct submodule *module, const char *url, struct error *err) {
    const char *server = environment_get("GITHUB_SERVER_URL");
    const char *path = path_on_server(url, server);
    if (!path)
        return fetch_from(module, url, err);
    const char *with_token = arena_format(&module->arena, "%s/%s", server, path);
    struct error without_key;
    if (!with_token)
        return fail_memory(err);
    return fetch_from(module, with_token, err) || fetch_from(module, url, &without_key);
}

static bool create_clone(struct submodule *module, struct error *err) {
    const char *format = strlen(module->file->id) > GIT_OID_HEXSZ ? "GIT_DEFAULT_HASH=sha256"
                                                                  : "GIT_DEFAULT_HASH=sha1";
    struct process_options init = {
        .argv = ARGUMENTS("init", "--quiet", "--bare", "--template=", module->scratch),
        .environment = ARGUMENTS(format, "GIT_DIR", "GIT_WORK_TREE"),
    };
    struct error ignored;
    if (repo_ask_git(module->parent, &module->arena, &init, NULL, NULL, err) &&
        configure_clone(module, err))
        return true;
    path_remove(module->scratch, &ignored);
    return false;
}

static bool make_clone(struct submodule *module, struct error *err) {
    struct repo *top = module->parent->top;
    char *url;
    if (!read_setting(module, "url", &url, err))
        return false;
    if (!url)
        return fail(err, "it has no url in .gitmodules");
    if (!resolve_url(module, &url, err) ||
        (!top->clones && !directory_create_temporary(&top->arena, &top->clones, err)))
        return false;
    module->scratch = path_join(&module->arena, top->clones, hash_bytes(url, strlen(url)).hex);
    if (!module->scratch)
        return fail_memory(err);
    if ((!directory_exists(module->scratch) && !create_clone(module, err)) ||
        !repo_open_objects(module->parent, module->scratch, &module->clone, err))
        return false;
    if (repo_has_commit(module->clone, module->file->id))
        return true;
    progress_update(0, 0, "fetching the submodule %s", module->file->path);
    return fetch_commit(module, url, err) ||
           fail_within(err,
                       "cannot fetch its commit %s: run 'git submodule update --init --recursive' "
                       "or, to build without it, 'git config submodule.%s.update none'",
                       sha_shorten(module->file->id).text, module->name);
}

/* Leaves `clone` NULL for a submodule that git would leave empty too. */
static bool open_clone(struct submodule *module, struct error *err) {
    if (!find_name(module, err) || !find_clone(module, err))
        return false;
    if (module->clone || !module->name)
        return true;
    char *update;
    return read_setting(module, "update", &update, err) &&
           (text_equal(update, "none") || make_clone(module, err));
}

bool submodule_checkout(struct repo *parent, const struct source_file *file, const char *directory,
                        struct error *err) {
    struct submodule module = {.parent = parent, .file = file};
    struct source_files files;
    bool as_listed;
    bool ok = open_clone(&module, err);
    if (ok && module.clone)
        ok = repo_list_files(module.clone, &module.arena, file->id, &files, err) &&
             repo_checkout(module.clone, &files, directory, &as_listed, err);
    repo_close(module.clone);
    arena_release(&module.arena);
    return ok;
}
