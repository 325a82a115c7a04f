/* A folder is named KEY-SLOT. A key's later slots serve when its first must be refilled while
 * someone is still using it.
 *
 * Each folder has two locks, which the kernel releases when their holder dies. Its gate is held
 * alone, to check, fill or remove it. Its use is shared by the leases, and held alone to change
 * it. Only gates are waited for, and their holders wait for nothing, so there is no deadlock. All
 * locks are bytes of one file, so that no lock file ever has to be removed. */
#include "runner/build/cache.h"

#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SLOT_COUNT = 100 };
enum lock { LOCK_GATE, LOCK_USE };

/* Takes, changes or releases a lock without waiting. */
static bool set_lock(int locks, const char *directory, enum lock lock, short type) {
    const char *name = strrchr(directory, '/');
    struct digest place = hash_bytes(name, strlen(name));
    place.hex[2 * sizeof(off_t) - 1] = '\0';
    struct flock range = {
        .l_type = type,
        .l_whence = SEEK_SET,
        .l_start = (off_t)strtoull(place.hex, NULL, 16) * 2 + lock,
        .l_len = 1,
    };
    return fcntl(locks, F_OFD_SETLK, &range) == 0;
}

static bool wait_for_gate(const struct cache_lease *lease, struct error *err) {
    for (unsigned tries = 0; !set_lock(lease->locks, lease->directory, LOCK_GATE, F_WRLCK);
         tries++) {
        if (errno != EAGAIN && errno != EACCES)
            return fail_errno(err, "cannot lock the cache '%s' (set WICK_CACHE to a local folder)",
                              lease->home.directory);
        if (tries == 50)
            log_info("waiting for another wick that is making the same build");
        if (!interrupt_sleep(0.02, err))
            return false;
    }
    return true;
}

static bool open_locks(struct arena *arena, const struct cache_home *home, int *locks,
                       struct error *err) {
    const char *path = path_join(arena, home->directory, "locks");
    if (!path)
        return fail_memory(err);
    *locks = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    return *locks >= 0 || fail_errno(err, "cannot open '%s'", path);
}

static bool remove_folder(const char *directory, struct error *err) {
    return seal_remove(directory, err) && path_remove(directory, err);
}

struct holding {
    const char *directory;
    struct seal_summary seal; /* zero for what an interrupted build left */
};

static int by_last_use(const void *left, const void *right) {
    double left_use = ((const struct holding *)left)->seal.last_used;
    double right_use = ((const struct holding *)right)->seal.last_used;
    return (left_use > right_use) - (left_use < right_use);
}

