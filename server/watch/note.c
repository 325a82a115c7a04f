#include "server/watch/note.h"

#include "core/base/clock.h"

static bool add_note(struct store *store, struct arena *arena, const struct run *latest,
                     struct commit_news news, struct error *err) {
    struct run note = {.id = hash_random(),
                       .commit = latest->commit,
                       .measured_at = clock_unix(),
                       .source = SOURCE_NOTE,
                       .line = news.is_on_main ? LINE_MAIN : LINE_SIDE,
                       .testbed = latest->testbed};
    note.commit.tags = (struct strings){0};
    return (!news.tag || strings_add(arena, &note.commit.tags, news.tag, err)) &&
           store_add_run(store, &note, NULL, err);
}

static bool add_if_news(struct store *store, struct arena *arena, const char *sha,
                        struct commit_news news, struct error *err) {
    struct strings ids;
    struct run run = {0};
    if (!store_run_ids(store, arena, sha, &ids, err))
        return false;
    for (size_t i = 0; i < ids.count; i++) {
        if (!store_load_run(store, arena, ids.items[i], &run, err))
            return false;
        if (news.tag && strings_contain(&run.commit.tags, news.tag))
            news.tag = NULL;
        news.is_on_main &= run.line != LINE_MAIN;
    }
    return ids.count == 0 || !(news.tag || news.is_on_main) ||
           add_note(store, arena, &run, news, err);
}

bool note_commit(struct store *store, const char *sha, struct commit_news news, struct error *err) {
    struct arena arena = {0};
    bool ok = add_if_news(store, &arena, sha, news, err);
    arena_release(&arena);
    return ok;
}
