/* How far `wick watch` has come. */
#pragma once

#include "store/store.h"

/* Records a start with that choice of branches and tags. */
bool watching_add_start(struct store *store, const char *remote, const char *choice,
                        struct error *err);
/* Appends the choices of all the starts so far. */
bool watching_list_starts(struct store *store, struct arena *arena, const char *remote,
                          struct strings *choices, struct error *err);

/* A branch or a tag, at a commit. */
struct ref {
    const char *name; /* "refs/heads/main" */
    const char *sha;
};

struct refs {
    struct ref *items;
    size_t count;
};

/* The last commit of each that has been dealt with, ordered by name, byte by byte. */
bool watching_load_refs(struct store *store, struct arena *arena, const char *remote,
                        struct refs *refs, struct error *err);
/* A NULL sha forgets the ref. */
bool watching_set_ref(struct store *store, const char *remote, struct ref ref, struct error *err);

struct watched_commit {
    bool judged;         /* its verdict is recorded */
    bool finished;       /* so is its run, if it can have one */
    const char *failure; /* NULL for a commit that works */
};

/* Zeroed for a commit that has no verdict. */
bool watching_load_commit(struct store *store, struct arena *arena, const char *sha,
                          struct watched_commit *commit, struct error *err);
bool watching_set_commit(struct store *store, const char *sha, const struct watched_commit *commit,
                         struct error *err);
