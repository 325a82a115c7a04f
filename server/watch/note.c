#include "core/base/clock.h"
#include "server/watch/examine.h"

static bool add_if_new(struct store *store, struct arena *arena, const char *sha,
                       struct commit_note note, struct error *err) {
    struct strings ids;
    struct run run = {0};
    if (!store_run_ids(store, arena, sha, &ids, err))
        return false;
    for (size_t i = 0; i < ids.count; i++) {
        if (!store_load_run(store, arena, ids.items[i], &run, err))
            return false;
        if (note.tag && strings_contain(&run.commit.tags, note.tag))
            note.tag = NULL;
        note.is_on_main &= run.line != LINE_MAIN;
    }
    if (ids.count == 0 || !(note.tag || note.is_on_main))
        return true;
    struct run added = {.id = hash_random(),
                        .commit = run.commit,
                        .measured_at = clock_unix(),
                        .source = SOURCE_NOTE,
                        .line = note.is_on_main ? LINE_MAIN : LINE_SIDE,
                        .testbed = run.testbed};
    added.commit.tags = (struct strings){0};
    return (!note.tag || strings_add(arena, &added.commit.tags, note.tag, err)) &&
           store_add_run(store, &added, NULL, err);
}

bool note_commit(struct store *store, const char *sha, struct commit_note note, struct error *err) {
    struct arena arena = {0};
    bool ok = add_if_new(store, &arena, sha, note, err);
    arena_release(&arena);
    return ok;
}
