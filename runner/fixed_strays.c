#include "runner/fixed_strays.h"

#include "core/base/files.h"
#include "core/base/hash.h"
#include "core/base/text.h"
#include "runner/survey/inventory.h"
#include "runner/survey/trace.h"

#include <sys/stat.h>
#include <unistd.h>

struct disposal {
    struct arena scratch;
    struct path versions;
    double since; /* when the user's was set aside */
};

static mode_t type_of(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 ? status.st_mode & S_IFMT : 0;
}

static bool keep_version(const struct disposal *disposal, const char *file, const char *name,
                         struct error *err) {
    struct hash hash;
    hash_begin(&hash);
    if (!hash_add_file(&hash, file, err))
        return false;
    struct path version =
        path_format("%s/%.200s.%.16s", disposal->versions.text, name, hash_end(&hash).hex);
    return path_move(file, version.text, err);
}

/* `name` is the one that it had in the place. */
static bool retire(struct disposal *disposal, const char *path, const char *name,
                   struct error *err) {
    mode_t type = directory_exists(disposal->versions.text) ? type_of(path) : 0;
    struct strings names = {0};
    bool ok = (type != S_IFREG || keep_version(disposal, path, name, err)) &&
              (type != S_IFDIR || directory_list(&disposal->scratch, path, &names, err));
    for (size_t i = 0; ok && i < names.count; i++)
        ok = retire(disposal, path_format("%s/%s", path, names.items[i]).text, names.items[i], err);
    return ok && path_remove(path, err);
}

/* An entry that is younger than the setting aside got there in this way, and so gives way to a
 * later version. */
static bool hand_over(struct disposal *disposal, const char *folder, const char *yours,
                      struct error *err) {
    struct strings names = {0};
    bool ok = directory_list(&disposal->scratch, folder, &names, err);
    for (size_t i = 0; ok && i < names.count; i++) {
        const char *from = path_join(&disposal->scratch, folder, names.items[i]);
        const char *to = path_join(&disposal->scratch, yours, names.items[i]);
        if (!from || !to)
            return fail_memory(err);
        double born = path_born_at(to);
        if (type_of(from) == S_IFDIR && type_of(to) == S_IFDIR)
            ok = hand_over(disposal, from, to, err);
        else if (!born || born >= disposal->since)
            ok = retire(disposal, to, names.items[i], err) && path_move(from, to, err);
    }
    return ok;
}

bool stray_discard(const char *place, const char *copy, struct error *err) {
    struct path folder = path_format("%s" WAITING_STRAYS, place);
    struct path yours = path_format("%s/" USERS_STRAY, folder.text);
    struct disposal disposal = {.versions = path_format("%s/" STRAY_VERSIONS, folder.text),
                                .since = path_born_at(folder.text)};
    bool ok = (type_of(copy) != S_IFDIR || type_of(yours.text) != S_IFDIR ||
               hand_over(&disposal, copy, yours.text, err)) &&
              retire(&disposal, copy, path_name(place), err);
    arena_release(&disposal.scratch);
    return ok;
}

/* The link `present` leads to where the one that is in place will wait. */
bool stray_take_place(const char *place, const char *build, struct error *err) {
    struct path folder = path_format("%s" WAITING_STRAYS, place);
    struct path own = path_format("%s/%s", folder.text, build);
    struct path link = path_format("%s/present", folder.text), other = path_read_link(link.text);
    if (text_equal(other.text, own.text))
        return true;
    return (*other.text ? path_move(place, other.text, err) : stray_discard(place, place, err)) &&
           path_move(own.text, place, err) && path_remove(link.text, err) &&
           (symlink(own.text, link.text) == 0 || fail_errno(err, "cannot create '%s'", link.text));
}