static bool list_holdings(struct arena *arena, const struct cache_home *home,
                          struct holding **holdings, size_t *count, struct error *err) {
    struct strings names = {0};
    if (!directory_list(arena, home->directory, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        if (strlen(names.items[i]) != CACHE_NAME_LENGTH)
            continue;
        struct holding *holding = ARENA_APPEND(arena, *holdings, *count);
        if (!holding)
            return fail_memory(err);
        holding->directory = path_join(arena, home->directory, names.items[i]);
        if (!holding->directory)
            return fail_memory(err);
        seal_summarise(holding->directory, &holding->seal);
    }
    if (*holdings)
        qsort(*holdings, *count, sizeof **holdings, by_last_use);
    return true;
}

/* Leaves a folder that is in use, or was used since it was listed. */
static bool evict(int locks, const struct holding *holding) {
    const char *directory = holding->directory;
    struct seal_summary now = {0};
    struct error why;
    bool idle = set_lock(locks, directory, LOCK_GATE, F_WRLCK) &&
                set_lock(locks, directory, LOCK_USE, F_WRLCK) &&
                (!seal_summarise(directory, &now) || now.last_used == holding->seal.last_used);
    bool removed = idle && remove_folder(directory, &why);
    if (idle && !removed)
        log_warning("cannot trim the build cache: %s", why.message);
    set_lock(locks, directory, LOCK_USE, F_UNLCK);
    set_lock(locks, directory, LOCK_GATE, F_UNLCK);
    return removed;
}

/* Removes incomplete folders, then the least recently used until the rest fit. */
static void trim(const struct cache_home *home) {
    struct arena arena = {0};
    struct holding *holdings = NULL;
    size_t count = 0;
    int locks;
    struct error why;
    if (list_holdings(&arena, home, &holdings, &count, &why) &&
        open_locks(&arena, home, &locks, &why)) {
        uint64_t total = 0;
        for (size_t i = 0; i < count; i++)
            total += holdings[i].seal.bytes;
        for (size_t i = 0; i < count && (total > home->limit || !holdings[i].seal.last_used); i++)
            if (evict(locks, &holdings[i]))
                total -= holdings[i].seal.bytes;
        close(locks);
    } else {
        log_warning("cannot trim the build cache: %s", why.message);
    }
    arena_release(&arena);
}

/* Whether the folder is complete and as it was filled. Needs its gate. */
static bool is_intact(struct cache_lease *lease, bool alone) {
    const char *changed;
    struct error why;
    if (!seal_touch(lease->directory) ||
        !seal_check(&lease->arena, lease->directory, alone, &changed, &why))
        return false;
    if (changed)
        log_warning("'%s/%s' was changed after its build, so the build will not be used again: "
                    "a benchmark that rewrites its input should work on a copy",
                    lease->directory, changed);
    return !changed;
}

static bool fill(const struct cache_order *order, const char *directory, struct error *err) {
    struct error ignored;
    bool reusable = true;
    if (remove_folder(directory, err) && directory_create(directory, err) &&
        order->fill(order->context, directory, &reusable, err) &&
        (!reusable || seal_write(directory, err)))
        return true;
    remove_folder(directory, &ignored);
    return false;
}

/* Needs the gate. `*taken` stays false when the folder will not do, and others are using it. */
static bool take_slot(const struct cache_order *order, struct cache_lease *lease, bool *taken,
                      struct error *err) {
    bool alone = set_lock(lease->locks, lease->directory, LOCK_USE, F_WRLCK);
    lease->was_cached = !order->refill && is_intact(lease, alone) &&
                        (!order->is_current || order->is_current(lease->directory));
    if (!lease->was_cached && !alone)
        return seal_remove(lease->directory, err);
    if (!lease->was_cached && !fill(order, lease->directory, err))
        return false;
    *taken = set_lock(lease->locks, lease->directory, LOCK_USE, F_RDLCK);
    return *taken || fail_errno(err, "cannot lock '%s'", lease->directory);
}

static bool take_any_slot(const struct cache_order *order, struct cache_lease *lease,
                          struct error *err) {
    for (unsigned slot = 0; slot < SLOT_COUNT; slot++) {
        lease->directory =
            arena_format(&lease->arena, "%s/%s-%02u", lease->home.directory, order->key.hex, slot);
        if (!lease->directory)
            return fail_memory(err);
        bool taken = false;
        if (!wait_for_gate(lease, err) || !take_slot(order, lease, &taken, err))
            return false;
        set_lock(lease->locks, lease->directory, LOCK_GATE, F_UNLCK);
        if (taken)
            return true;
    }
    return fail(err, "%d copies of one build are in use: run fewer wick processes at once",
                SLOT_COUNT);
}

static void release(struct cache_lease *lease) {
    if (lease->locks >= 0)
        close(lease->locks);
    arena_release(&lease->arena);
    free(lease);
}

bool cache_open(const struct cache_order *order, struct cache_lease **lease, struct error *err) {
    struct cache_lease *opened = calloc(1, sizeof *opened);
    *lease = NULL;
    if (!opened)
        return fail_memory(err);
    opened->locks = -1;
    if (!cache_home_find(&opened->arena, &opened->home, err) ||
        !open_locks(&opened->arena, &opened->home, &opened->locks, err) ||
        !take_any_slot(order, opened, err)) {
        release(opened);
        return false;
    }
    if (!opened->was_cached)
        trim(&opened->home);
    *lease = opened;
    return true;
}

void cache_close(struct cache_lease *lease) {
    if (!lease)
        return;
    /* The last to leave tidies up. If that fails, the next to come finds out. */
    struct error ignored;
    if (set_lock(lease->locks, lease->directory, LOCK_GATE, F_WRLCK) &&
        set_lock(lease->locks, lease->directory, LOCK_USE, F_WRLCK) &&
        (lease->is_spent || !is_intact(lease, true)))
        remove_folder(lease->directory, &ignored);
    close(lease->locks);
    lease->locks = -1;
    if (!lease->was_cached)
        trim(&lease->home);
    release(lease);
}
