/* The .git of a checkout, for builds that ask git for their version or their files. */
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/git/internal.h"

#include <string.h>

enum { LARGEST_FILE = 1 << 28 };

struct history {
    struct arena arena;
    const char *head; /* NULL: there is no commit yet */
    char *tags;       /* as packed-refs lists them */
    char *shallow;    /* the commits at which the clone is cut */
};

/* A missing file counts as empty. */
static bool read_text(struct arena *arena, const char *folder, const char *name, char **text,
                      struct error *err) {
    const char *path = path_join(arena, folder, name);
    struct buffer contents = {0};
    if (!path)
        return fail_memory(err);
    bool ok = !file_exists(path) || file_read(path, LARGEST_FILE, &contents, err);
    *text = arena_text(arena, buffer_text(&contents));
    buffer_release(&contents);
    return ok && (*text || fail_memory(err));
}

static bool read_history(struct repo *repo, const char *sha, struct history *history,
                         struct error *err) {
    struct arena *arena = &history->arena;
    struct process_options tags = {
        .argv = ARGUMENTS("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")};
    const char *revision = sha ? sha : repo_has_commit(repo, "HEAD") ? "HEAD" : NULL;
    return (!revision || repo_resolve(repo, arena, revision, &history->head, err)) &&
           repo_ask_git(repo, arena, &tags, &history->tags, NULL, err) &&
           read_text(arena, repo->common_directory, "shallow", &history->shallow, err);
}

/* Writes no empty file. A NULL text means that memory ran out. */
static bool write_text(struct arena *arena, const char *folder, const char *name, const char *text,
                       struct error *err) {
    const char *path = path_join(arena, folder, name);
    if (!path || !text)
        return fail_memory(err);
    return !*text || file_append(path, text, strlen(text), err);
}

static bool write_history(const struct repo *repo, struct history *history, const char *folder,
                          struct error *err) {
    struct arena *arena = &history->arena;
    const char *refs = path_join(arena, folder, "refs");
    const char *info = path_join(arena, folder, "objects/info");
    const char *head = history->head ? history->head : "ref: refs/heads/main";
    const char *format =
        history->head && strlen(history->head) > GIT_OID_HEXSZ
            ? "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
            : "[core]\nrepositoryformatversion = 0\n";
    if (!refs || !info)
        return fail_memory(err);
    return directory_create(refs, err) && directory_create(info, err) &&
           write_text(arena, info, "alternates",
                      arena_format(arena, "%s/objects\n", repo->common_directory), err) &&
           write_text(arena, folder, "HEAD", arena_format(arena, "%s\n", head), err) &&
           write_text(arena, folder, "config", format, err) &&
           write_text(arena, folder, "packed-refs", history->tags, err) &&
           write_text(arena, folder, "shallow", history->shallow, err);
}

static bool write_index(struct repo *repo, struct history *history, const char *checkout,
                        struct error *err) {
    struct arena *arena = &history->arena;
    const char *environment[] = {arena_format(arena, "GIT_DIR=%s/.git", checkout),
                                 arena_format(arena, "GIT_WORK_TREE=%s", checkout), NULL};
    struct process_options options = {
        .argv = ARGUMENTS(PLAINLY, "read-tree", "--no-recurse-submodules", history->head),
        .directory = checkout,
        .environment = environment};
    if (!environment[0] || !environment[1])
        return fail_memory(err);
    return !history->head || repo_ask_git(repo, arena, &options, NULL, NULL, err);
}

/* Many builds run `git submodule update` when they see a .git. It would fail on the files that are
 * there already. */
static bool settle_submodules(struct arena *arena, const char *checkout, const char *folder,
                              struct error *err) {
    char *declarations;
    if (!read_text(arena, checkout, ".gitmodules", &declarations, err))
        return false;
    for (char *line; (line = text_next_line(&declarations));) {
        const char *header = strstr(line, "[submodule \"");
        const char *end = header ? strstr(header, "\"]") : NULL;
        if (end &&
            !write_text(
                arena, folder, "config",
                arena_format(arena, "%.*s\"]\nupdate = none\n", (int)(end - header), header), err))
            return false;
    }
    return true;
}

static struct digest digest_of(const struct history *history) {
    struct hash hash;
    hash_begin(&hash);
    hash_add_text(&hash, history->head);
    hash_add_text(&hash, history->tags);
    hash_add_text(&hash, history->shallow);
    return hash_end(&hash);
}

bool repo_lend_history(struct repo *repo, const char *sha, const char *checkout,
                       struct digest *digest, struct error *err) {
    struct history history = {0};
    const char *folder = path_join(&history.arena, checkout, ".git");
    bool ok = folder || fail_memory(err);
    if (ok && path_find_program(&history.arena, "git"))
        ok = read_history(repo, sha, &history, err) && write_history(repo, &history, folder, err) &&
             write_index(repo, &history, checkout, err) &&
             settle_submodules(&history.arena, checkout, folder, err);
    *digest = digest_of(&history);
    arena_release(&history.arena);
    return ok;
}

bool repo_history_digest(struct repo *repo, const char *sha, struct digest *digest,
                         struct error *err) {
    struct history history = {0};
    bool ok = !path_find_program(&history.arena, "git") || read_history(repo, sha, &history, err);
    *digest = digest_of(&history);
    arena_release(&history.arena);
    return ok;
}
