#include "runner/survey/openings.h"

#include "core/base/text.h"
#include "runner/build/kit.h"
#include "runner/survey/trace.h"

#include <stdalign.h>
#include <sys/inotify.h>
#include <unistd.h>

static bool is_wanted(const char *name, const void *context) {
    (void)context;
    return !text_equal(path_name(name), ".git");
}

static bool watch(struct arena *arena, struct openings *openings, const char *path,
                  const char *name, struct error *err) {
    int number = inotify_add_watch(openings->events, path, IN_OPEN);
    if (number < 0)
        return fail_errno(err, "cannot watch '%s' (see fs.inotify.max_user_watches)", path);
    while (openings->folder_count <= (size_t)number)
        if (!ARENA_APPEND(arena, openings->folders, openings->folder_count))
            return fail_memory(err);
    openings->folders[number] = arena_format(arena, "%s%s", name, *name ? "/" : "");
    return openings->folders[number] || fail_memory(err);
}

bool openings_begin(struct arena *arena, const char *root, struct openings *openings,
                    struct error *err) {
    *openings = (struct openings){.events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
    if (openings->events < 0)
        return fail_errno(err, "cannot watch '%s' (see fs.inotify.max_user_instances)", root);
    struct arena scratch = {0};
    struct walk walk = {.root = root, .wanted = is_wanted};
    bool ok = walk_folder(&scratch, &walk, err) && watch(arena, openings, root, "", err);
    for (size_t i = 0; ok && i < walk.count; i++)
        if (S_ISDIR(walk.files[i].status.st_mode))
            ok = watch(arena, openings, walk.files[i].path, walk.files[i].name, err);
    arena_release(&scratch);
    if (!ok)
        close(openings->events);
    return ok;
}

bool openings_end(struct arena *arena, struct openings *openings, struct strings *files,
                  struct error *err) {
    enum { MOST_EVENTS = 1 << 16 }; /* a server may go on opening files */
    alignas(struct inotify_event) char bytes[1 << 14];
    bool ok = true;
    ssize_t size;
    for (int seen = 0;
         ok && seen < MOST_EVENTS && (size = read(openings->events, bytes, sizeof bytes)) > 0;) {
        for (const char *at = bytes; ok && at < bytes + size; seen++) {
            const struct inotify_event *event = (const void *)at;
            at += sizeof *event + event->len;
            if (event->mask == IN_OPEN && event->len)
                ok = strings_add(
                    arena, files,
                    arena_format(arena, "%s%s", openings->folders[event->wd], event->name), err);
        }
    }
    close(openings->events);
    return ok;
}
