/* Folders that are filled once and then found by a key, shared by every wick process of a user. */
#pragma once

#include "core/base/arena.h"
#include "core/base/hash.h"

#include <stdint.h>

/* Where the cache is, and how large it may grow. */

struct cache_home {
    const char *directory; /* exists; absolute, with no link, and safe to use unquoted */
    uint64_t limit;        /* bytes */
};

bool cache_home_find(struct arena *arena, struct cache_home *home, struct error *err);

struct cache_order {
    struct digest key;
    bool refill; /* ignore what the cache holds */
    /* Fills an empty folder. If it fails, or the process dies, nothing is kept. It clears
     * `*reusable` when the contents do not answer to the key: they then serve this lease alone. */
    bool (*fill)(void *context, const char *directory, bool *reusable, struct error *err);
    void *context;
    /* Whether a filled folder will still do, for reasons that no key shows. May be NULL. */
    bool (*is_current)(const char *directory);
};

enum { CACHE_NAME_LENGTH = sizeof(struct digest) - 1 + sizeof "-00" - 1 };

/* The right to use one folder, which is neither evicted nor refilled meanwhile. */
struct cache_lease {
    const char *directory; /* of the same length for every key */
    bool was_cached;
    bool is_spent; /* the holder sets it if the folder must serve no later lease */

    struct arena arena;
    struct cache_home home;
    int locks;
};

/* Waits while another process fills the same key. The caller closes the lease. */
bool cache_open(const struct cache_order *order, struct cache_lease **lease, struct error *err);
/* Removes files that were added to the folder, and drops it with a warning if any were changed.
 * Closing NULL is allowed. */
void cache_close(struct cache_lease *lease);

/* A seal is the file FOLDER.seal. It says that a folder of the cache is complete, and what was in
 * it then. Its own date is the folder's last use. */

#define SEAL_SUFFIX ".seal"

bool seal_write(const char *folder, struct error *err);
/* Marks the folder as incomplete. */
bool seal_remove(const char *folder, struct error *err);
/* Records a use. False when there is no seal. */
bool seal_touch(const char *folder);

struct seal_summary {
    uint64_t bytes; /* on the disk */
    double last_used;
};
/* False when there is no seal. */
bool seal_summarise(const char *folder, struct seal_summary *summary);

/* Sets `*changed` to the name of a sealed file that was changed or removed, or to NULL. With
 * `tidy`, also removes what was added. */
bool seal_check(struct arena *arena, const char *folder, bool tidy, const char **changed,
                struct error *err);
/* Appends the name of everything that is sealed, sorted; none if there is no seal. */
bool seal_list_names(struct arena *arena, const char *folder, struct strings *names,
                     struct error *err);
/* The same, for those that were changed or removed. */
bool seal_list_changed(struct arena *arena, const char *folder, struct strings *names,
                       struct error *err);
